package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/audio"
	"soundbite/internal/format/table"
	"soundbite/internal/format/timeline"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/filename"
)

// A labelTable has columns to add to a corpus. Its clips have no Path.
type labelTable struct {
	*Corpus
	// key is the corpus's column that the rows' File stands for: file, or one that names people.
	key string
	// tool and recording are those of its table.
	tool, recording string
}

// describesFiles is false of a table of people, and of predictions.
func (l *labelTable) describesFiles() bool { return l.key == "file" && l.column("predicted") == "" }

// joinTables joins those that name files first, since they may bring the speakers.
func (c *Corpus) joinTables(patterns []string) error {
	ofPeople, err := c.joinFileTables(patterns)
	if err != nil {
		return err
	}
	return c.joinByPerson(ofPeople)
}

// joinFileTables joins timelines and the tables that name files, and returns the other tables.
func (c *Corpus) joinFileTables(patterns []string) (ofPeople []string, err error) {
	var timelines []string
	var exports []*labelTable
	for _, path := range expand(patterns) {
		if timeline.Is(path) {
			timelines = append(timelines, path)
			continue
		}
		labels, err := c.readLabels(path)
		switch {
		case err != nil:
			return nil, err
		case labels.tool != "":
			exports = append(exports, labels)
		case labels.key != "file":
			ofPeople = append(ofPeople, path)
		default:
			if err := c.joinByFile(labels); err != nil {
				return nil, err
			}
		}
	}
	if err := c.joinExports(exports); err != nil {
		return nil, err
	}
	return ofPeople, c.joinTimelines(timelines)
}

// joinExports joins tables of Raven or BORIS as one, since those write one for each recording.
func (c *Corpus) joinExports(exports []*labelTable) error {
	if len(exports) == 0 {
		return nil
	}
	all := &Corpus{Path: exports[0].Path}
	if len(exports) > 1 {
		all.Path = fmt.Sprintf("the set of %d tables", len(exports))
	}
	files := c.files()
	for _, labels := range exports {
		all.addColumns(labels.Corpus)
		for _, row := range labels.Clips {
			switch {
			case labels.recording == "":
			case len(exports) == 1 && len(files) == 1:
				row.File = files[0]
			default: // The table's folder tells apart recordings of one name.
				row.File = filepath.Join(filepath.Dir(labels.Path), row.File)
			}
			all.Clips = append(all.Clips, row)
		}
	}
	return c.joinByFile(&labelTable{Corpus: all, key: "file"})
}

// expand replaces wildcards. A name that fits no file stays, to be reported as missing.
func expand(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern)
		if pattern != "" && len(found) == 0 || disk.Exists(pattern) {
			found = []string{pattern}
		}
		paths = append(paths, found...)
	}
	return paths
}

// readLabels reads a table whose rows are files, speakers, or the values of another of the corpus's
// columns. A column called id is whichever of the first two it fits.
func (c *Corpus) readLabels(path string) (*labelTable, error) {
	own := slices.DeleteFunc(slices.Clone(c.Columns), func(name string) bool { return table.IsStandard(name) })
	t, err := table.Read(path, slices.Concat([]string{"speaker", "id"}, own)...)
	if err != nil {
		return nil, err
	}
	if t.File >= 0 {
		return readFileLabels(t)
	}
	key := t.Columns[t.Key]
	if t.Key == t.Column("speaker") {
		key = "speaker"
	}
	t.File = t.Key
	if table.SameName(key, "id") && c.column(key) == "" {
		if labels, err := readFileLabels(t); err == nil && c.isNamedIn(labels) {
			labels.Notes = append(labels.Notes, fmt.Sprintf("%s: column %s is taken as the file", path, key))
			return labels, c.checkIDsAreNoSpeakers(labels)
		}
		key = "speaker"
	}
	people, err := fromTable(t, table.NoSegments(t))
	people.synonyms = nil
	// Its key has stood in for the file, so any other note would mislead.
	people.Notes = those(people.Notes, func(note string) bool { return strings.HasSuffix(note, "the label") })
	if name := t.Columns[t.Key]; !table.SameName(name, key) {
		people.Notes = append(people.Notes, fmt.Sprintf("%s: column %s is taken as the %s", path, name, key))
	}
	return &labelTable{Corpus: people, key: key}, err
}

// checkIDsAreNoSpeakers refuses ids that fit the files, and would give a clip another row as its speaker's.
func (c *Corpus) checkIDsAreNoSpeakers(labels *labelTable) error {
	ids := groupBy(labels.Clips, func(row Clip) string { return table.Loose(row.File) })
	for _, clip := range c.Clips {
		if id := table.Loose(clip.Columns["speaker"]); ids[id] != nil && id != table.Loose(stemOf(clip.File)) {
			return fmt.Errorf("%s: the column id fits both files and speakers (call it file or speaker)", labels.Path)
		}
	}
	return nil
}

func readFileLabels(t *table.Table) (*labelTable, error) {
	nameEATColumns(t)
	if t.Columns[t.File] == "" && t.Column("label") < 0 {
		if len(t.Columns) != 2 {
			return nil, fmt.Errorf("%s has no header (add a first row such as file,speaker,label)", t.Path)
		}
		t.Columns[1] = "label"
	}
	t.LastOptional = t.Column("label") == len(t.Columns)-1 // A challenge withholds its test labels.
	c, err := readSegments(t)
	return &labelTable{Corpus: c, key: "file", tool: t.Tool, recording: t.Recording}, err
}

// joinByFile gives each clip the cells of its row in labels, or makes it a clip for each of its segments.
func (c *Corpus) joinByFile(labels *labelTable) error {
	rows := groupBy(labels.Clips, func(row Clip) string { return filename.Clean(row.File) })
	names, problems := filename.Pair(c.files(), slices.Sorted(maps.Keys(rows)))
	if len(problems) > 0 {
		return fmt.Errorf("%s: %w", labels.Path, joinSome(problems))
	}
	var joined []Clip
	var unlisted []string
	unused := maps.Clone(rows)
	for _, clip := range c.Clips {
		name := names[clip.File]
		segments, conflicts := clip.withRows(rows[name])
		if len(segments) == 0 {
			segments, unlisted = []Clip{clip}, append(unlisted, clip.File)
		}
		joined, problems = append(joined, segments...), append(problems, conflicts...)
		delete(unused, name)
	}
	if len(unlisted) == len(c.Clips) {
		return fmt.Errorf("%s names none of the audio files, such as %s", labels.Path, unlisted[0])
	}
	c.Clips = joined
	c.addColumns(labels.Corpus)
	c.note(unlisted, "audio files that "+labels.Path+" does not list")
	c.note(slices.Sorted(maps.Keys(unused)), "files in "+labels.Path+" that were not found are left out")
	return joinSome(problems)
}

// withRows merges the rows that give the same segment of a file. A clip that is a segment already
// takes only the rows for that segment, or for the whole file.
func (c Clip) withRows(rows []Clip) (segments []Clip, conflicts []error) {
	whole := audio.Segment{Path: c.Path}
	type place struct {
		audio.Segment
		tier string
	}
	positions := map[place]int{}
	for _, row := range rows {
		if row.Path = c.Path; row.Segment == whole {
			row.Segment = c.Segment
		} else if c.Segment != whole && row.Segment != c.Segment {
			continue
		}
		at := place{row.Segment, row.Columns["tier"]}
		if _, seen := positions[at]; !seen {
			segment := c
			segment.Segment, segment.Origin, segment.Columns = row.Segment, row.Origin, maps.Clone(c.Columns)
			positions[at], segments = len(segments), append(segments, segment)
		}
		conflicts = append(conflicts, segments[positions[at]].take(row)...)
	}
	return segments, conflicts
}

// take fills a clip's empty cells from a row, and names the others that the row contradicts.
func (c Clip) take(row Clip) (conflicts []error) {
	conflicts = c.conflictsWith(row)
	for name, cell := range row.Columns {
		c.Columns[name] = cmp.Or(table.Given(c.Columns[name]), table.Given(cell))
	}
	return conflicts
}

func (c Clip) conflictsWith(row Clip) (conflicts []error) {
	for _, name := range slices.Sorted(maps.Keys(row.Columns)) {
		old, cell := table.Given(c.Columns[name]), table.Given(row.Columns[name])
		if old != "" && cell != "" && cell != old && table.Loose(cell) != table.Loose(old) && cell != row.Columns["file"] {
			conflicts = append(conflicts, fmt.Errorf("%s: %s has %s %q here, but %q in its path or another row "+
				"(correct one)",
				row.Origin, c.File, name, cell, old))
		}
	}
	return conflicts
}
