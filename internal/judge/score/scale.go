package score

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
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
	// Advantages are those of the run.
	Advantages Advantages
}

// Scale maps the classes by their "confusions" or by the distances between their "centres".
func Scale(score *Score, centres [][]float64, from string) (*ClassScale, error) {
	classes, distances, err := dissimilarities(score, centres, from)
	if err != nil {
		return nil, err
	}
	scale := &ClassScale{From: from, Classes: classes}
	scale.Line, err = stats.Sammon(distances, 1)
	if err == nil && len(classes) > 2 {
		scale.Plane, err = stats.Sammon(distances, 2)
	}
	if err != nil {
		return nil, fmt.Errorf("no scale from %s: %w", from, err)
	}
	return scale, nil
}

func dissimilarities(score *Score, centres [][]float64, from string) (classes []string, distances [][]float64, err error) {
	switch {
	case !slices.Contains(ScaleSources, from):
		return nil, nil, fmt.Errorf("a scale comes from %s, not from %q", strings.Join(ScaleSources, " or "), from)
	case score == nil || score.Metric != UAR:
		return nil, nil, errors.New("a scale needs a run that classified labelled clips, by one target")
	case from == "centres" && (len(centres) == 0 || len(centres) != len(score.Classes)-len(score.Unknown)):
		return nil, nil, errors.New("this run holds no class centres (use --from confusions)")
	case from == "centres":
		return score.Classes[:len(centres)], centres, nil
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

// Order returns the classes' indices in their order on the line.
func (s *ClassScale) Order() []int {
	order := lists.UpTo(len(s.Classes))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.Line.Points[a][0], s.Line.Points[b][0]) })
	return order
}

// Position returns a class's place on the line, as --map takes it.
func (s *ClassScale) Position(class int) string { return wording.Fixed(s.Line.Points[class][0], 4) }

// WriteCSV writes the columns label and position, which [prediction.ReadScale] reads.
func (s *ClassScale) WriteCSV(w io.Writer) error {
	rows := lists.Map(s.Order(), func(class int) []string {
		return []string{table.SpreadsheetSafe(s.Classes[class]), s.Position(class)}
	})
	return table.Write(w, []string{"label", "position"}, rows)
}
