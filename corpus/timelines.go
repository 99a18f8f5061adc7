package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/audio"
	"soundbite/internal/format/table"
	"soundbite/internal/format/timeline"
	"soundbite/internal/plumbing/filename"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// readTimeline makes a corpus of one TextGrid, ELAN file or label track, and the recording beside it.
func readTimeline(path string) (*Corpus, error) {
	t, err := timeline.Read(path)
	if err != nil {
		return nil, err
	}
	found, err := recordingBeside(path, RecordingOf(filepath.Base(path)), t)
	if err != nil {
		return nil, err
	}
	if t, err = timeline.ReadOf(path, found); err != nil {
		return nil, err
	}
	name := filepath.Base(found)
	c := &Corpus{Path: path, Columns: []string{"file"}, Clips: []Clip{wholeFile(name, found)}}
	if len(t.Linked) > 1 {
		c.Notes = []string{fmt.Sprintf("%s links several recordings, and is taken to be of %s", path, name)}
	}
	return c, c.joinByFile(fromTimelines([]string{path}, []string{name}, []timeline.Timeline{t}))
}

// recordingBeside returns the path of the recording that some annotations are named after, or else the one
// that they link, or else the only one in their folder.
func recordingBeside(path, stem string, t timeline.Timeline) (string, error) {
	dir := filepath.Dir(path)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var beside, named []string
	for _, entry := range entries {
		if name := entry.Name(); filename.IsAudio(name) && name[0] != '.' {
			beside = append(beside, name)
			if stemOf(name) == filename.Clean(stem) {
				named = append(named, name)
			}
		}
	}
	switch named = preferred(named, filepath.Base(path), t); {
	case len(named) > 1:
		return "", fmt.Errorf("%s could be of %s (keep one of them in the folder)", path, strings.Join(named, " or "))
	case len(named) == 1:
		return filepath.Join(dir, named[0]), nil
	case t.Audio != "":
		return t.Audio, nil
	case len(beside) == 1:
		return filepath.Join(dir, beside[0]), nil
	case len(t.Linked) > 0: // Scoring needs no audio, and whatever does will miss it.
		return t.Linked[0], nil
	}
	return filepath.Join(dir, stem+".wav"), nil
}

// preferred narrows recordings of one stem to the one that a timeline names in full or links, or else
// to those that are not videos.
func preferred(recordings []string, path string, t timeline.Timeline) []string {
	for _, name := range append([]string{strings.TrimSuffix(path, filepath.Ext(path))}, t.Linked...) {
		if fitting := those(recordings, func(recording string) bool { return baseOf(recording) == baseOf(name) }); fitting != nil {
			return fitting
		}
	}
	if sounds := those(recordings, func(recording string) bool { return !filename.IsVideo(recording) }); sounds != nil {
		return sounds
	}
	return recordings
}

func those(names []string, fits func(name string) bool) (fitting []string) {
	for _, name := range names {
		if fits(name) {
			fitting = append(fitting, name)
		}
	}
	return fitting
}

func baseOf(name string) string { return filepath.Base(filename.Clean(name)) }

func stemOf(name string) string { return filename.Stem(baseOf(name)) }

// RecordingOf returns the name of the recording that a timeline is named after, less its extension.
func RecordingOf(path string) string {
	return filename.Stem(strings.TrimSuffix(path, filepath.Ext(path)))
}

// Timelines lists the TextGrids, ELAN files and label tracks under a folder.
func Timelines(dir string) ([]string, error) {
	names, err := listFiles(dir, "", nil, func(name string) bool {
		mayBeLabels := slices.Contains([]string{".txt", ".lab"}, strings.ToLower(filepath.Ext(name)))
		return timeline.FormatOf(name) != "" || mayBeLabels && timeline.Is(filepath.Join(dir, name))
	})
	return lists.Map(names, func(name string) string { return filepath.Join(dir, name) }), err
}

// joinTimelines cuts each recording into the stretches of the timeline that has its name, or names it.
// Other recordings of the same scene, such as the video of a sound file, are left out.
func (c *Corpus) joinTimelines(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	byStem := map[string][]string{}
	for _, file := range c.files() {
		byStem[stemOf(file)] = append(byStem[stemOf(file)], file)
	}
	names, all := make([]string, len(paths)), make([]timeline.Timeline, len(paths))
	timelineOf, alike := map[string]string{}, map[string]bool{}
	for i, path := range paths {
		t, err := timeline.Read(path)
		if err != nil {
			return err
		}
		var others []string
		names[i], others = recordingAmong(byStem, path, t)
		if len(t.Linked) > 1 {
			if t, err = timeline.ReadOf(path, names[i]); err != nil {
				return err
			}
		}
		if other, twice := timelineOf[names[i]]; twice {
			return fmt.Errorf("%s and %s are timelines of one recording (choose some with --labels, as in --labels '%s')",
				other, path, filepath.Join(filepath.Dir(path), "*"+filepath.Ext(path)))
		}
		all[i], timelineOf[names[i]] = t, path
		for _, file := range others {
			alike[file] = true
		}
	}
	maps.DeleteFunc(alike, func(file string, _ bool) bool { return timelineOf[file] != "" })
	c.Clips = slices.DeleteFunc(c.Clips, func(clip Clip) bool { return alike[clip.File] })
	c.note(slices.Sorted(maps.Keys(alike)), "second recordings of what a timeline describes are left out")
	return c.joinByFile(fromTimelines(paths, names, all))
}

// recordingAmong returns a timeline's recording, and the other files of the same scene. Where it cannot
// tell, it returns a path without an extension, for the join to match or refuse.
func recordingAmong(byStem map[string][]string, path string, t timeline.Timeline) (name string, others []string) {
	var scene []string
	for _, candidate := range append([]string{RecordingOf(path)}, t.Linked...) {
		files := nearest(byStem[stemOf(candidate)], filename.Stem(candidate))
		if name == "" && len(files) > 0 {
			chosen := preferred(files, path, t)
			if len(chosen) > 1 {
				return filename.Stem(candidate), nil
			}
			name = chosen[0]
		}
		scene = append(scene, files...)
	}
	return cmp.Or(name, RecordingOf(path)), those(scene, func(file string) bool { return file != name })
}

// nearest keeps the files that share most of the end of a path, extensions aside.
func nearest(files []string, path string) (kept []string) {
	wanted, most := strings.Split(filename.Clean(path), "/"), 0
	for _, file := range files {
		parts, shared := strings.Split(filename.Stem(filename.Clean(file)), "/"), 0
		for shared < min(len(parts), len(wanted)) && parts[len(parts)-1-shared] == wanted[len(wanted)-1-shared] {
			shared++
		}
		if shared > most {
			kept, most = nil, shared
		}
		if shared == most {
			kept = append(kept, file)
		}
	}
	return kept
}

// fromTimelines has a row for each stretch, and one without a label for an empty timeline.
func fromTimelines(paths, recordings []string, all []timeline.Timeline) *labelTable {
	c := &Corpus{Path: paths[0], Columns: []string{"file", "start", "end", "label"}}
	if len(paths) > 1 {
		c.Path = fmt.Sprintf("the set of %d timelines", len(paths))
	}
	points := 0
	for i, t := range all {
		points += t.Points
		if len(t.Stretches) == 0 {
			c.Clips = append(c.Clips, Clip{File: recordings[i], Origin: paths[i]})
		}
		for _, s := range t.Stretches {
			row := Clip{
				File:    recordings[i],
				Segment: audio.Segment{Start: s.Start, End: s.End},
				Origin:  fmt.Sprintf("%s at %g s", paths[i], s.Start),
				Columns: map[string]string{"start": table.FormatSeconds(s.Start), "end": table.FormatSeconds(s.End), "label": s.Class},
			}
			for _, cell := range [][2]string{{"tier", s.Tier}, {"speaker", s.Speaker}} {
				if cell[1] != "" {
					row.Columns[cell[0]], c.Columns = tidy(cell[1]), lists.AppendNew(c.Columns, cell[0])
				}
			}
			c.Clips = append(c.Clips, row)
		}
	}
	if points > 0 {
		c.Notes = []string{fmt.Sprintf("%s: labels that mark an instant are left out: %d", c.Path, points)}
	}
	return &labelTable{Corpus: c, key: "file"}
}

// checkTiers refuses to mix a recording's tiers, which may hold words as well as classes, unless the
// options name the column.
func (c *Corpus) checkTiers(options Options) error {
	named := slices.Concat(c.group, []string{c.target}, lists.Map(options.Where, func(condition string) string {
		name, _, _ := strings.Cut(condition, "=")
		return c.column(name)
	}))
	if slices.Contains(named, "tier") || !slices.Contains(c.Columns, "tier") {
		return nil
	}
	tierOf := func(clip Clip) string { return clip.Columns["tier"] }
	for _, recording := range groupBy(c.Clips, func(clip Clip) string { return clip.Path }) {
		if len(values(recording, tierOf)) > 1 {
			tiers := values(c.Clips, tierOf)
			return fmt.Errorf("%s has labels on the tiers %s "+
				"(choose one or more, as in --where 'tier=%s'; if the tiers are the classes, pass --target tier)",
				c.Path, wording.Listed(tiers), tiers[0])
		}
	}
	return nil
}
