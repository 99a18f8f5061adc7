package outdir

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type files map[string]string

func (f files) put(t *testing.T, dir string) {
	for name, content := range f {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

// visible returns what a folder holds outside the hidden one.
func visible(t *testing.T, dir string) files {
	found := files{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == workName {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(data)
		return err
	}))
	return found
}

func publish(t *testing.T, path, run string, overwrite bool, results files) error {
	dir, err := Open(path, run, overwrite, "last")
	if err != nil {
		return err
	}
	defer dir.Close()
	results.put(t, dir.Stage())
	return dir.Publish("last")
}

var (
	runA = files{"last": "a", "systems/a/rows": "a"}
	runB = files{"last": "b", "b": "b"}
)

func TestRunsAreNeverMixed(t *testing.T) {
	out := t.TempDir()
	files{"notes": "mine"}.put(t, out)
	require.NoError(t, publish(t, out, "a", false, runA))
	require.NoError(t, publish(t, out, "a", false, runA))
	assert.ErrorContains(t, publish(t, out, "b", false, runB), "holds the results of a run with other settings")
	assert.Equal(t, files{"notes": "mine", "last": "a", "systems/a/rows": "a"}, visible(t, out))

	require.NoError(t, publish(t, out, "b", true, runB))
	assert.Equal(t, files{"notes": "mine", "last": "b", "b": "b"}, visible(t, out))
	assert.NoDirExists(t, filepath.Join(out, "systems"))
}

func TestOthersFilesAreNeverReplaced(t *testing.T) {
	for _, name := range []string{"last", "systems/a/rows", "systems"} {
		out, mine := t.TempDir(), files{name: "mine"}
		mine.put(t, out)
		assert.ErrorContains(t, publish(t, out, "a", true, runA), "is in the way")
		assert.Equal(t, mine, visible(t, out))
		assert.NoDirExists(t, Work(out))
	}
}

func TestAnEditedResultNeedsOverwrite(t *testing.T) {
	out := t.TempDir()
	require.NoError(t, publish(t, out, "a", false, runA))
	files{"last": "z"}.put(t, out)
	assert.ErrorContains(t, publish(t, out, "a", false, runA), "has changed since soundbite wrote it")
	require.NoError(t, publish(t, out, "a", true, runA))
	assert.Equal(t, runA, visible(t, out))
}

func TestARunKilledWhilePublishingIsFinishedByTheNext(t *testing.T) {
	out := t.TempDir()
	require.NoError(t, publish(t, out, "a", false, runA))
	require.NoError(t, os.Remove(filepath.Join(out, "last")))
	files{"stage/last": "a", "stage/stray": "x"}.put(t, Work(out))
	require.NoError(t, publish(t, out, "a", false, runA))
	assert.Equal(t, runA, visible(t, out))
}

func TestALedgerThatIsWrongRemovesNothing(t *testing.T) {
	root := t.TempDir()
	out := filepath.Join(root, "out")
	files{"beside": "mine", "out/.soundbite/files.json": `{"files":{"../beside":""}}`}.put(t, root)
	require.NoError(t, publish(t, out, "a", true, runA))
	assert.FileExists(t, filepath.Join(root, "beside"))

	files{ledgerName: "{"}.put(t, Work(out))
	assert.ErrorContains(t, publish(t, out, "a", true, runA), "is in the way")
}

func TestOneRunAtATime(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	dir, err := Open(out, "a", false)
	require.NoError(t, err)
	assert.ErrorContains(t, publish(t, out, "a", false, runA), "another soundbite is writing")
	dir.Close()
	assert.NoDirExists(t, out, "a run that kept nothing leaves no trace")
	assert.ErrorContains(t, publish(t, "", "a", false, runA), "must name a folder")
}

func TestASingleFile(t *testing.T) {
	dir := t.TempDir()
	write := func(name string, overwrite bool, failure error) error {
		return File{filepath.Join(dir, name), regexp.MustCompile("^ours"), overwrite}.Write(func(w io.Writer) error {
			_, err := io.WriteString(w, "ours, new")
			return errors.Join(err, failure)
		})
	}
	before := files{"earlier": "ours, old", "foreign": "mine"}
	before.put(t, dir)
	assert.ErrorContains(t, write("foreign", false, nil), "this command did not write it")
	assert.ErrorContains(t, write(".", true, nil), "must name a regular file")
	assert.ErrorIs(t, write("earlier", false, io.ErrShortWrite), io.ErrShortWrite)
	assert.Equal(t, before, visible(t, dir))

	require.NoError(t, errors.Join(write("earlier", false, nil), write("foreign", true, nil), write("deep/new", false, nil)))
	assert.Equal(t, files{"earlier": "ours, new", "foreign": "ours, new", "deep/new": "ours, new"}, visible(t, dir))
}

func TestRunsWithoutLocksAreNotMixed(t *testing.T) {
	path := t.TempDir()
	files{workName + "/lock/in the way": ""}.put(t, path) // a folder cannot be locked for writing
	slow, err := Open(path, "slow", false, "last")
	require.NoError(t, err)
	defer slow.Close()
	files{"early": "slow", "last": "slow"}.put(t, slow.Stage())

	require.NoError(t, publish(t, path, "fast", false, files{"last": "fast"}))
	assert.ErrorContains(t, slow.Publish("last"), "other settings")
	assert.Equal(t, files{"last": "fast"}, visible(t, path))

	require.NoError(t, os.Mkdir(Work(path, "publishing"), 0o700))
	assert.ErrorContains(t, publish(t, path, "fast", false, files{"last": "again"}), "another soundbite is writing")
}
