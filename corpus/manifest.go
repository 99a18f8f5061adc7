package corpus

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"soundbite/internal/lists"
	"soundbite/internal/table"
)

const manifestName = "manifest.csv"

func readManifest(path string) (*Corpus, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	if t.Columns[t.File] == "" && len(t.Columns) > 1 {
		return nil, fmt.Errorf("%s has no header (add a first row such as file,speaker,label)", path)
	}
	c, err := fromTable(t)
	if err != nil {
		return nil, err
	}
	files := locator{root: filepath.Dir(path)}
	var problems []error
	for i := range c.Clips {
		clip := &c.Clips[i]
		if clip.Path, err = files.locate(clip.File); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", clip.Origin, err))
		}
	}
	return c, joinSome(problems)
}

// fromTable makes a clip of each row, with its file, times and columns.
func fromTable(t *table.Table) (*Corpus, error) {
	c := &Corpus{Path: t.Path}
	positions := c.nameColumns(t)
	times, err := findTimes(t)
	if err != nil {
		return nil, err
	}
	var problems []error
	for row, err := range t.Rows() {
		if err != nil {
			problems = append(problems, err)
			break
		}
		clip := Clip{File: row.Cell(t.File), Origin: t.Origin(row), Columns: make(map[string]string, len(positions))}
		for name, position := range positions {
			clip.Columns[name] = tidy(row.Cell(position))
		}
		if clip.File == "" {
			problems = append(problems, fmt.Errorf("%s: the row names no file (fill it in, or delete the row)", clip.Origin))
		} else if clip.Start, clip.End, err = times.read(t, row); err != nil {
			problems = append(problems, err)
		}
		c.Clips = append(c.Clips, clip)
	}
	return c, joinSome(problems)
}

// nameColumns fills in the corpus's columns, and returns the position of each name and synonym.
func (c *Corpus) nameColumns(t *table.Table) map[string]int {
	standard := map[int]string{t.File: "file"}
	for _, name := range table.Standard {
		if i := t.Column(name); i >= 0 && name != "file" && (name != "partition" || holdsPartitions(t, i)) {
			standard[i] = name
		}
	}
	positions := map[string]int{}
	for i, header := range t.Columns {
		name := strings.ToLower(header)
		if usual, found := standard[i]; found && usual != name {
			if name != "" {
				positions[name], c.synonyms = i, append(c.synonyms, name)
			}
			if (usual == "label" || usual == "speaker") && !table.SameName(name, usual) {
				c.Notes = append(c.Notes, fmt.Sprintf("%s: column %s is taken as the %s", t.Path, header, usual))
			}
			name = usual
		}
		if name != "" {
			positions[name], c.Columns = i, append(c.Columns, name)
		}
	}
	return positions
}

// holdsPartitions keeps a column called split or set that holds, say, fold numbers, an ordinary one.
func holdsPartitions(t *table.Table, column int) bool {
	for row := range t.Rows() {
		if row.Cells != nil && partitionOf(row.Cell(column)) != "" {
			return true
		}
	}
	return table.SameName(t.Columns[column], "partition")
}

// timeColumns holds positions, or -1.
type timeColumns struct{ start, end, duration int }

var otherUnits = regexp.MustCompile(`(?i)^(start|begin|end|stop)[ _-]*(time)?[ _([-]*(ms|msec|milliseconds|samples?|frames?)[])]?$`)

func findTimes(t *table.Table) (timeColumns, error) {
	times := timeColumns{t.Column("start"), t.Column("end"), -1}
	switch offset := t.Column("offset"); { // After an onset, it is the end; before a duration, the start.
	case times.start >= 0 && times.end < 0 && table.SameName(t.Columns[times.start], "onset"):
		times.end = offset
	case times.start < 0 && times.end < 0 && t.Column("duration") >= 0:
		times.start = offset
	}
	if times.start >= 0 && times.end < 0 {
		times.duration = t.Column("duration")
	}
	if i := slices.IndexFunc(t.Columns, otherUnits.MatchString); i >= 0 && min(times.start, max(times.end, times.duration)) < 0 {
		return times, fmt.Errorf("%s: column %s is not in seconds (add start and end columns that are, or rename it)", t.Path, t.Columns[i])
	}
	return times, nil
}

func (c timeColumns) read(t *table.Table, row table.Row) (start, end float64, err error) {
	if start, err = t.Seconds(row, c.start); err != nil {
		return 0, 0, err
	}
	if end, err = t.Seconds(row, max(c.end, c.duration)); err != nil || end == 0 {
		return start, 0, err
	}
	if c.duration >= 0 {
		end += start
	}
	if end <= start {
		return 0, 0, fmt.Errorf("%s: the segment ends at %g s, but starts at %g s (correct the times)", t.Origin(row), end, start)
	}
	return start, end, nil
}

// WriteManifest writes the corpus as CSV. Its paths are absolute, so it works wherever it is saved.
func (c *Corpus) WriteManifest(w io.Writer) error {
	header := lists.AppendNew([]string{"file"}, c.Columns...)
	if slices.ContainsFunc(c.Clips, func(clip Clip) bool { return clip.Start > 0 || clip.End > 0 }) {
		header = lists.AppendNew(header, "start", "end")
	}
	rows := make([][]string, len(c.Clips))
	for i, clip := range c.Clips {
		path, err := filepath.Abs(clip.Path)
		if err != nil {
			return err
		}
		own := map[string]string{"file": path, "start": table.FormatSeconds(clip.Start), "end": table.FormatEnd(clip.End), c.target: clip.Label}
		for _, name := range header {
			cell, found := own[name]
			if !found {
				cell = clip.Columns[name]
			}
			rows[i] = append(rows[i], cell)
		}
	}
	return table.Write(w, header, rows)
}
