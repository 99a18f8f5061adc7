package soundbite_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// floors lists the folders of docs/architecture.md, from the lowest up.
var floors = [][]string{
	{"internal/plumbing", "internal/format", "expr"},
	{"internal/ground", "audio", "corpus", "stats", "nn", "torch", "matrix"},
	{"internal/part", "extract", "classify", "encoder", "cbp", "acoustic", "asr"},
	{"internal/model"},
	{"internal/judge"},
	{"internal/use"},
	{".", "cmd", "examples", "internal/cmd", "internal/testenv"},
}

func floorOf(folder string) int {
	return slices.IndexFunc(floors, func(roots []string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(folder+"/", root+"/") })
	})
}

func TestImportsGoOnlyDown(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		name := filepath.Base(path)
		// Packages such as classifytest serve only tests.
		if err == nil && entry.IsDir() && path != "." && (name[0] == '.' || name == "build" || strings.HasSuffix(name, "test")) {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		require.NoError(t, err)
		own := floorOf(filepath.Dir(path))
		assert.NotEqual(t, -1, own, "%s is on no floor", path)
		for _, imported := range file.Imports {
			if folder, ours := strings.CutPrefix(strings.Trim(imported.Path.Value, `"`), "soundbite/"); ours {
				assert.LessOrEqual(t, floorOf(folder), own, "%s imports %s", path, folder)
				checked++
			}
		}
		return nil
	})
	require.NoError(t, err)
	assert.Greater(t, checked, 500)
}
