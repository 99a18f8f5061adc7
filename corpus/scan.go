package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"soundbite/internal/filename"
	"soundbite/internal/lists"
	"soundbite/internal/table"
)

// Scan lists the audio under dir whose relative path fits a pattern, such as
// "{label}/{speaker}_*.wav"; an empty pattern takes all of it. The columns of labelTable, if one is
// named, are joined by file name.
func Scan(dir, pattern, labelTable string) (*Corpus, error) {
	c, err := scan(dir, cmp.Or(pattern, "**/*"))
	if err != nil {
		return nil, err
	}
	if labelTable != "" {
		labels, err := readLabels(labelTable)
		if err != nil {
			return nil, err
		}
		if err := c.join(labels); err != nil {
			return nil, err
		}
	}
	return c.apply(Options{})
}

func scan(dir, text string) (*Corpus, error) {
	p, err := parsePattern(text)
	if err != nil {
		return nil, err
	}
	names, err := listAudio(dir)
	if err != nil {
		return nil, err
	}
	c := &Corpus{Path: dir, Columns: append([]string{"file"}, p.columns()...)}
	var unmatched []string
	for _, name := range names {
		clip := wholeFile(name, filepath.Join(dir, name))
		if p.match(tidy(name), clip.Columns) {
			c.Clips = append(c.Clips, clip)
		} else {
			unmatched = append(unmatched, name)
		}
	}
	if len(c.Clips) == 0 {
		return nil, fmt.Errorf("--pattern %s fits no audio file in %s, where the first is %s", text, dir, names[0])
	}
	c.note(unmatched, "audio files that do not fit the pattern are left out")
	return c, nil
}

func (c *Corpus) note(names []string, what string) {
	if len(names) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("%s: %d, such as %s", what, len(names), names[0]))
	}
}

// readLabels reads a label table. Clips have no Path yet.
func readLabels(path string) (*Corpus, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	nameEATColumns(t)
	if t.Columns[t.File] == "" && t.Column("label") < 0 {
		if len(t.Columns) != 2 {
			return nil, fmt.Errorf("%s has no header (add a first row such as file,speaker,label)", path)
		}
		t.Columns[1] = "label"
	}
	t.LastOptional = t.Column("label") == len(t.Columns)-1 // A challenge withholds its test labels.
	return fromTable(t)
}

// join gives each clip the cells of its row in labels, or makes it a clip for each of its segments.
func (c *Corpus) join(labels *Corpus) error {
	rows := groupBy(labels.Clips, func(row Clip) string { return filename.Clean(row.File) })
	files := lists.Map(c.Clips, func(clip Clip) string { return clip.File })
	names, problems := filename.Pair(files, slices.Sorted(maps.Keys(rows)))
	if len(problems) > 0 {
		return fmt.Errorf("%s: %w", labels.Path, joinSome(problems))
	}
	var joined []Clip
	var unlisted []string
	for _, clip := range c.Clips {
		name := names[clip.File]
		if name == "" {
			joined, unlisted = append(joined, clip), append(unlisted, clip.File)
			continue
		}
		segments, conflicts := clip.withRows(rows[name])
		joined, problems = append(joined, segments...), append(problems, conflicts...)
		delete(rows, name)
	}
	if len(unlisted) == len(c.Clips) {
		return fmt.Errorf("%s names none of the audio files, such as %s", labels.Path, unlisted[0])
	}
	c.Clips = joined
	c.addColumns(labels)
	c.note(unlisted, "audio files that "+labels.Path+" does not list")
	c.note(slices.Sorted(maps.Keys(rows)), "files in "+labels.Path+" that were not found are left out")
	return joinSome(problems)
}

// withRows merges the rows that give the same segment of a file.
func (c Clip) withRows(rows []Clip) (segments []Clip, conflicts []error) {
	positions := map[[2]float64]int{}
	for _, row := range rows {
		times := [2]float64{row.Start, row.End}
		if _, seen := positions[times]; !seen {
			segment := c
			segment.Start, segment.End, segment.Origin, segment.Columns = row.Start, row.End, row.Origin, maps.Clone(c.Columns)
			positions[times], segments = len(segments), append(segments, segment)
		}
		cells := segments[positions[times]].Columns
		for _, name := range slices.Sorted(maps.Keys(row.Columns)) {
			if old, cell := table.Given(cells[name]), table.Given(row.Columns[name]); old == "" {
				cells[name] = cell
			} else if cell != "" && cell != old && old != rows[0].File && name != "file" {
				conflicts = append(conflicts, fmt.Errorf("%s: %s has %s %q here, but %q in its path or another row (correct one)",
					row.Origin, c.File, name, cell, old))
			}
		}
	}
	return segments, conflicts
}

var (
	eatSpeaker = regexp.MustCompile(`(?i)^prob\d+$`)
	eatFood    = regexp.MustCompile(`(?i)^(no[_ ]?food|apple|banana|biscuit|crisp|haribo|nectarine)$`)
)

// nameEATColumns recognises iHEARu-EAT's speakers and foods by their values, because its tables
// may have no header.
func nameEATColumns(t *table.Table) {
	for row := range t.Rows() {
		for name, form := range map[string]*regexp.Regexp{"speaker": eatSpeaker, "label": eatFood} {
			if i := slices.IndexFunc(row.Cells, form.MatchString); i >= 0 && i != t.File && t.Columns[i] == "" && t.Column(name) < 0 {
				t.Columns[i] = name
			}
		}
	}
}
