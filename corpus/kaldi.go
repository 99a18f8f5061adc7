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
		if i := slices.IndexFunc(table.Standard, func(standard string) bool { return table.Find([]string{column}, standard) == 0 }); i > 1 && c.column(table.Standard[i]) == "" {
			column = table.Standard[i]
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
	c.Clips = nil
	for _, segment := range segments {
		var recording, rest string
		var start, end float64
		count, _ := fmt.Sscan(segment.value, &recording, &start, &end, &rest)
		clip, found := whole[recording]
		if count != 3 || !found || !(start >= 0 && (end > start || end == -1)) {
			return fmt.Errorf("%s: the line needs an utterance, a recording of %s, a start and a later end", segment.origin, kaldiRecordings)
		}
		clip.Start, clip.End, clip.Origin, clip.Columns = start, max(end, 0), segment.origin, maps.Clone(clip.Columns)
		clip.Columns["utterance"] = segment.id
		c.Clips = append(c.Clips, clip)
	}
	return err
}

// kaldiDecoder matches the commands that do nothing but decode a file, or one channel of it.
var kaldiDecoder = regexp.MustCompile(`^\S*(?:flac(?: -[cds]+)+|sph2pipe(?: -f (?:wav|rif)| -p| -c ([12]))*) (\S+) ?\|$`)

func kaldiRecording(dir string, entry kaldiEntry) (Clip, error) {
	clip := wholeFile(entry.value, "")
	if parts := kaldiDecoder.FindStringSubmatch(strings.Join(strings.Fields(entry.value), " ")); parts != nil {
		if clip = wholeFile(parts[2], ""); parts[1] != "" {
			clip.Channel = audio.ChannelAt(int(parts[1][0] - '1'))
		}
	} else if strings.HasSuffix(entry.value, "|") {
		return clip, fmt.Errorf("%s: this is a command, and none is ever run (give the path of an audio file)", entry.origin)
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
