package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
)

func save(t testing.TB, path, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func printed(result any) string {
	var text strings.Builder
	switch result := result.(type) {
	case *record.Run:
		PrintRun(&text, result)
	case *score.Score:
		printScore(result, &text)
	case *score.Comparison:
		PrintComparison(&text, result)
	case *score.FileScore:
		PrintFileScore(&text, result)
	case *score.ClassScale:
		PrintScale(&text, result)
	case *audit.FeatureTests:
		PrintFeatureTests(&text, result)
	}
	return text.String()
}

func written(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, write(&text))
	return text.String()
}

// rowsOf makes a clip of each "speaker label predicted".
func rowsOf(classes []string, lines ...string) prediction.Table {
	p := prediction.Table{Classes: classes}
	for i, line := range lines {
		cells := strings.Fields(line)
		p.Rows = append(p.Rows, prediction.Row{File: fmt.Sprintf("%d.wav", i), Speaker: cells[0], Fold: cells[0], Label: cells[1], Predicted: cells[2]})
	}
	return p
}

// withErrors gives each speaker ten clips of two classes, and gets as many wrong as its number says.
func withErrors(errors ...int) prediction.Table {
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
	return rowsOf(classes, lines...)
}

// saveRun writes a run's folder.
func saveRun(t *testing.T, name, adapted string, p prediction.Table) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	save(t, filepath.Join(dir, record.PredictionsFile), written(t, p.WriteCSV))
	run := record.Run{Adapted: adapted}
	run.Headline.Score, run.Headline.Test = score.Of(p, nil)
	require.NoError(t, run.Write(dir))
	return dir
}
