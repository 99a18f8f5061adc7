package sources

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"soundbite/audio"
	"soundbite/internal/plumbing/lists"
)

// dimensions are those of an ambience without its level.
const dimensions = 2*audio.BackgroundBands - 1

// point is a clip's place among the corpus's.
type point struct {
	clip int
	// position is the clip's ambience, in units of how much an ambience varies within a clip. That makes little of
	// how busy a clip is, and much of the resonances and hums of a room. noise is the square of its own uncertainty.
	position []float64
	noise    float64
	// direction, of length 1, is how the clip differs from the corpus's mean.
	direction []float32
	// background is its quiet spectrum in decibels, less their mean.
	background []float64
	// edges holds the ranks of its start and end.
	edges []float64
}

// blindRank is the mean rank of an edge that was cut without regard to the sound.
const blindRank = 0.5

// place returns a point for each clip that has a signature.
func place(clips []Clip) ([]point, error) {
	var points []point
	var wholes, errs []float64
	common, cosines := commonLength(clips), fourier.NewQuarterWaveFFT(audio.BackgroundBands)
	for i, clip := range clips {
		s := clip.Signature
		if *s == (audio.Signature{}) {
			continue
		}
		p := point{clip: i, background: widen(s.Whole.Quiet[:]), edges: widen([]float32{s.Start.Rank, s.End.Rank})}
		floats.AddConst(-stat.Mean(p.background, nil), p.background)
		if clip.Segment {
			p.edges = []float64{0, 0}
		} else if clip.Seconds == common {
			p.edges = []float64{blindRank, blindRank}
		}
		// Half the difference of the halves is as large as the error of their mean.
		difference := cepstrum(cosines, &s.Halves[0])
		floats.Sub(difference, cepstrum(cosines, &s.Halves[1]))
		floats.Scale(0.5, difference)
		points, wholes, errs = append(points, p), append(wholes, cepstrum(cosines, &s.Whole)...), append(errs, difference...)
	}
	if len(points) < 2 {
		return nil, nil
	}
	positions, noises, directions, err := whiten(
		mat.NewDense(len(points), dimensions, wholes), mat.NewDense(len(points), dimensions, errs))
	if err != nil {
		return nil, err
	}
	for i := range points {
		p, direction := &points[i], directions.RawRowView(i)
		p.position, p.noise = positions.RawRowView(i), floats.Dot(noises.RawRowView(i), noises.RawRowView(i))
		length := max(floats.Norm(direction, 2), tiny)
		p.direction = lists.Map(direction, func(value float64) float32 { return float32(value / length) })
	}
	return points, nil
}

const tiny = 1e-6

// commonLength returns the length that most clips have exactly, as a program must have cut those, or 0.
func commonLength(clips []Clip) float64 {
	counts := map[float64]int{}
	for _, clip := range clips {
		counts[clip.Seconds]++
		if counts[clip.Seconds] > max(3, len(clips)/2) {
			return clip.Seconds
		}
	}
	return 0
}

// cepstrum turns an ambience into values that are nearly uncorrelated, and that a change of level leaves alone.
func cepstrum(cosines *fourier.QuarterWaveFFT, a *audio.Ambience) []float64 {
	quiet, loud := cosines.CosSequence(nil, widen(a.Quiet[:])), cosines.CosSequence(nil, widen(a.Loud[:]))
	loud[0] -= quiet[0]
	return slices.Concat(quiet[1:], loud)
}

// whiten centres the rows of values, and scales both them and their errors so that the errors are of size 1 in
// every direction. It changes its arguments.
func whiten(values, errs *mat.Dense) (positions, noises, directions *mat.Dense, err error) {
	rows, _ := values.Dims()
	for j := range dimensions {
		mean := stat.Mean(mat.Col(nil, j, values), nil)
		size := max(mat.Norm(errs.ColView(j), 2)/math.Sqrt(float64(rows)), tiny)
		for i := range rows {
			values.Set(i, j, (values.At(i, j)-mean)/size)
			errs.Set(i, j, errs.At(i, j)/size)
		}
	}
	// Few clips say little of the errors' correlations, which are therefore shrunk towards none.
	shrinkage := 2 * dimensions / float64(2*dimensions+rows)
	whitening, err := scaledAxes(errs, func(variance float64) float64 {
		return 1 / math.Sqrt((1-shrinkage)*variance+shrinkage)
	})
	if err != nil {
		return nil, nil, nil, err
	}
	positions, noises, directions = &mat.Dense{}, &mat.Dense{}, &mat.Dense{}
	positions.Mul(values, whitening)
	noises.Mul(errs, whitening)
	// The widest axes are turned down a little, or one great difference, as between two bandwidths, would hide the rest.
	damping, err := scaledAxes(positions, func(variance float64) float64 { return math.Pow(max(variance, 1), -0.125) })
	if err != nil {
		return nil, nil, nil, err
	}
	directions.Mul(positions, damping)
	return positions, noises, directions, nil
}

// scaledAxes returns the principal axes of some rows as columns, each scaled according to the variance along it.
func scaledAxes(rows *mat.Dense, scale func(variance float64) float64) (*mat.Dense, error) {
	var moments mat.SymDense
	moments.SymOuterK(1/float64(rows.RawMatrix().Rows), rows.T())
	var eigen mat.EigenSym
	if !eigen.Factorize(&moments, true) {
		return nil, errors.New("the spectra of the clips cannot be compared")
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	scales := lists.Map(eigen.Values(nil), scale)
	axes.Apply(func(_, axis int, value float64) float64 { return value * scales[axis] }, &axes)
	return &axes, nil
}

func widen(values []float32) []float64 {
	return lists.Map(values, func(value float32) float64 { return float64(value) })
}
