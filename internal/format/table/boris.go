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

// readBORIS rewrites aggregated events, which have a row for each event, or tabular ones, which have a row
// for each START and each STOP.
func (t *Table) readBORIS() error {
	find := func(names ...string) int { return findAny(t.Columns, names...) }
	file, subject, offset := find(borisFiles...), find("Subject"), find("Time offset (s)")
	rows, err := t.allRows()
	if err != nil {
		return err
	}
	if err := t.checkOneFileEach(rows, file); err != nil {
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
		if s.Cell(offset) != "" { // BORIS adds it to the player's time.
			added, err := t.Number(s.Row, offset)
			if err != nil {
				return err
			}
			s.start, s.end = s.start-added, s.end-added
		}
	}
	t.rewrite(stretches, file, find("Time"), find(borisKinds...))
	t.takeAsLabel("Behavior")
	return nil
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
			return fmt.Errorf("%s: the observation has several media files, and its times run on through them "+
				"(code each file as an observation of its own)", t.Origin(row))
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
