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
	"soundbite/internal/format/table"
	"soundbite/internal/format/timeline"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/filename"
	"soundbite/internal/plumbing/lists"
)

// Load reads a manifest, a folder that holds manifest.csv, a Kaldi data folder, an iHEARu-EAT
// release, or a folder of audio that a pattern or tables describe. It does not open the audio.
func Load(path string, options Options) (*Corpus, error) {
	return LoadAll([]string{path}, options)
}

func read(path string, options Options) (c *Corpus, err error) {
	switch folder := disk.IsFolder(path); {
	case !folder && filename.IsAudio(path):
		return nil, fmt.Errorf("%s is a recording, not a corpus (give a manifest, or a folder)", path)
	case !folder && options.Pattern != "":
		return nil, fmt.Errorf("--pattern describes a folder, and %s is none "+
			"(give the folder, and any table as --labels)", path)
	case !folder && timeline.Is(path):
		c, err = readTimeline(path)
	case !folder:
		c, err = readManifest(path)
	case options.Pattern != "":
		return readFolder(path, options)
	case disk.Exists(filepath.Join(path, manifestName)):
		c, err = readManifest(filepath.Join(path, manifestName))
	case disk.Exists(filepath.Join(path, kaldiRecordings)):
		c, err = readKaldi(path)
	case eatAudioFolder(path) == "":
		return readFolder(path, options)
	case len(options.Labels) > 0:
		c, err = scanEAT(path)
	default:
		c, err = readEAT(path)
	}
	if err != nil {
		return nil, err
	}
	return c, c.joinTables(options.Labels)
}

// hasManifest reports whether a folder lists its own clips.
func hasManifest(dir string) bool {
	return disk.Exists(filepath.Join(dir, manifestName)) || disk.Exists(filepath.Join(dir, kaldiRecordings))
}

// Gather joins audio files, folders of audio and corpora, in the order given.
func Gather(paths []string, options Options) (*Corpus, error) {
	all := &Corpus{Path: strings.Join(paths, " ")}
	for _, path := range paths {
		part, err := gather(path, options)
		if err != nil {
			return nil, err
		}
		all.addColumns(part)
		all.Clips = append(all.Clips, part.Clips...)
	}
	return all.apply(options)
}

func gather(path string, options Options) (*Corpus, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	names := []string{path}
	switch {
	case table.HasExtension(path), timeline.FormatOf(path) != "", hasManifest(path), disk.IsFolder(path) && options.needColumns():
		return read(path, options)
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
	for column, problem := range other.doubts {
		if !slices.Contains(c.Columns, column) {
			c.doubt(column, problem)
		}
	}
	c.Columns = lists.AppendNew(c.Columns, other.Columns...)
	c.synonyms = lists.AppendNew(c.synonyms, other.synonyms...)
	c.Notes = lists.AppendNew(c.Notes, other.Notes...)
}

// LoadCross is LoadAll with another corpus as the test partition, in place of any that the others have.
// The options apply to that too, except for Pattern and Labels. A speaker's name
// means a different person there, so the test speakers' names get a prefix.
func LoadCross(paths []string, testPath string, options Options) (*Corpus, error) {
	c, err := readAll(paths, options)
	if err != nil {
		return nil, err
	}
	test, err := read(testPath, Options{})
	if err != nil {
		return nil, err
	}
	listed := len(c.Clips)
	c.Clips = slices.DeleteFunc(c.Clips, func(clip Clip) bool { return partitionOf(clip.Columns["partition"]) == Test })
	if left := listed - len(c.Clips); left > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("The %d test rows of %s are left out.", left, strings.Join(paths, " and ")))
	}
	groups := test.groupColumns(options.Group)
	group := groups[len(groups)-1]
	if group == test.column(cmp.Or(options.Target, "label")) {
		group = groups[0]
	}
	for _, clip := range test.Clips {
		clip.Columns = maps.Clone(clip.Columns)
		clip.Columns["partition"] = Test
		if len(paths) > 1 {
			clip.Columns[corpusColumn] = cmp.Or(clip.Columns[corpusColumn], NameOf(testPath))
		}
		if speaker := table.Given(clip.Columns[group]); speaker != "" {
			clip.Columns[group] = Test + ":" + speaker
		}
		c.Clips = append(c.Clips, clip)
	}
	c.addColumns(test)
	if c, err = c.applyToLabelled(options); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(c.Clips, func(clip Clip) bool { return clip.Partition == Test }) {
		return nil, fmt.Errorf("no row of %s is left to test on (--where applies to both corpora)", testPath)
	}
	return c, nil
}
