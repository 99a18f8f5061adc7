// Package cbp is compact bilinear pooling (Gao et al. 2016): a count sketch of the outer product of
// two vectors, computed as the circular convolution of their own sketches.
package cbp

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"

	"soundbite/matrix"
)

// MaxWidth is the widest result.
const MaxWidth = 1 << 20

// CheckWidth refuses a width that no sketch can have.
func CheckWidth(width int) error {
	if width < 1 || width > MaxWidth {
		return fmt.Errorf("the width is from 1 to %d, not %d", MaxWidth, width)
	}
	return nil
}

// NewSketch draws the [2, inputs] table of a count sketch. Row 0 holds each input's hash, from 0 to
// width-1, and row 1 its sign.
func NewSketch(seed uint64, inputs, width int) matrix.Dense {
	random := rand.New(rand.NewPCG(seed, 0))
	table := matrix.New(2, inputs)
	for i := range inputs {
		table.Row(0)[i] = float32(random.IntN(width))
		table.Row(1)[i] = float32(2*random.IntN(2) - 1)
	}
	return table
}

type sketch struct {
	hashes []int
	signs  []float32
}

// readSketch checks a table, which may come from a model's file.
func readSketch(table matrix.Dense, width int) (sketch, error) {
	if table.Rows != 2 {
		return sketch{}, fmt.Errorf("a sketch table has 2 rows, not %d", table.Rows)
	}
	s := sketch{hashes: make([]int, table.Cols), signs: table.Row(1)}
	for i, hash := range table.Row(0) {
		if sign := s.signs[i]; !(hash >= 0 && hash < float32(width)) || (sign != 1 && sign != -1) {
			return sketch{}, fmt.Errorf("a sketch of width %d cannot hold hash %v with sign %v", width, hash, sign)
		}
		s.hashes[i] = int(hash)
	}
	return s, nil
}

// Pooling fuses pairs of vectors. It is safe for concurrent use.
type Pooling struct {
	a, b       sketch
	width      int
	transforms sync.Pool
	// unreached lists the outputs in which no product falls. They are zero, where an FFT leaves its rounding.
	unreached func() []int
}

// New takes the sketch tables of the two operands.
func New(a, b matrix.Dense, width int) (p *Pooling, err error) {
	if err := CheckWidth(width); err != nil {
		return nil, err
	}
	p = &Pooling{width: width}
	if p.a, err = readSketch(a, width); err != nil {
		return nil, err
	}
	if p.b, err = readSketch(b, width); err != nil {
		return nil, err
	}
	p.transforms.New = func() any { return fourier.NewFFT(transformLength(width)) }
	p.unreached = sync.OnceValue(p.findUnreached)
	return p, nil
}

func (p *Pooling) findUnreached() (unreached []int) {
	reached, left := make([]bool, p.width), p.width
	for _, a := range p.a.hashes {
		for _, b := range p.b.hashes {
			if output := (a + b) % p.width; !reached[output] {
				reached[output] = true
				left--
			}
		}
		if left == 0 { // as soon happens with the layers of a real network
			return nil
		}
	}
	for output, isReached := range reached {
		if !isReached {
			unreached = append(unreached, output)
		}
	}
	return unreached
}

// transformLength is the width itself if its FFT is fast. With a large prime factor that would take
// quadratic time, so the linear convolution is computed in a power of two, and then wrapped.
func transformLength(width int) int {
	rest := width
	for _, factor := range []int{2, 3, 5} {
		for rest%factor == 0 {
			rest /= factor
		}
	}
	if rest == 1 && width > 1 {
		return width
	}
	return 2 << bits.Len(uint(width-1))
}

// Fuse maps [rows, inputs of a] and [rows, inputs of b] to [rows, width], unnormalised.
func (p *Pooling) Fuse(x, y matrix.Dense) (matrix.Dense, error) {
	if x.Rows != y.Rows || x.Cols != len(p.a.hashes) || y.Cols != len(p.b.hashes) {
		return matrix.Dense{}, fmt.Errorf("cannot fuse %d rows of %d with %d rows of %d by sketches of %d and %d",
			x.Rows, x.Cols, y.Rows, y.Cols, len(p.a.hashes), len(p.b.hashes))
	}
	fft := p.transforms.Get().(*fourier.FFT)
	defer p.transforms.Put(fft)
	fused := matrix.New(x.Rows, p.width)
	scratch := make([]float64, fft.Len())
	var first, second []complex128
	for row := range x.Rows {
		first = fft.Coefficients(first, p.a.apply(x.Row(row), scratch))
		second = fft.Coefficients(second, p.b.apply(y.Row(row), scratch))
		for k := range first {
			first[k] *= second[k]
		}
		out := fused.Row(row)
		for i, value := range fft.Sequence(scratch, first) {
			out[i%p.width] += float32(value / float64(fft.Len())) // gonum's inverse is unscaled
		}
		for _, output := range p.unreached() {
			out[output] = 0
		}
	}
	return fused, nil
}

func (s sketch) apply(x []float32, into []float64) []float64 {
	clear(into)
	for i, value := range x {
		into[s.hashes[i]] += float64(s.signs[i] * value)
	}
	return into
}
