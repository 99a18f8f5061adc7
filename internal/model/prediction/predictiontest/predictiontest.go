// Package predictiontest makes small tables of predictions for tests.
package predictiontest

import (
	"fmt"
	"strings"

	"soundbite/internal/model/prediction"
)

// Rows makes a clip of each "speaker label predicted".
func Rows(classes []string, lines ...string) prediction.Table {
	p := prediction.Table{Classes: classes}
	for i, line := range lines {
		cells := strings.Fields(line)
		p.Rows = append(p.Rows, prediction.Row{
			File: fmt.Sprintf("%d.wav", i), Speaker: cells[0], Fold: cells[0], Label: cells[1], Predicted: cells[2],
		})
	}
	return p
}

// WithErrors gives each speaker ten clips of two classes, and gets as many wrong as its number says.
func WithErrors(errors ...int) prediction.Table {
	classes := []string{"a", "b"}
	var lines []string
	for speaker, wrong := range errors {
		for clip := range 10 {
			predicted := clip % 2
			if clip < wrong {
				predicted = 1 - predicted
			}
			lines = append(lines, fmt.Sprintf("s%d %s %s", speaker, classes[clip%2], classes[predicted]))
		}
	}
	return Rows(classes, lines...)
}
