package corpus

import (
	"fmt"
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
	dir := filepath.Dir(path)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	beside := slices.DeleteFunc(lists.Map(entries, os.DirEntry.Name), func(name string) bool { return !filename.IsAudio(name) || name[0] == '.' })
	stem := RecordingOf(filepath.Base(path))
	found, err := locatorAt(dir).locate(stem)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case filename.IsAudio(found):
	case t.Audio != "":
		found = t.Audio
	case len(beside) == 1:
		found = filepath.Join(dir, beside[0])
	default: // Scoring needs no audio, and whatever does will miss it.
		found += ".wav"
	}
	c := &Corpus{Path: path, Columns: []string{"file"}, Clips: []Clip{wholeFile(filepath.Base(found), found)}}
	return c, c.joinByFile(fromTimelines([]string{path}, []string{filepath.Base(found)}, []timeline.Timeline{t}))
}

// RecordingOf returns the name of the recording that a timeline is named after, less its extension.
func RecordingOf(path string) string {
	return filename.Stem(strings.TrimSuffix(path, filepath.Ext(path)))
}

// Timelines lists the TextGrids, ELAN files and label tracks under a folder.
func Timelines(dir string) ([]string, error) {
	names, err := listFiles(dir, "", nil, func(name string) bool {
		return timeline.FormatOf(name) != "" || strings.EqualFold(filepath.Ext(name), ".txt") && timeline.Is(filepath.Join(dir, name))
	})
	return lists.Map(names, func(name string) string { return filepath.Join(dir, name) }), err
}

// joinTimelines cuts each recording into the stretches of the timeline that has its name, or names it.
func (c *Corpus) joinTimelines(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	stems, all, first := map[string]bool{}, make([]timeline.Timeline, len(paths)), map[string]string{}
	for _, file := range c.files() {
		stems[filename.Stem(filepath.Base(filename.Clean(file)))] = true
	}
	names := lists.Map(paths, RecordingOf)
	for i, path := range paths {
		var err error
		if all[i], err = timeline.Read(path); err != nil {
			return err
		}
		if !stems[filepath.Base(filename.Clean(names[i]))] && all[i].Audio != "" {
			names[i] = filename.Stem(all[i].Audio)
		}
		if other, twice := first[names[i]]; twice {
			return fmt.Errorf("%s and %s are timelines of one recording (choose some with --labels, as in --labels '%s')",
				other, path, filepath.Join(filepath.Dir(path), "*"+filepath.Ext(path)))
		}
		first[names[i]] = path
	}
	return c.joinByFile(fromTimelines(paths, names, all))
}

// fromTimelines has a row for each stretch, and one without a label for an empty timeline.
func fromTimelines(paths, recordings []string, all []timeline.Timeline) *labelTable {
	c := &Corpus{Path: paths[0], Columns: []string{"file", "start", "end", "label"}}
	if len(paths) > 1 {
		c.Path = fmt.Sprintf("the set of %d timelines", len(paths))
	}
	points := 0
	for i, t := range all {
		if points += t.Points; len(t.Stretches) == 0 {
			c.Clips = append(c.Clips, Clip{File: recordings[i], Origin: paths[i]})
		}
		for _, s := range t.Stretches {
			row := Clip{File: recordings[i], Segment: audio.Segment{Start: s.Start, End: s.End}, Origin: fmt.Sprintf("%s at %g s", paths[i], s.Start),
				Columns: map[string]string{"start": table.FormatSeconds(s.Start), "end": table.FormatSeconds(s.End), "label": s.Class}}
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
	return &labelTable{c, "file"}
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
			return fmt.Errorf("%s has labels on the tiers %s (choose one or more, as in --where 'tier=%s'; if the tiers are the classes, pass --target tier)",
				c.Path, wording.Listed(tiers), tiers[0])
		}
	}
	return nil
}
