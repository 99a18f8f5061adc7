// Package matrix holds the float32 tables that pass between packages: a clip's frames, its pooled
// vectors, or a model's weights.
package matrix

import (
	"math"
	"unsafe"
)

// Dense is a row-major matrix. For a clip, a row is one frame or one chunk.
type Dense struct {
	Rows, Cols int
	Data       []float32
}

// New returns a matrix of zeros.
func New(rows, cols int) Dense {
	return Dense{Rows: rows, Cols: cols, Data: make([]float32, rows*cols)}
}

// Vector returns a matrix of one row that shares values.
func Vector(values []float32) Dense {
	return Dense{Rows: 1, Cols: len(values), Data: values}
}

// Stack copies parts of one width below each other.
func Stack(parts ...Dense) Dense {
	var all Dense
	for _, part := range parts {
		all.Rows, all.Cols = all.Rows+part.Rows, part.Cols
	}
	all.Data = make([]float32, 0, all.Rows*all.Cols)
	for _, part := range parts {
		all.Data = append(all.Data, part.Data...)
	}
	return all
}

// Row returns row i, sharing its memory.
func (m Dense) Row(i int) []float32 {
	return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols]
}

// Slice returns the rows from first up to end, sharing their memory.
func (m Dense) Slice(first, end int) Dense {
	return Dense{Rows: end - first, Cols: m.Cols, Data: m.Data[first*m.Cols : end*m.Cols]}
}

// Finite reports whether no value is NaN or infinite.
func (m Dense) Finite() bool {
	const exponent = 0xff << 23
	for _, value := range m.Data {
		if math.Float32bits(value)&exponent == exponent {
			return false
		}
	}
	return true
}

// Whole reports whether the matrix is not empty and holds as many values as its shape says. One that
// was read from a file may not be.
func (m Dense) Whole() bool {
	return m.Rows > 0 && m.Cols > 0 && len(m.Data)%m.Cols == 0 && len(m.Data)/m.Cols == m.Rows
}

// Bytes returns the values in the machine's byte order, sharing their memory.
func (m Dense) Bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(m.Data))), 4*len(m.Data))
}
