package spill

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestValuesOutliveTheirPages(t *testing.T) {
	for _, folder := range []string{t.TempDir(), "/no/such/folder"} {
		t.Setenv("TMPDIR", folder)
		values, free := Make[int64](Threshold / 8)
		for i := range values {
			values[i] += int64(i)
		}
		time.Sleep(3 * dropEvery)
		assert.True(t, slices.IsSorted(values))
		assert.EqualValues(t, len(values)-1, values[len(values)-1])
		free()
	}
}

func TestCollect(t *testing.T) {
	samples, free, err := Collect(func(emit func([]float32) error) error { return errors.Join(emit([]float32{1, 2}), emit([]float32{3})) })
	require.NoError(t, err)
	assert.Equal(t, []float32{1, 2, 3}, samples)
	free()
	_, _, err = Collect(func(func([]float32) error) error { return assert.AnError })
	assert.ErrorIs(t, err, assert.AnError)
}
