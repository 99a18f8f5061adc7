package find

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/ground/cache"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
	"soundbite/internal/plumbing/progress"
	"soundbite/matrix"
)

// lengthsGroup is where the cache keeps the lengths of files, as some formats must be decoded to be measured.
const lengthsGroup = "lengths-1"

// Recordings are the clips to search. Their paths are absolute, and no two overlap.
type Recordings []corpus.Clip

// Gather lists the clips of audio files, folders and corpora, and joins those that overlap or touch.
func Gather(inputs []string, q Query) (Recordings, error) {
	c, err := corpus.Gather(inputs, corpus.Options{})
	if err != nil {
		return nil, err
	}
	for _, note := range c.Notes {
		progress.Log{To: q.Log}.Note("%s", note)
	}
	for i, clip := range c.Clips {
		c.Clips[i].Path, err = filepath.Abs(clip.Path)
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(c.Clips, inOrderOfTime)
	var joined Recordings
	for _, clip := range c.Clips {
		last := len(joined) - 1
		switch {
		case last < 0 || !reaches(joined[last], clip):
			joined = append(joined, clip)
		case clip.End == 0 || joined[last].End == 0:
			joined[last].End = 0
		default:
			joined[last].End = max(joined[last].End, clip.End)
		}
	}
	return joined, nil
}

func inOrderOfTime(a, b corpus.Clip) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Start, b.Start))
}

// reaches reports whether a clip lasts until the start of a later one.
func reaches(clip, later corpus.Clip) bool {
	return clip.Path == later.Path && clip.Channel == later.Channel && (clip.End == 0 || clip.End >= later.Start)
}

// cut returns the windows of the usable recordings, and the length of each of their files.
func (r Recordings) cut(
	ctx context.Context, store dataset.Store, skipBad bool,
) (windows []corpus.Clip, seconds map[string]float64, err error) {
	bar := store.Log.Start("Opening the recordings", len(r))
	lengths, faults := make([]float64, len(r)), make([]error, len(r))
	err = parallel.Visit(ctx, store.Runtime.Threads(), lists.UpTo(len(r)), func(i int) {
		lengths[i], faults[i] = fileSeconds(ctx, cache.Cache{Dir: store.Dir}, r[i].Path)
		bar.Add(1)
	})
	bar.Close()
	if err != nil {
		return nil, nil, err
	}
	if _, err := dataset.ReportFaults(r, faults, skipBad, store.Log); err != nil {
		return nil, nil, err
	}
	seconds = map[string]float64{}
	for i, clip := range r {
		if faults[i] == nil {
			windows, seconds[clip.Path] = append(windows, windowsOf(clip, lengths[i])...), lengths[i]
		}
	}
	return windows, seconds, nil
}

func windowsOf(clip corpus.Clip, fileSeconds float64) []corpus.Clip {
	end, cutter := cmp.Or(clip.End, fileSeconds), recipe.Windows{Length: windowLength, Hop: windowLength}
	length := time.Duration(math.Round((min(end, fileSeconds) - clip.Start) * float64(time.Second)))
	windows := lists.Map(lists.UpTo(cutter.Count(length)), func(i int) corpus.Clip {
		return dataset.Window(clip, cutter, i, length)
	})
	windows[len(windows)-1].End = end // Extraction reports a clip that is said to outlast its file.
	return windows
}

func fileSeconds(ctx context.Context, kept cache.Cache, path string) (float64, error) {
	digest, err := audio.Digest(path)
	if err != nil {
		return 0, err
	}
	if text, err := kept.ReadBytes(lengthsGroup, digest); err == nil {
		kept.Touch(lengthsGroup)
		return strconv.ParseFloat(string(text), 64)
	}
	seconds, err := audio.Duration(ctx, path)
	if err != nil {
		return 0, err
	}
	_ = kept.WriteBytes(lengthsGroup, digest, []byte(table.FormatSeconds(seconds))) // Extraction reports a full cache.
	return seconds, nil
}

// encoded is the windows that are searched, in order of time.
type encoded struct {
	windows []corpus.Clip
	// load reads a window's features from the cache: a row for each step.
	load func(window int) (matrix.Dense, error)
}

// encodeWindows fills the cache. It leaves out the windows without a signal, unless keepSteady is set.
func encodeWindows(
	ctx context.Context, extractor *model.Extractor, store dataset.Store, windows []corpus.Clip, keepSteady, skipBad bool,
) (encoded, error) {
	items, err := dataset.Record(ctx, store.Runtime.Threads(), windows)
	if err != nil {
		return encoded{}, err
	}
	if !keepSteady {
		items, err = withSignal(ctx, extractor.Encoders, store, items, skipBad)
		if err != nil || len(items) == 0 {
			return encoded{}, err
		}
	}
	features, err := store.Extract(ctx, items, dataset.OfAll(extractor.Leaves...), skipBad)
	if err != nil {
		return encoded{}, err
	}
	inputs := features.Inputs(features.Items.OfKind(dataset.Recorded))
	values, err := extractor.Sets[0].Values(ctx, inputs)
	return encoded{inputs.Clips, values.Load}, err
}

func withSignal(
	ctx context.Context, encoders *model.Encoders, store dataset.Store, items dataset.Items, skipBad bool,
) (dataset.Items, error) {
	features, err := store.Extract(ctx, items, dataset.OfAll(encoders.Silence), skipBad)
	if err != nil {
		return nil, err
	}
	silent, err := model.Silent(encoders.Silence, features.All())
	if err != nil {
		return nil, err
	}
	return lists.Pick(features.Items, lists.Where(lists.UpTo(len(silent)), func(row int) bool { return !silent[row] })), nil
}
