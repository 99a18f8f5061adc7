package report

import (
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
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report/layout"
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
		PrintFileScore(&text, &score.FileScore{Score: result})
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

// cellsOf returns a table's rows as they are written.
func cellsOf(t layout.Table) [][]string {
	return lists.Map(t.Rows, func(row []layout.Cell) []string { return lists.Map(row, layout.Cell.String) })
}
