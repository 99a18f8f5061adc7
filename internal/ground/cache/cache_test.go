package cache

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"soundbite/internal/testenv"
	"soundbite/matrix"
)

var sample = matrix.Dense{Rows: 3, Cols: 2, Data: []float32{1, 2, 3, 4, 5, 6}}

const sampleBytes = 6*4 + trailerSize

func (c Cache) put(group string) error {
	entry, err := c.Create(group, "key")
	for row := 0; row < sample.Rows && err == nil; row++ {
		err = entry.Append(sample.Slice(row, row+1))
	}
	if err != nil {
		return err
	}
	return entry.Commit()
}

func TestAnEntryAppearsOnlyWhenCommitted(t *testing.T) {
	c := Cache{filepath.Join(t.TempDir(), "new")}
	entry, err := c.Create("group", "key")
	require.NoError(t, err)
	require.NoError(t, entry.Append(sample))
	_, err = c.Read("group", "key")
	assert.ErrorIs(t, err, os.ErrNotExist)
	entry.Discard()

	require.NoError(t, c.put("group"))
	got, err := c.Read("group", "key")
	require.NoError(t, err)
	assert.Equal(t, sample, got)
	usage, err := c.Size()
	require.NoError(t, err)
	assert.Equal(t, "40 B in 1 entries", usage.String())
}

func TestDamageIsSeen(t *testing.T) {
	c := Cache{t.TempDir()}
	require.NoError(t, c.put("group"))
	path := c.path("group", "key")
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	check := func(data []byte) {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		large, intact := c.Check("group", "key", 4)
		assert.Equal(t, slices.Equal(data, whole), intact)
		assert.Zero(t, large.Rows)
		if _, err := c.Read("group", "key"); !slices.Equal(data, whole) {
			assert.ErrorContains(t, err, "is damaged")
		}
	}
	check(nil)
	check(make([]byte, len(whole)))
	testenv.Mutate(t, whole, 300, check)
}

func TestReadersSeeWholeEntriesAmongWriters(t *testing.T) {
	c := Cache{t.TempDir()}
	var group errgroup.Group
	for range 100 {
		group.Go(func() error {
			if err := c.put("group"); err != nil {
				return err
			}
			_, err := c.Read("group", "key")
			return err
		})
	}
	assert.NoError(t, group.Wait())
}

func TestPrune(t *testing.T) {
	c := Cache{t.TempDir()}
	age := func(path string, by time.Duration) {
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
	}
	for _, group := range []string{"old", "touched", "new"} {
		require.NoError(t, c.put(group))
	}
	age(c.path("old", ""), 48*time.Hour)
	age(c.path("touched", ""), 48*time.Hour)
	c.Touch("touched")
	abandoned, err := c.Create("new", "abandoned")
	require.NoError(t, err)
	defer abandoned.Discard()
	age(abandoned.file.Name(), 2*abandonedAfter)
	begun, err := c.Create("new", "begun")
	require.NoError(t, err)
	model := filepath.Join(c.Dir, "model.bin")
	require.NoError(t, os.WriteFile(model, nil, 0o600))

	removed, err := c.Prune(24 * time.Hour)
	require.NoError(t, err)
	assert.Equal(t, Usage{2, sampleBytes}, removed)
	assert.NoDirExists(t, c.path("old", ""))
	assert.NoError(t, begun.Commit())

	removed, err = c.Prune(0)
	require.NoError(t, err)
	assert.Equal(t, 3, removed.Entries)
	assert.FileExists(t, model)
}

func TestACacheThatCannotBeWrittenNamesTheFix(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	t.Setenv("SOUNDBITE_CACHE", file)
	c, err := Default()
	require.NoError(t, err)
	assert.ErrorContains(t, c.put("group"), "set SOUNDBITE_CACHE")
}
