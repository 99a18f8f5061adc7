package corpus

import (
	"fmt"
	"io"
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

const manifestName = "manifest.csv"

func readManifest(path string) (*Corpus, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	if t.Columns[t.File] == "" && len(t.Columns) > 1 {
		return nil, fmt.Errorf("%s has no header (add a first row such as file,speaker,label)", path)
	}
	c, err := readSegments(t)
	if err != nil {
		return nil, err
	}
	if err := c.findExported(t); err != nil {
		return nil, err
	}
	files := newLocator(filepath.Dir(path), c.Clips)
	var problems []error
	for i := range c.Clips {
		clip := &c.Clips[i]
		if clip.Path, err = files.locate(clip.File); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", clip.Origin, err))
		}
	}
	return c, joinSome(problems)
}

// findExported names the recordings of a tool's export as they lie beside it. The tool wrote no name, or a path
// on another machine.
func (c *Corpus) findExported(t *table.Table) error {
	rename := func(name func(file string) string) {
		for i, clip := range c.Clips {
			c.Clips[i].File, clip.Columns["file"] = name(clip.File), name(clip.File)
		}
	}
	files, here := c.files(), locatorAt(filepath.Dir(t.Path))
	isHere := func(file string) bool {
		path, err := here.locate(file)
		return err != nil || disk.Exists(path)
	}
	switch {
	case t.Recording != "":
		found, err := recordingBeside(t.Path, filename.Stem(t.Recording), timeline.Timeline{})
		rename(func(string) string { return filepath.Base(found) })
		return err
	case t.Tool != "" && !slices.ContainsFunc(files, isHere) && len(lists.Distinct(lists.Map(files, baseOf))) == len(files):
		rename(baseOf)
	}
	return nil
}

// readSegments reads a table whose rows are files, or parts of them.
func readSegments(t *table.Table) (*Corpus, error) {
	segments, err := t.Segments()
	if err != nil {
		return nil, err
	}
	c, err := fromTable(t, segments)
	if err != nil {
		return nil, err
	}
	return c, checkUnreadTimes(t, segments)
}

// fromTable makes a clip of each row, with its file, segment and columns.
func fromTable(t *table.Table, segments table.SegmentColumns) (*Corpus, error) {
	c := &Corpus{Path: t.Path, Notes: slices.Clone(t.Notes)}
	positions := c.nameColumns(t, segments)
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
		clip.Segment, err = audio.ReadSegment(segments, row)
		if clip.File == "" {
			err = fmt.Errorf("%s: the row names no file "+
				"(fill in the %s column, or delete the row)", clip.Origin, t.Columns[t.File])
		}
		if err != nil {
			problems = append(problems, err)
		}
		c.Clips = append(c.Clips, clip)
	}
	c.findDoubts(t)
	return c, joinSome(problems)
}

// findDoubts records a doubt where two columns could be the label, or the speaker, and group the clips differently.
func (c *Corpus) findDoubts(t *table.Table) {
	for name, flag := range map[string]string{"label": "--target", "speaker": "--group"} {
		candidates := table.Candidates(t.Columns, name)
		for _, other := range candidates[min(1, len(candidates)):] {
			if !groupAlike(c.Clips, name, strings.ToLower(t.Columns[other])) {
				c.doubt(name, fmt.Errorf("%s: the columns %s and %s could each be the %s (choose one with %s)",
					t.Path, t.Columns[candidates[0]], t.Columns[other], name, flag))
			}
		}
	}
}

func (c *Corpus) doubt(column string, problem error) {
	if c.doubts == nil {
		c.doubts = map[string]error{}
	}
	c.doubts[column] = problem
}

// groupAlike reports whether two columns are the same but for their names, as a class and its number are.
func groupAlike(clips []Clip, one, other string) bool {
	count := func(key func(Clip) string) int { return len(lists.Distinct(lists.Map(clips, key))) }
	pairs := count(func(clip Clip) string { return clip.Columns[one] + "\n" + clip.Columns[other] })
	return pairs == count(func(clip Clip) string { return clip.Columns[one] }) &&
		pairs == count(func(clip Clip) string { return clip.Columns[other] })
}

// nameColumns fills in the corpus's columns, and returns the position of each name and synonym.
func (c *Corpus) nameColumns(t *table.Table, segments table.SegmentColumns) map[string]int {
	standard := map[int]string{t.File: "file"}
	standard[segments.Start], standard[segments.End], standard[segments.Channel] = "start", "end", "channel"
	for _, name := range table.Standard {
		switch i := t.Column(name); {
		case i < 0 || i == t.File || name == "file" || name == "channel":
		case name != "partition" || holdsPartitions(t, i):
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
			if slices.Contains([]string{"label", "speaker", "partition"}, usual) && !table.SameName(name, usual) {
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
	for row := range t.ValidRows() {
		if partitionOf(row.Cell(column)) != "" {
			return true
		}
	}
	return table.SameName(t.Columns[column], "partition")
}

// WriteManifest writes the corpus as CSV. Its paths are absolute, so it works wherever it is saved.
func (c *Corpus) WriteManifest(w io.Writer) error {
	header := lists.AppendNew([]string{"file"}, c.Columns...)
	if slices.ContainsFunc(c.Clips, func(clip Clip) bool { return clip.Start > 0 || clip.End > 0 }) {
		header = lists.AppendNew(header, "start", "end")
	}
	channels := HasChannels(c.Clips)
	if channels {
		header = lists.AppendNew(header, "channel")
	}
	rows := make([][]string, len(c.Clips))
	for i, clip := range c.Clips {
		path, err := filepath.Abs(clip.Path)
		if err != nil {
			return err
		}
		own := map[string]string{
			"file": path, "start": table.FormatSeconds(clip.Start), "end": table.FormatEnd(clip.End), c.target: clip.Label,
		}
		if channels {
			own["channel"] = clip.Channel.Cell()
		}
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
