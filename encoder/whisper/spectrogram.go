package whisper

import (
	"math"

	"soundbite/acoustic"
	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/part/weights"
	"soundbite/matrix"
	"soundbite/nn"
	"soundbite/torch"
)

const (
	fftSize = 400
	hop     = 160
	bins    = fftSize/2 + 1
	// decades is how far below a window's loudest value the spectrogram reaches.
	decades = 8
	// Frames are analysed in tiles of these heights.
	cpuTileFrames = 128
	gpuTileFrames = 8192
)

// spectrogram is Whisper's log-mel spectrogram of a window that is filled up with silence.
type spectrogram struct {
	windowSamples int
	filters       nn.Linear
}

func newSpectrogram(m weights.Module, c config) spectrogram {
	return spectrogram{
		windowSamples: c.Positions * frameSamples,
		// Each weight is there twice, for the squares of a bin's real and imaginary parts.
		filters: nn.Linear{Weight: m.Computed("filters", func() torch.Tensor {
			return torch.Call("aten::repeat_interleave.self_int", torch.FromMatrix(melFilters(c.Bands)), 2, 1)
		})},
	}
}

// forward returns the first columns[i] spectra of each window, as rows of one matrix.
func (s spectrogram) forward(pass transformer.Pass, columns []int) torch.Tensor {
	var signal []float32
	var starts, owners, computed []int
	for i, window := range pass {
		// The loudest value may lie in the two spectra that follow the last one wanted.
		count := min(columns[i]+2, s.windowSamples/hop)
		for column := range count {
			starts, owners = append(starts, len(signal)/hop+column), append(owners, i)
		}
		signal, computed = s.appendCentred(signal, window.Samples, count), append(computed, count)
	}
	frames := nn.Gather(torch.From(signal).Unfold(0, fftSize, hop), starts)
	levels := torch.Call("aten::log10_", s.energies(frames).ClampMin(1e-10))

	owner := torch.From(owners)
	loudest := torch.Call("aten::scatter_reduce.two", torch.Zeros(len(pass)), 0, owner, torch.Call("aten::amax", levels, []int{1}), "amax", false)
	levels = torch.Call("aten::maximum", levels, loudest.Sub(decades).IndexSelect(0, owner).Unsqueeze(1))
	return nn.LeadingRows(levels, computed, columns).AddInPlace(4).MulInPlace(0.25)
}

// energies returns the energy in each band of each frame, which it overwrites. They are float32 at any precision.
func (s spectrogram) energies(frames torch.Tensor) (energies torch.Tensor) {
	height := cpuTileFrames
	if torch.CurrentDevice().IsCUDA() {
		height = gpuTileFrames
	}
	frames.MulInPlace(torch.Call("aten::hann_window", fftSize, torch.Float32, nil, torch.CurrentDevice()))
	torch.WithPrecision(torch.Full, func() {
		energies = nn.InTiles(frames, height, func(tile torch.Tensor) torch.Tensor {
			parts := torch.Call("aten::view_as_real", torch.Call("aten::fft_rfft", tile)).Reshape(-1, 2*bins)
			return s.filters.Forward(parts.MulInPlace(parts))
		})
	})
	return energies
}

// appendCentred appends whole hops of samples, for so many frames of which the first is centred on
// sample 0. The full window is mirrored at both ends.
func (s spectrogram) appendCentred(signal, samples []float32, frames int) []float32 {
	const margin = fftSize / 2
	start := len(signal)
	signal = append(signal, make([]float32, (frames+fftSize/hop)*hop)...)
	centred := signal[start:]
	copy(centred[margin:], samples)
	last := margin + s.windowSamples - 1
	for i := 1; i <= margin; i++ {
		centred[margin-i] = centred[margin+i]
		if last+i < len(centred) {
			centred[last+i] = centred[last-i]
		}
	}
	return signal
}

// melFilters returns triangles of equal area on Slaney's scale, which is linear up to 1 kHz and
// logarithmic from there.
func melFilters(bands int) matrix.Dense {
	const kneeHz, kneeMel, nyquist = 1000, 15, encoder.SampleRate / 2
	logStep := math.Log(6.4) / 27
	top := kneeMel + math.Log(nyquist/kneeHz)/logStep
	edges := make([]float64, bands+2)
	for i := range edges {
		mel := top * float64(i) / float64(bands+1)
		edges[i] = kneeHz * mel / kneeMel
		if mel > kneeMel {
			edges[i] = kneeHz * math.Exp(logStep*(mel-kneeMel))
		}
	}
	filters := acoustic.Triangles(edges, bins, float64(encoder.SampleRate)/fftSize)
	for band := range bands {
		for bin := range bins {
			filters.Row(band)[bin] *= float32(2 / (edges[band+2] - edges[band]))
		}
	}
	return filters
}
