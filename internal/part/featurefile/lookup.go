package featurefile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"sort"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/matrix"
)

const (
	// sameTime is how many seconds two spellings of one time may differ.
	sameTime = 0.006
	// maxGap is how many seconds of a clip may have no frame, as at its ends.
	maxGap = 0.1
)

// Lookup returns a clip's features, found by its file's name and its segment: one row, or its chunks
// or frames in order.
func (t *Table) Lookup(clip corpus.Clip) (matrix.Dense, error) {
	for _, column := range slices.Sorted(maps.Keys(clip.Columns)) {
		if feature, found := t.features[table.Squash(column)]; found {
			return matrix.Dense{}, fmt.Errorf("%s: %s is also a column of the corpus, so it may be a label (remove or rename one of them)", t.path, feature)
		}
	}
	records, err := t.find(clip)
	if err != nil {
		return matrix.Dense{}, err
	}
	var parts []matrix.Dense
	for i, r := range records {
		rows, err := t.load(r, clip)
		switch {
		case err != nil:
			return matrix.Dense{}, err
		case i == 0 || compareRecords(records[i-1], r) != 0:
			parts = append(parts, rows)
		case !slices.Equal(rows.Data, parts[len(parts)-1].Data):
			return matrix.Dense{}, fmt.Errorf("%s:%d: %s has other features on line %d (remove one, or tell them apart by folder, start and end, or chunk)",
				t.path, r.line, clip.File, records[i-1].line)
		}
	}
	return matrix.Stack(parts...), nil
}

func (t *Table) load(r record, clip corpus.Clip) (matrix.Dense, error) {
	rows, err := r.load()
	if err != nil || rows.Finite() {
		return rows, err
	}
	at := slices.IndexFunc(rows.Data, func(value float32) bool { return !matrix.Vector([]float32{value}).Finite() })
	return matrix.Dense{}, fmt.Errorf("%s:%d: %s of %s is missing or not a finite number (correct it, or remove the column)",
		t.path, r.line, t.Columns[at%rows.Cols], clip.File)
}

func (t *Table) find(clip corpus.Clip) ([]record, error) {
	location, err := filepath.Abs(cmp.Or(clip.Path, clip.File))
	if err != nil {
		return nil, err
	}
	name, err := t.names.MatchAt(clip.File, location)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.path, err)
	}
	if name == "" {
		return nil, fmt.Errorf("%s has no row for %s; its names are like %s (add the row, or write the same names in both places)",
			t.path, clip.File, t.names.Example())
	}
	records := t.records[name]
	if otherChannel := func(r record) bool { return r.channel != clip.Channel }; slices.ContainsFunc(records, otherChannel) {
		if records = slices.DeleteFunc(slices.Clone(records), otherChannel); len(records) == 0 {
			return nil, fmt.Errorf("%s has rows for %s, but of another channel (give the table the corpus's channel column)", t.path, clip.File)
		}
	}
	if t.keys.segment.Start < 0 && t.keys.segment.End < 0 && clip.Start == 0 && reachesItsEnd(clip) {
		return records, nil
	}
	if found := inSegment(records, clip.Start, clip.End); len(found) > 0 {
		return found, nil
	}
	end := "its end"
	if clip.End > 0 {
		end = fmt.Sprintf("%g s", clip.End)
	}
	return nil, fmt.Errorf("%s has no row for %s from %g s to %s (give the table the corpus's start and end columns)", t.path, clip.File, clip.Start, end)
}

// reachesItsEnd reports whether a clip lasts as long as its file, as far as can be told: a table may come without its audio.
func reachesItsEnd(clip corpus.Clip) bool {
	const rounding = 1 // second
	if clip.End == 0 {
		return true
	}
	seconds, err := audio.Duration(context.Background(), clip.Path)
	return err != nil || seconds < clip.End+min(rounding, max(maxGap, seconds/10))
}

// inSegment returns the records that have the segment's times, else those that lie within it and
// cover it. Some programs give a whole file its length as the end, so an end of 0 fits any.
func inSegment(records []record, start, end float64) []record {
	records = records[sort.Search(len(records), func(i int) bool { return records[i].start >= start-sameTime }):]
	if same := withTimes(records, start, end); len(same) > 0 {
		return same
	}
	limit := cmp.Or(end, math.Inf(1)) + sameTime
	var within []record
	reach := start
	for _, r := range records {
		if r.start > limit {
			break
		}
		if r.end == 0 || r.end > limit {
			continue
		}
		if r.start > reach+maxGap {
			return nil
		}
		within, reach = append(within, r), max(reach, r.end)
	}
	if reach < end-maxGap {
		return nil
	}
	return within
}

// withTimes returns the leading records whose times are nearest to start and end, if any are near.
func withTimes(records []record, start, end float64) []record {
	var same []record
	nearest := sameTime
	for _, r := range records {
		if r.start > start+sameTime {
			break
		}
		distance := max(math.Abs(r.start-start), math.Abs(r.end-end))
		if distance < nearest {
			same, nearest = nil, distance
		}
		if distance == nearest {
			same = append(same, r)
		}
	}
	return same
}
