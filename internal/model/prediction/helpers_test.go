package prediction

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func written(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, write(&text))
	return text.String()
}

// rowsOf makes a clip of each "speaker label predicted".
func rowsOf(classes []string, lines ...string) Table {
	p := Table{Classes: classes}
	for i, line := range lines {
		cells := strings.Fields(line)
		p.Rows = append(p.Rows, Row{File: fmt.Sprintf("%d.wav", i), Speaker: cells[0], Fold: cells[0], Label: cells[1], Predicted: cells[2]})
	}
	return p
}
