package corpus

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"soundbite/audio"
	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
)

const kaldiRecordings = "wav.scp"

// kaldiEntry is a line of one of Kaldi's files: an id, and the rest.
type kaldiEntry struct{ id, value, origin string }

// readKaldi reads a data folder: wav.scp, segments and text, and each utt2NAME and spk2NAME as the
// column NAME.
func readKaldi(dir string) (*Corpus, error) {
	c := &Corpus{Path: dir, Columns: []string{"file", "utterance"}}
	if err := c.readKaldiClips(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	names := lists.Map(entries, os.DirEntry.Name)
	slices.Reverse(names) // utt2spk must come before spk2gender
	for _, name := range names {
		of, column, _ := strings.Cut(strings.ToLower(name), "2")
		if name == "text" {
			of, column = "utt", name
		}
		key := map[string]string{"utt": "utterance", "spk": "speaker"}[of]
		if key == "" || column == "utt" || strings.Contains(column, ".") {
			continue
		}
		for _, standard := range []string{"speaker", "label", "partition", "text"} {
			if table.Find([]string{column}, standard) == 0 && c.column(standard) == "" {
				column = standard
			}
		}
		_, cells, err := readKaldiFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		c.Columns = lists.AppendNew(c.Columns, column)
		for _, clip := range c.Clips {
			clip.Columns[column] = tidy(cells[clip.Columns[key]].value)
		}
	}
	return c, nil
}

func (c *Corpus) readKaldiClips() error {
	recordings, _, err := readKaldiFile(filepath.Join(c.Path, kaldiRecordings))
	if err != nil {
		return err
	}
	whole := map[string]Clip{}
	for _, recording := range recordings {
		clip, err := kaldiRecording(c.Path, recording)
		if err != nil {
			return err
		}
		c.Clips, whole[recording.id] = append(c.Clips, clip), clip
	}
	path := filepath.Join(c.Path, "segments")
	if !disk.Exists(path) {
		return nil
	}
	segments, _, err := readKaldiFile(path)
	if err != nil {
		return err
	}
	c.Clips = nil
	for _, segment := range segments {
		clip, err := kaldiSegment(segment, whole)
		if err != nil {
			return err
		}
		c.Clips = append(c.Clips, clip)
	}
	return nil
}

// kaldiSegment reads a recording, a start, an end or -1, and perhaps a channel, counted from 0.
func kaldiSegment(entry kaldiEntry, whole map[string]Clip) (Clip, error) {
	var recording string
	var start, end float64
	var channel uint16
	count, _ := fmt.Sscan(entry.value, &recording, &start, &end, &channel)
	clip, found := whole[recording]
	if count < 3 || count != len(strings.Fields(entry.value)) || !found || !(start >= 0 && (end > start || end == -1)) {
		return clip, fmt.Errorf("%s: the line needs an utterance, a recording of %s, a start, a later end and perhaps a channel",
			entry.origin, kaldiRecordings)
	}
	switch {
	case count == 4 && clip.Channel == audio.Mix:
		clip.Channel = audio.ChannelAt(int(channel))
	case channel > 0:
		return clip, fmt.Errorf("%s: %s takes one channel of %s, so there is no channel %d (they are counted from 0)",
			entry.origin, kaldiRecordings, recording, channel)
	}
	clip.Start, clip.End, clip.Origin, clip.Columns = start, max(end, 0), entry.origin, maps.Clone(clip.Columns)
	clip.Columns["utterance"] = entry.id
	return clip, nil
}

// kaldiDecoders match the commands that do nothing but decode a file, or one channel of it. They may
// also mix it down and resample it to 16 kHz, as is done here anyway.
var kaldiDecoders = lists.Map([]string{
	`flac(?: -[cdsf]+| --(?:decode|stdout|silent|totally-silent|force))+ FILE(?: -[cdsf]+| --(?:stdout|silent))*`,
	`sph2pipe(?: -f (?:wav|rif)| -p| -c (?P<channel>[12]))* FILE`,
	`sox(?: -t \w+)? FILE(?: -t \.?wav| -r (?:16000|16k)| -b 16| -c 1| -e signed(?:-integer)?)+ -`,
	`ffmpeg(?: -nostdin| -(?:v|loglevel) \w+)* -i FILE(?: -f wav| -ar 16000| -ac 1| -vn| -(?:acodec|c:a) pcm_s16le)+ (?:-|pipe:1?)`,
	`cat FILE`,
}, func(command string) *regexp.Regexp {
	const file = `(?P<file>"[^"$]+"|'[^']+'|[^-\s"'$|;][^\s$|;]*)`
	return regexp.MustCompile(`^(?:\S*/)?` + strings.Replace(command, "FILE", file, 1) + ` ?\|$`)
})

// decodedBy returns the clip that a command of wav.scp stands for.
func decodedBy(command string) (clip Clip, ok bool) {
	for _, decoder := range kaldiDecoders {
		parts := decoder.FindStringSubmatch(strings.Join(strings.Fields(command), " "))
		if parts == nil {
			continue
		}
		clip = wholeFile(strings.Trim(parts[decoder.SubexpIndex("file")], `"'`), "")
		if i := decoder.SubexpIndex("channel"); i >= 0 && parts[i] != "" {
			clip.Channel = audio.ChannelAt(int(parts[i][0] - '1'))
		}
		return clip, true
	}
	return clip, false
}

func kaldiRecording(dir string, entry kaldiEntry) (Clip, error) {
	clip := wholeFile(entry.value, "")
	if strings.HasSuffix(entry.value, "|") {
		var ok bool
		if clip, ok = decodedBy(entry.value); !ok {
			return clip, fmt.Errorf("%s: this is a command, and none is ever run "+
				"(give the path of an audio file)", entry.origin)
		}
	}
	clip.Path, clip.Origin, clip.Columns["utterance"] = clip.File, entry.origin, entry.id
	// Kaldi's paths start from the recipe's folder, which is usually two above.
	for _, root := range []string{dir, dir + "/..", dir + "/../.."} {
		if path := root + "/" + clip.File; !filepath.IsAbs(clip.File) && disk.Exists(path) {
			clip.Path = path
			break
		}
	}
	return clip, nil
}

// readKaldiFile returns the entries in order, and by id.
func readKaldiFile(path string) (entries []kaldiEntry, byID map[string]kaldiEntry, err error) {
	text, err := table.ReadText(path)
	byID = map[string]kaldiEntry{}
	for i, line := range strings.Split(text, "\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		entry := kaldiEntry{fields[0], strings.TrimSpace(strings.TrimSpace(line)[len(fields[0]):]), fmt.Sprintf("%s:%d", path, i+1)}
		if other, twice := byID[entry.id]; twice {
			return nil, nil, fmt.Errorf("%s: %s is also at %s (keep one line)", entry.origin, entry.id, other.origin)
		}
		entries, byID[entry.id] = append(entries, entry), entry
	}
	return entries, byID, err
}
