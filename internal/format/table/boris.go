package table

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"soundbite/internal/plumbing/filename"
)

// The names that BORIS has given these columns in its versions.
var (
	borisFiles = []string{"Media file name", "Media file path", "Media file"}
	borisKinds = []string{"Behavior type", "Status"}
)

const borisOffset = "Time offset (s)"

// readBORIS rewrites aggregated events, which have a row for each event, or tabular ones, which have a row
// for each START and each STOP.
func (t *Table) readBORIS(text string) error {
	find := func(names ...string) int { return findAny(t.Columns, names...) }
	file, subject, offset := find(borisFiles...), find("Subject"), find(borisOffset)
	rows, err := t.allRows()
	if err != nil {
		return err
	}
	if err := t.checkOneFileEach(rows, file); err != nil {
		return err
	}
	commonOffset, err := t.readPreamble(text)
	if err != nil {
		return err
	}
	var stretches []stretch
	if find("Start (s)") >= 0 && find("Stop (s)") >= 0 {
		stretches, err = t.aggregatedEvents(rows)
	} else {
		stretches, err = t.tabularEvents(rows)
	}
	if err != nil {
		return err
	}
	for i := range stretches {
		s := &stretches[i]
		s.file = s.Cell(file)
		if s.Cell(subject) == "No focal subject" {
			s.Cells[subject] = ""
		}
		added := commonOffset // BORIS adds it to the player's time.
		if s.Cell(offset) != "" {
			if added, err = t.Number(s.Row, offset); err != nil {
				return err
			}
		}
		s.start, s.end = s.start-added, s.end-added
	}
	t.rewrite(stretches, file, find("Time"), find(borisKinds...))
	t.takeAsLabel("Behavior")
	return nil
}

// readPreamble returns the offset that BORIS 7 writes above its tabular events, where it also lists each player's files.
func (t *Table) readPreamble(text string) (offset float64, err error) {
	playlist := 0
	for above := (scanner{text, 1, t.body.separator}); above.line < t.body.line; {
		row := Row{Line: above.line}
		if row.Cells, err = above.next(nil); err != nil {
			return 0, fmt.Errorf("%s: %w", t.Origin(row), err)
		}
		switch {
		case len(row.Cells) < 2:
		case SameName(row.Cells[0], "Player #1"):
			playlist++
			if playlist > 1 {
				return 0, t.severalFiles(row)
			}
		case SameName(row.Cells[0], borisOffset):
			number, ok := parseNumber(row.Cells[1])
			if !ok {
				return 0, fmt.Errorf("%s: the time offset %q is not a number", t.Origin(row), row.Cells[1])
			}
			offset = number
		}
	}
	return offset, nil
}

func (t *Table) severalFiles(row Row) error {
	return fmt.Errorf("%s: the observation has several media files, and its times run on through them "+
		"(code each file as an observation of its own)", t.Origin(row))
}

// checkOneFileEach refuses an observation whose player had a list of files, through which its times run on.
func (t *Table) checkOneFileEach(rows []Row, file int) error {
	observation, source := findAny(t.Columns, "Observation id"), findAny(t.Columns, "Source")
	files := map[string]string{}
	for _, row := range rows {
		first, seen := files[row.Cell(observation)]
		files[row.Cell(observation)] = row.Cell(file)
		changes := seen && observation >= 0 && first != row.Cell(file)
		if changes || listsFiles(row.Cell(file)) || listsFiles(row.Cell(source)) {
			return t.severalFiles(row)
		}
	}
	return nil
}

func listsFiles(cell string) bool {
	first, _, several := strings.Cut(cell, ";")
	return several && filename.IsAudio(first)
}

func (t *Table) aggregatedEvents(rows []Row) (stretches []stretch, err error) {
	start, stop, kind := findAny(t.Columns, "Start (s)"), findAny(t.Columns, "Stop (s)"), findAny(t.Columns, borisKinds...)
	for _, row := range rows {
		end := stop
		if strings.EqualFold(row.Cell(kind), "POINT") {
			end = start
		}
		s, err := t.span(row, start, end)
		if err != nil {
			return nil, err
		}
		stretches = append(stretches, s)
	}
	return stretches, nil
}

func (t *Table) tabularEvents(rows []Row) (stretches []stretch, err error) {
	find := func(names ...string) int { return findAny(t.Columns, names...) }
	time, kind := find("Time"), find(borisKinds...)
	identity := []int{find("Observation id"), find(borisFiles...), find("Subject"), find("Behavior")}
	for i, name := range t.Columns {
		if strings.HasPrefix(Squash(name), "modifier") {
			identity = append(identity, i)
		}
	}
	open := map[string]int{} // positions in stretches
	for _, row := range rows {
		s, err := t.span(row, time, time)
		if err != nil {
			return nil, err
		}
		key := ""
		for _, column := range identity {
			key += row.Cell(column) + "\n"
		}
		started, isOpen := open[key]
		switch status := strings.ToUpper(row.Cell(kind)); {
		case status == "POINT":
			stretches = append(stretches, s)
		case status == "START" && !isOpen:
			open[key], stretches = len(stretches), append(stretches, s)
		case status == "STOP" && isOpen:
			stretches[started].end = s.end
			delete(open, key)
		default:
			return nil, t.cellError(row, kind, "is out of place (in BORIS, fix the unpaired events)")
		}
	}
	if len(open) > 0 {
		first := stretches[slices.Min(slices.Collect(maps.Values(open)))]
		return nil, t.cellError(first.Row, kind, "has no STOP (in BORIS, fix the unpaired events)")
	}
	return stretches, nil
}
