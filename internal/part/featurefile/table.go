package featurefile

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/audio"
	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/filename"
	"soundbite/matrix"
)

// Table holds features that were computed elsewhere. It is safe for concurrent use.
type Table struct {
	// Columns names the features. Ignored names the columns that are neither features nor used to
	// find a clip's rows, such as labels, identifiers and text.
	Columns, Ignored []string
	// Files lists what was read: the table and, for an npy file, its index.
	Files []string

	path     string
	keys     keyColumns
	records  map[string][]record // by the file's clean name, in order of time
	names    *filename.Index
	features map[string]string // Columns, by their squashed names
}

// keyColumns holds positions, or -1. The order column tells a segment's chunks or frames apart.
type keyColumns struct {
	file, order int
	segment     table.SegmentColumns
}

func (k keyColumns) positions() []int {
	return slices.DeleteFunc(append(k.segment.Positions(), k.file, k.order), func(i int) bool { return i < 0 })
}

// A record is one line of a table.
type record struct {
	line              int
	start, end, order float64
	channel           audio.Channel
	load              func() (matrix.Dense, error)
}

func compareRecords(a, b record) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end), cmp.Compare(a.order, b.order))
}

// Open reads a table in one of the [Formats], by its extension; any other is taken for CSV. Labels,
// speakers and identifiers are known by their usual names. Give the corpus's columns as notFeatures,
// since any of them may be the target.
func Open(path string, notFeatures ...string) (*Table, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return readNpy(path)
	case ".arff":
		return readARFF(path, notFeatures)
	case ".parquet", ".pq":
		return readParquet(path, notFeatures)
	}
	return readCSV(path, notFeatures)
}

func newTable(source *table.Table) (*Table, error) {
	segment, err := source.Segments()
	keys := keyColumns{source.File, -1, segment}
	for _, name := range []string{"chunk", "frameTime", "frameIndex", "frame"} {
		if keys.order < 0 {
			keys.order = source.Column(name)
		}
	}
	return &Table{Files: []string{source.Path}, path: source.Path, keys: keys, records: map[string][]record{}}, err
}

func (t *Table) add(source *table.Table, row table.Row, load func() (matrix.Dense, error)) error {
	name := row.Cell(t.keys.file)
	if name == "" {
		return fmt.Errorf("%s: the row names no file (fill it in, or delete the row)", source.Origin(row))
	}
	segment, err := audio.ReadSegment(t.keys.segment, row)
	if err != nil {
		return err
	}
	r := record{line: row.Line, start: segment.Start, end: segment.End, channel: segment.Channel, load: load}
	if r.order, err = source.Seconds(row, t.keys.order); err != nil {
		return err
	}
	name = filename.Clean(strings.Clone(name)) // A cell would keep the whole file's text in memory.
	t.records[name] = append(t.records[name], r)
	return nil
}

func (t *Table) finish() error {
	if len(t.records) == 0 {
		return fmt.Errorf("%s has no rows", t.path)
	}
	if len(t.Columns) == 0 {
		return fmt.Errorf("%s has no column of numbers that is a feature (labels, speakers, identifiers and the manifest's columns are not)", t.path)
	}
	for _, records := range t.records {
		slices.SortStableFunc(records, compareRecords)
	}
	t.names = filename.NewIndex(slices.Sorted(maps.Keys(t.records)))
	t.features = map[string]string{}
	for _, name := range t.Columns {
		t.features[table.Squash(name)] = name
	}
	return nil
}
