// Package signal offers what needs no network as taps: the waveform and the acoustic features.
package signal

import (
	"slices"
	"time"

	"soundbite/acoustic"
	"soundbite/encoder"
	"soundbite/internal/ground/spill"
	"soundbite/matrix"
	"soundbite/torch"
)

// Family is this source's Info.Family.
const Family = "signal"

// The taps.
const (
	Wave        = "wave"
	Descriptors = "lld"
	Functionals = "acoustic"
)

const (
	step        = 10 * time.Millisecond
	waveWidth   = encoder.SampleRate / 100
	pieceFrames = 1 << 14
)

var descriptorWidth = len(acoustic.DescriptorNames())

// Source is an encoder without weights.
type Source struct{}

// Info implements encoder.Encoder.
func (Source) Info() encoder.Info {
	descriptors, functionals := acoustic.DescriptorNames(), acoustic.FeatureNames()
	return encoder.Info{
		Family:       Family,
		Version:      acoustic.Version,
		MinSamples:   acoustic.MinSamples,
		BatchSamples: 10 * encoder.SampleRate,
		Taps: []encoder.Tap{
			{Name: Wave, Width: waveWidth, Step: step, Window: step},
			{Name: Descriptors, Width: len(descriptors), Step: step, Window: 6 * step, Columns: descriptors},
			{Name: Functionals, Width: len(functionals), Columns: functionals},
		},
	}
}

// Frames implements encoder.Encoder.
func (Source) Frames(tap string, samples int, _ bool) int {
	switch tap {
	case Wave:
		return samples / waveWidth
	case Descriptors:
		return acoustic.Frames(samples)
	default:
		return 1
	}
}

// Encode implements encoder.Encoder.
func (Source) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	for clip, samples := range batch.Clips {
		encode(clip, samples, batch.Taps, emit)
	}
}

func encode(clip int, samples []float32, taps []string, emit func(encoder.Piece)) {
	var descriptors matrix.Dense
	if slices.Contains(taps, Descriptors) || slices.Contains(taps, Functionals) {
		zeros, free := spill.Make[float32](acoustic.Frames(len(samples)) * descriptorWidth)
		defer free()
		descriptors = acoustic.DescriptorsInto(zeros, samples)
	}
	for _, tap := range taps {
		frames := descriptors
		switch tap {
		case Wave:
			frames = matrix.Dense{Rows: len(samples) / waveWidth, Cols: waveWidth, Data: samples}
		case Functionals:
			frames = matrix.Vector(acoustic.Functionals(descriptors))
		}
		for first := 0; first < frames.Rows; first += pieceFrames {
			piece := frames.Slice(first, min(first+pieceFrames, frames.Rows))
			torch.Scoped(func() { emit(encoder.Piece{Clip: clip, Tap: tap, First: first, Frames: torch.FromMatrix(piece)}) })
		}
	}
}

// Close implements encoder.Encoder.
func (Source) Close() error { return nil }
