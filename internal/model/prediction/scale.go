package prediction

import (
	"fmt"
	"os"
	"strings"

	"soundbite/internal/format/table"
)

// ReadScale reads the columns label and position, and returns CLASS=POSITION for each row, as --map takes them.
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
