package glu

import (
	"fmt"

	"github.com/mjibson/go-dsp/window"

	"soundbite/acoustic"
	"soundbite/encoder"
	"soundbite/internal/plumbing/lists"
	"soundbite/nn"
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
	// Frames are analysed in tiles of one size, because cuFFT makes a plan for each. The CPU's fit its cache.
	cpuTileFrames = 256
	gpuTileFrames = 4096
	// gapFrames lie between two clips, so that no frame of one reaches the other's samples.
	gapFrames = 2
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

// features returns the clips' normalised log mel energies, each between two frames of zeros. A clip that
// is part of a longer one has that one's scale in scales, by its position.
func (f frontEnd) features(clips [][]float32, scales map[int]scale) (x activations) {
	var counts []int // of each clip's frames, and of the gap after it
	rows := 1
	for _, clip := range clips {
		frames := frameCount(len(clip))
		x.parts, counts = append(x.parts, part{span{-1, frames + 1}, rows - 1}), append(counts, frames, gapFrames)
		rows += frames + gapFrames
	}
	x.values = torch.Compute(func() torch.Tensor {
		energies := f.analyser().joined(clips, x.parts, rows)
		f.normalise(energies.Narrow(0, 1, rows-1), counts, scales)
		gaps := []int{0}
		for _, clip := range x.parts {
			gaps = append(gaps, clip.row+clip.length()-1, clip.row+clip.length())
		}
		return torch.Call("aten::index_fill_.int_Scalar", energies, 0, torch.From(gaps), 0)
	})
	return x
}

// joined analyses clips as one signal, in which each has its part.
func (a analyser) joined(clips [][]float32, parts []part, rows int) torch.Tensor {
	tile := cpuTileFrames
	if torch.CurrentDevice().IsCUDA() {
		tile = gpuTileFrames
	}
	energies := torch.Empty(encoder.CeilDiv(rows, tile)*tile, a.bands)
	samples := make([]float32, (tile-1)*frameStep+frameLength)
	for first := 0; first < rows; first += tile {
		for i, clip := range clips {
			start := (parts[i].row + 1 - first) * frameStep
			if clip = clip[:min(len(clip), parts[i].length()*frameStep)]; start < len(samples) && start+len(clip) > 0 {
				copy(samples[max(0, start):], clip[max(0, -start):])
			}
		}
		torch.Scoped(func() { energies.Narrow(0, first, tile).CopyFrom(a.logMel(samples)) })
	}
	return energies
}

// normalise gives each group of so many rows a mean of 0 and a variance of 1, in place.
func (f frontEnd) normalise(x torch.Tensor, counts []int, scales map[int]scale) {
	average := func(column torch.Tensor) torch.Tensor { return nn.Means(column, lists.UpTo(x.Size(0)), counts) }
	ofFrames := torch.CallAll("aten::var_mean.correction", x, []int{1}, 0, true)
	variances, means := ofFrames[0].To(torch.Float64), ofFrames[1].To(torch.Float64)
	mean := nn.Repeat(average(means), counts)
	size := torch.From(counts, len(counts), 1).Mul(f.bands).To(torch.Float64)
	deviation := average(variances.Add(means.Sub(mean).Square())).Mul(size.Div(size.Sub(f.correction))).Sqrt().ClampMin(tiny)
	for clip, whole := range scales {
		mean.Narrow(0, lists.Sum(counts[:2*clip]), counts[2*clip]).CopyFrom(whole.mean)
		deviation.Narrow(0, 2*clip, 1).CopyFrom(whole.deviation)
	}
	x.SubInPlace(mean.To(torch.Float32)).MulInPlace(nn.Repeat(torch.Call("aten::reciprocal", deviation).To(torch.Float32), counts))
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
