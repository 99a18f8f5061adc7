package results

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// ScaleSources are what a scale of the classes can be derived from.
var ScaleSources = []string{"confusions", "centres"}

// ClassScale is Sammon's map of a run's classes, on a line and in the plane.
type ClassScale struct {
	From    string
	Classes []string
	Line    stats.Map
	// Plane has no points if there are only two classes.
	Plane stats.Map
	mark  string
}

// Scale maps the classes by their "confusions" or by the distances between their "centres".
func Scale(run *Run, from string) (*ClassScale, error) {
	classes, distances, err := run.dissimilarities(from)
	if err != nil {
		return nil, err
	}
	scale := &ClassScale{From: from, Classes: classes, mark: run.Mark()}
	scale.Line, err = stats.Sammon(distances, 1)
	if err == nil && len(classes) > 2 {
		scale.Plane, err = stats.Sammon(distances, 2)
	}
	if err != nil {
		return nil, fmt.Errorf("no scale from %s: %w", from, err)
	}
	return scale, nil
}

func (r *Run) dissimilarities(from string) (classes []string, distances [][]float64, err error) {
	score := r.Headline.Main()
	switch {
	case !slices.Contains(ScaleSources, from):
		return nil, nil, fmt.Errorf("a scale comes from %s, not from %q", strings.Join(ScaleSources, " or "), from)
	case score == nil || score.Metric != UAR:
		return nil, nil, errors.New("a scale needs a run that classified labelled clips, by one target")
	case from == "centres" && (len(r.Centres) == 0 || len(r.Centres) != len(score.Classes)-len(score.Unknown)):
		return nil, nil, errors.New("this run holds no class centres (use --from confusions)")
	case from == "centres":
		return score.Classes[:len(r.Centres)], r.Centres, nil
	}
	// A class that was never scored, or could not be predicted, has no confusions to place it by.
	var kept []int
	for class, row := range score.Confusion {
		if lists.Sum(row) > 0 && !slices.Contains(score.Unknown, score.Classes[class]) {
			kept = append(kept, class)
		}
	}
	for _, row := range lists.Pick(stats.Dissimilarities(score.Confusion), kept) {
		distances = append(distances, lists.Pick(row, kept))
	}
	return lists.Pick(score.Classes, kept), distances, nil
}

// Table lists the classes in their order on the line.
func (s *ClassScale) Table() Table {
	positions, order := make([]float64, len(s.Classes)), make([]int, len(s.Classes))
	for class, point := range s.Line.Points {
		positions[class] = point[0]
	}
	floats.ArgsortStable(positions, order)
	t := Table{Header: []string{"Class", "Position", "Plane x", "Plane y"}, TextColumns: 1}
	for i, class := range order {
		row := []string{s.Classes[class], fixed(positions[i], 4), "", ""}
		if s.Plane.Points != nil {
			row[2], row[3] = fixed(s.Plane.Points[class][0], 4), fixed(s.Plane.Points[class][1], 4)
		}
		t.Rows = append(t.Rows, row)
	}
	return t.withoutEmptyColumns()
}

// Pairs returns CLASS=POSITION for each class, as --map takes them.
func (s *ClassScale) Pairs() (pairs []string) {
	for _, row := range s.Table().Rows {
		pairs = append(pairs, row[0]+"="+row[1])
	}
	return pairs
}

// WriteCSV writes the columns label and position, as --map takes them.
func (s *ClassScale) WriteCSV(w io.Writer) error {
	rows := s.Table().Rows
	for i, row := range rows {
		rows[i] = []string{table.SpreadsheetSafe(row[0]), row[1]}
	}
	return table.Write(w, []string{"label", "position"}, rows)
}

// ReadScale reads what WriteCSV wrote, and returns its Pairs.
func ReadScale(path string) (pairs []string, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t, err := table.ParsePairs(path, data)
	if err != nil {
		return nil, fmt.Errorf("%w (it needs the columns label and position)", err)
	}
	for row, err := range t.Rows() {
		if err != nil {
			return nil, err
		}
		label := row.Cells[0]
		if bare := strings.TrimPrefix(label, "'"); table.SpreadsheetSafe(bare) == label {
			label = bare
		}
		pairs = append(pairs, label+"="+row.Cells[1])
	}
	if len(pairs) < 2 || !strings.HasPrefix(strings.ToLower(pairs[0]), "label=") {
		return nil, fmt.Errorf("%s needs a first row label,position and a row for each class", path)
	}
	return pairs[1:], nil
}

// Fit says how well the maps keep the dissimilarities.
func (s *ClassScale) Fit() string {
	fit := fmt.Sprintf("On the line, stress is %.4f and R² %.3f", s.Line.Stress, s.Line.R2)
	if s.Plane.Points != nil {
		fit += fmt.Sprintf("; in the plane, %.4f and %.3f", s.Plane.Stress, s.Plane.R2)
	}
	return fit + "."
}

// Print writes the scale for a terminal, with the flags that regress on it.
func (s *ClassScale) Print(w io.Writer) {
	printLines(w, "Sammon's map of the classes, from their "+s.From+". "+s.Fit())
	s.Table().Marked(s.mark).print(w)
	var flags []string
	for _, pair := range s.Pairs() {
		flags = append(flags, "--map '"+strings.ReplaceAll(pair, "'", `'\''`)+"'")
	}
	printLines(w, "", "To regress on the positions, evaluate with:", "  --classifier svr "+strings.Join(flags, " "))
	printNotes(w, []string{"Such a regression is optimistic, because the scale comes from the speakers that it is scored on."})
}
