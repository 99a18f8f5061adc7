package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/audio"
	"soundbite/internal/disk"
	"soundbite/internal/filename"
	"soundbite/internal/lists"
	"soundbite/internal/table"
)

// Load reads a manifest, a folder that holds manifest.csv, or an iHEARu-EAT folder. It does not
// open the audio.
func Load(path string, options Options) (*Corpus, error) {
	c, err := read(path)
	if err != nil {
		return nil, err
	}
	return c.apply(options)
}

func read(path string) (*Corpus, error) {
	switch {
	case filename.IsAudio(path) && !disk.IsFolder(path):
		return nil, fmt.Errorf("%s is a recording, not a corpus (give a manifest, or a folder that holds manifest.csv)", path)
	case !disk.IsFolder(path):
		return readManifest(path)
	case disk.Exists(filepath.Join(path, manifestName)):
		return readManifest(filepath.Join(path, manifestName))
	case eatAudioFolder(path) != "":
		return readEAT(path)
	}
	return nil, fmt.Errorf("%s has no %s (make one with soundbite corpus scan)", path, manifestName)
}

// Gather joins audio files, folders of audio and corpora, in the order given.
func Gather(paths []string, options Options) (*Corpus, error) {
	all := &Corpus{Path: strings.Join(paths, " ")}
	for _, path := range paths {
		part, err := gather(path)
		if err != nil {
			return nil, err
		}
		all.addColumns(part)
		all.Clips = append(all.Clips, part.Clips...)
	}
	return all.apply(options)
}

func gather(path string) (*Corpus, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	names := []string{path}
	switch {
	case isTable(path), disk.Exists(filepath.Join(path, manifestName)):
		return read(path)
	case eatAudioFolder(path) != "":
		if c, err := readEAT(path); !errors.Is(err, errNoLabelTable) {
			return c, err
		}
		fallthrough
	case disk.IsFolder(path):
		found, err := listAudio(path)
		if err != nil {
			return nil, err
		}
		names = nil
		for _, name := range found {
			names = append(names, filepath.Join(path, name))
		}
	}
	c := &Corpus{Columns: []string{"file"}}
	for _, name := range names {
		c.Clips = append(c.Clips, wholeFile(name, name))
	}
	return c, nil
}

func wholeFile(name, path string) Clip {
	return Clip{File: name, Segment: audio.Segment{Path: path}, Columns: map[string]string{"file": name}, Origin: path}
}

func (c *Corpus) addColumns(other *Corpus) {
	c.Columns = lists.AppendNew(c.Columns, other.Columns...)
	c.synonyms = lists.AppendNew(c.synonyms, other.synonyms...)
	c.Notes = lists.AppendNew(c.Notes, other.Notes...)
}

// LoadCross is Load with another corpus as the test partition, in place of any that the first has.
// The options apply to both. A speaker's name means a different person in each, so the test
// speakers' names get a prefix.
func LoadCross(path, testPath string, options Options) (*Corpus, error) {
	c, err := read(path)
	if err != nil {
		return nil, err
	}
	test, err := read(testPath)
	if err != nil {
		return nil, err
	}
	listed := len(c.Clips)
	c.Clips = slices.DeleteFunc(c.Clips, func(clip Clip) bool { return partitionOf(clip.Columns["partition"]) == Test })
	if left := listed - len(c.Clips); left > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("The %d test rows of %s are left out.", left, path))
	}
	group := test.column(cmp.Or(options.Group, "speaker"))
	for _, clip := range test.Clips {
		clip.Columns = maps.Clone(clip.Columns)
		clip.Columns["partition"] = Test
		if speaker := table.Given(clip.Columns[group]); speaker != "" {
			clip.Columns[group] = Test + ":" + speaker
		}
		c.Clips = append(c.Clips, clip)
	}
	c.addColumns(test)
	if c, err = c.apply(options); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(c.Clips, func(clip Clip) bool { return clip.Partition == Test }) {
		return nil, fmt.Errorf("no row of %s is left to test on (--where applies to both corpora)", testPath)
	}
	return c, nil
}
