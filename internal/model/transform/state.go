package transform

import (
	"fmt"
	"math"

	"soundbite/matrix"
)

// State is what a transform has learnt. Model files store it as it is.
type State map[string]matrix.Dense

// anySize stands for a dimension that the state itself decides.
const anySize = -1

// A stateReader takes matrices from an untrusted state, and remembers the first fault.
type stateReader struct {
	state State
	err   error
}

// matrix returns an entry that has the given shape, and only finite values.
func (r *stateReader) matrix(name string, rows, cols int) matrix.Dense {
	m := r.state[name]
	fits := (rows == anySize || rows == m.Rows) && (cols == anySize || cols == m.Cols)
	r.require(name, m.Whole() && fits && m.Finite())
	return m
}

// positive is matrix for values that are above 0.
func (r *stateReader) positive(name string, rows, cols int) matrix.Dense {
	m := r.matrix(name, rows, cols)
	for _, value := range m.Data {
		r.require(name, value > 0)
	}
	return m
}

// indices returns one row of whole numbers from 0 to below limit.
func (r *stateReader) indices(name string, count, limit int) []int {
	values := r.matrix(name, 1, count).Data
	indices := make([]int, len(values))
	for i, value := range values {
		r.require(name, value >= 0 && float64(value) < float64(limit) && math.Trunc(float64(value)) == float64(value))
		indices[i] = int(value)
	}
	return indices
}

func (r *stateReader) require(name string, sound bool) {
	if !sound && r.err == nil {
		r.err = fmt.Errorf("the fitted transform's %q is missing or damaged (train the model again)", name)
	}
}

// indexRow stores whole numbers, which float32 holds exactly up to 2²⁴.
func indexRow(indices ...int) matrix.Dense {
	row := matrix.New(1, len(indices))
	for i, index := range indices {
		row.Data[i] = float32(index)
	}
	return row
}
