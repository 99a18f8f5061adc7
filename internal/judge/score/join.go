package score

import (
	"fmt"
	"math"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/filename"
	"soundbite/internal/plumbing/lists"
)

// segment identifies a clip. Times are in whole milliseconds, since other tools round them.
type segment struct {
	file       string
	start, end float64
	channel    audio.Channel
}

func newSegment(file string, start, end float64, channel audio.Channel) segment {
	return segment{filename.Clean(file), math.Round(1000 * start), math.Round(1000 * end), channel}
}

func segmentOf(p prediction.Row) segment { return newSegment(p.File, p.Start, p.End, p.Channel) }

func (s segment) whole() bool { return s.start == 0 && s.end == 0 }

// segmentsOf also counts the clips in each file.
func segmentsOf(clips []corpus.Clip) (segments []segment, clipsIn map[string]int) {
	segments, clipsIn = make([]segment, len(clips)), map[string]int{}
	for i, clip := range clips {
		segments[i] = newSegment(clip.File, clip.Start, clip.End, clip.Channel)
		clipsIn[segments[i].file]++
	}
	return segments, clipsIn
}

// join returns each clip's prediction, or nil, by file name and segment.
func join(clips []corpus.Clip, rows []prediction.Row) ([]*prediction.Row, error) {
	segments, clipsIn := segmentsOf(clips)
	byFile, err := byCorpusName(clipsIn, rows)
	if err != nil {
		return nil, err
	}
	bySegment := map[segment]*prediction.Row{}
	for _, clip := range segments {
		candidates := byFile[clip.file]
		if clipsIn[clip.file] == 1 && len(candidates) == 1 && namesWholeFile(*candidates[0], clip) {
			bySegment[clip] = candidates[0]
			candidates = nil
		}
		for _, row := range candidates {
			key := newSegment(clip.file, row.Start, row.End, row.Channel)
			if bySegment[key] != nil {
				return nil, fmt.Errorf("%s is predicted twice (keep one row)", row.Clip())
			}
			bySegment[key] = row
		}
		delete(byFile, clip.file)
	}
	joined := make([]*prediction.Row, len(clips))
	for i, clip := range segments {
		joined[i] = bySegment[clip]
	}
	return joined, nil
}

// byCorpusName groups rows by the corpus's name for their file. Names that are spelled alike are
// paired first, so that test/1.wav is never also taken for train/1.wav.
func byCorpusName(clipsIn map[string]int, rows []prediction.Row) (map[string][]*prediction.Row, error) {
	byFile := map[string][]*prediction.Row{}
	var unpaired []*prediction.Row
	for i := range rows {
		if name := filename.Clean(rows[i].File); clipsIn[name] > 0 {
			byFile[name] = append(byFile[name], &rows[i])
		} else {
			unpaired = append(unpaired, &rows[i])
		}
	}
	var free []string
	for name := range clipsIn {
		if byFile[name] == nil {
			free = append(free, name)
		}
	}
	index := filename.NewIndex(lists.DistinctGiven(free))
	for _, row := range unpaired {
		name, err := index.Match(row.File)
		if err != nil {
			return nil, err
		}
		byFile[name] = append(byFile[name], row)
	}
	return byFile, nil
}

// namesWholeFile reports whether a row can stand for a file's only clip, as a submission's must, having no times.
func namesWholeFile(row prediction.Row, clip segment) bool {
	if row.Channel != audio.Mix && row.Channel != clip.channel {
		return false
	}
	return segmentOf(row).whole() || clip.whole() && row.Start == 0
}
