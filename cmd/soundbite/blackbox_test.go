// The tests of this package know the program only as its users do: by its command line, its service, the root
// package and the files that they write. This file holds what they share.
package main_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
)

// Encoders with a few random weights.
var (
	toyWhisper  = testenv.Repo("encoder", "whisper", "testdata", "small")
	toyWav2vec2 = testenv.Repo("encoder", "wav2vec2", "testdata", "base")
)

// shell runs the program in a folder, with a cache of its own.
type shell struct {
	t          *testing.T
	dir, cache string
}

func newShell(t *testing.T, dir string) shell {
	skipIfShort(t)
	return shell{t: t, dir: dir, cache: t.TempDir()}
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("the short tests are those that a GPU runs, and these are slow and hold a CPU's figures")
	}
}

// outcome is how a command ended.
type outcome struct {
	stdout, stderr string
	status         int
}

func (s shell) path(parts ...string) string { return filepath.Join(s.dir, filepath.Join(parts...)) }

func (s shell) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(s.t.Context(), "soundbite", args...)
	command.Dir, command.Env = s.dir, append(os.Environ(), "SOUNDBITE_CACHE="+s.cache)
	return command
}

// pipe runs the program with something on its standard input.
func (s shell) pipe(stdin []byte, args ...string) outcome {
	s.t.Helper()
	var stdout, stderr strings.Builder
	command := s.command(args...)
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(s.t, err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// try runs a command that may fail.
func (s shell) try(args ...string) outcome {
	s.t.Helper()
	return s.pipe(nil, args...)
}

// run runs a command that must succeed.
func (s shell) run(args ...string) outcome {
	s.t.Helper()
	got := s.try(args...)
	require.Zero(s.t, got.status, "soundbite %s\n%s", strings.Join(args, " "), got.stderr)
	return got
}

// row is a line of a CSV file, by the names of its columns.
type row map[string]string

func parseRows(t *testing.T, text string) []row {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	require.Greater(t, len(records), 1, "a table has a header and rows")
	var rows []row
	for _, record := range records[1:] {
		cells := row{}
		for i, name := range records[0] {
			cells[name] = record[i]
		}
		rows = append(rows, cells)
	}
	return rows
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func readRows(t *testing.T, path string) []row {
	t.Helper()
	return parseRows(t, string(readFile(t, path)))
}

// assertRows checks that got has each of want's cells, and its numbers to within a tolerance.
func assertRows(t *testing.T, want, got []row, tolerance float64) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		for column, cell := range want[i] {
			require.Contains(t, got[i], column)
			wanted, wantErr := strconv.ParseFloat(cell, 64)
			found, gotErr := strconv.ParseFloat(got[i][column], 64)
			if wantErr == nil && gotErr == nil {
				assert.InDelta(t, wanted, found, tolerance, "%s in row %d (%s)", column, i+1, want[i]["file"])
			} else {
				assert.Equal(t, cell, got[i][column], "%s in row %d (%s)", column, i+1, want[i]["file"])
			}
		}
	}
}

// runResults holds the keys of results.json that the tests read.
type runResults struct {
	Headline struct {
		Score, Test runScore
		Seeds       []json.RawMessage
		Choices     []struct{ System string }
	}
	Systems []struct{ Name string }
	Stress  []struct {
		Name  string
		Value float64
	}
	Notes []string
}

type runScore struct {
	Value float64
	Clips int
}

func readJSON[T any](t *testing.T, dir, name string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(readFile(t, filepath.Join(dir, name)), &value))
	return value
}

func readResults(t *testing.T, run string) runResults {
	t.Helper()
	return readJSON[runResults](t, run, "results.json")
}
