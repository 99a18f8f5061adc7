package glu

import (
	"fmt"

	"github.com/mjibson/go-dsp/window"

	"soundbite/acoustic"
	"soundbite/encoder"
	"soundbite/torch"
)

const (
	frameLength = 400
	frameStep   = 160
	fftSize     = 512
	bins        = fftSize/2 + 1
	preEmphasis = 0.97
	fullScale   = 32768
	// tiny keeps digital silence finite where a checkpoint's floor, or a clip's deviation, is 0.
	tiny = 1e-20
	// analysisFrames is how many frames are analysed at once.
	analysisFrames = 2048
)

// dialect is what differs between the two releases' log mel filterbanks.
//
// Lua emphasises the whole signal and C++ each frame. That changes only a frame's first sample,
// which Lua's window multiplies by 0, so emphasising each frame serves both.
type dialect struct {
	hann bool // else Hamming
	// floorsBins puts the floor on the spectrum and not on the filters' outputs.
	floorsBins bool
	lowHz      float64
	logScale   float64
	// correction is subtracted from the count that divides the variance.
	correction int
}

var (
	lua = dialect{hann: true, floorsBins: true, lowHz: 64, logScale: 2, correction: 1}
	cpp = dialect{logScale: 1}
)

type frontEnd struct {
	dialect
	bands int
	floor float64
}

func (f frontEnd) check() error {
	if f.bands < 2 || f.bands > bins || !(f.floor >= 0 && f.floor <= fullScale) {
		return fmt.Errorf("%d mel bands with a floor of %g make no filterbank", f.bands, f.floor)
	}
	return nil
}

func frameCount(samples int) int { return max(0, (samples-frameLength+frameStep)/frameStep) }

// analyser is a front end with its tables on the device.
type analyser struct {
	frontEnd
	window, filters torch.Tensor
}

func (f frontEnd) analyser() analyser {
	taper := window.Hamming(frameLength)
	if f.hann {
		taper = window.Hann(frameLength)
	}
	taper[0] *= 1 - preEmphasis
	edges := acoustic.MelEdges(f.bands, f.lowHz, encoder.SampleRate/2)
	filters := acoustic.Triangles(edges, bins, float64(encoder.SampleRate)/fftSize)
	return analyser{f, torch.From(taper).Mul(fullScale).To(torch.Float32), torch.FromMatrix(filters).T()}
}

// features returns a clip's normalised log mel energies, [frames+2, bands], between two frames of zeros.
func (a analyser) features(samples []float32) torch.Tensor {
	frames := frameCount(len(samples))
	padded := torch.Zeros(frames+2, a.bands)
	for first := 0; first < frames; first += analysisFrames {
		count := min(analysisFrames, frames-first)
		torch.Scoped(func() {
			padded.Narrow(0, 1+first, count).CopyFrom(a.logMel(samples[first*frameStep:][:(count-1)*frameStep+frameLength]))
		})
	}
	torch.Scoped(func() {
		x := padded.Narrow(0, 1, frames)
		moments := torch.CallAll("aten::std_mean.correction", x, nil, a.correction)
		x.SubInPlace(moments[1]).MulInPlace(torch.Call("aten::reciprocal", moments[0].ClampMin(tiny)))
	})
	return padded
}

func (a analyser) logMel(samples []float32) torch.Tensor {
	raw := torch.From(samples).Unfold(0, frameLength, frameStep)
	frames := raw.Pad(0, fftSize-frameLength)
	torch.Call("aten::sub_.Tensor", frames.Narrow(1, 1, frameLength-1), raw.Narrow(1, 0, frameLength-1), preEmphasis)
	frames.Narrow(1, 0, frameLength).MulInPlace(a.window)
	// The absolute value of a complex tensor guards against overflow, and takes longer than the FFT.
	squares := torch.Call("aten::view_as_real", torch.Call("aten::fft_rfft", frames)).Square()
	magnitudes := squares.Select(2, 0).Add(squares.Select(2, 1)).Sqrt()
	if a.floorsBins {
		return magnitudes.ClampMin(a.floor).MatMul(a.filters).ClampMin(tiny).Log().MulInPlace(a.logScale)
	}
	return magnitudes.MatMul(a.filters).ClampMin(max(a.floor, tiny)).Log().MulInPlace(a.logScale)
}
