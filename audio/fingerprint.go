package audio

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The fingerprint follows the idea of Haitsma and Kalker: a bit says whether one band has grown more
// than the band below it. Gain and filters cancel in that, codecs mostly keep it, and a second take has other bits.
const (
	bands = 33
	// lag is how many frames apart the two levels of a growth are.
	lag = 4
	// coarseSpan is how many bands apart those are that a coarse bit compares.
	coarseSpan = 4
)

// smoothing weighs neighbouring frames, so that a delay of part of a frame changes little.
var smoothing = [...]float64{1, 3, 4, 3, 1}

// bandEdges are in bins of the spectrum. They lie within a telephone's range, and widen with frequency.
var bandEdges = func() (edges [bands + 2]float64) {
	const lowest, highest, knee = 10, 108, 15.0 // 310 and 3400 Hz
	for i := range edges {
		edges[i] = (lowest+knee)*math.Pow((highest+knee)/(lowest+knee), float64(i)/(bands+1)) - knee
	}
	return edges
}()

// bandWeights holds each band's triangle, from the first bin above its lower edge.
var bandWeights = func() (weights [bands][]float64) {
	for band := range weights {
		low, middle, high := bandEdges[band], bandEdges[band+1], bandEdges[band+2]
		for bin := math.Floor(low) + 1; bin < high; bin++ {
			weights[band] = append(weights[band], min((bin-low)/(middle-low), (high-bin)/(high-middle)))
		}
	}
	return weights
}()

// Fingerprint identifies a sound in whatever format it is saved: see [FindCopies]. That of silence is
// the zero value, which matches nothing.
type Fingerprint struct {
	// Signature is zero if the sound is too short to have one.
	Signature Signature

	// exact is a hash of the samples, for sounds that are too short or too steady to be told by their frames.
	exact  uint64
	frames []printFrame
}

// printFrame is all zeros where the sound is quiet.
type printFrame struct {
	// Signs has a bit for each pair of neighbouring bands, and Strong marks the half that a codec is least likely to flip.
	Signs, Strong uint32
	// Coarse has the few, sturdier bits by which frames are looked up.
	Coarse uint8
	// Fall is how far the level lies below the highest, in steps of fallStep.
	Fall uint8
}

const (
	printFrameSize = 10
	fallStep       = 0.25 // dB
)

// MarshalBinary takes about 2 kB, and 625 bytes for each second.
func (f Fingerprint) MarshalBinary() ([]byte, error) {
	data, err := binary.Append(nil, little, &f.Signature)
	if err != nil {
		return nil, err
	}
	return binary.Append(little.AppendUint64(data, f.exact), little, f.frames)
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (f *Fingerprint) UnmarshalBinary(data []byte) error {
	used, err := binary.Decode(data, little, &f.Signature)
	data = data[used:]
	if err != nil || len(data)%printFrameSize != 8 {
		return errors.New("the fingerprint is damaged")
	}
	f.exact, f.frames = little.Uint64(data), make([]printFrame, len(data)/printFrameSize)
	for i := range f.frames { // binary.Decode takes several times as long as the rest of a search.
		frame := data[8+i*printFrameSize:]
		f.frames[i] = printFrame{little.Uint32(frame), little.Uint32(frame[4:]), frame[8], frame[9]}
	}
	return nil
}

// printer makes a fingerprint's frames. Before and after the sound it assumes silence, so padding changes nothing.
type printer struct {
	spectra  [len(smoothing)][bands]float64 // the latest, in a ring
	smoothed [lag][bands]float64            // likewise
	frames   []printFrame
	powers   []float32
}

func (p *printer) add(power *spectrum) {
	t := len(p.frames)
	latest := &p.spectra[t%len(smoothing)]
	for band, weights := range bandWeights {
		sum := 0.0
		for i, value := range power[int(bandEdges[band])+1:][:len(weights)] {
			sum += weights[i] * value
		}
		latest[band] = sum
	}
	var now [bands]float64
	for i, weight := range smoothing {
		floats.AddScaled(now[:], weight, p.spectra[(t+1+i)%len(smoothing)][:])
	}
	before := &p.smoothed[t%lag]
	peak := max(floats.Max(now[:]), floats.Max(before[:]))
	// Codecs fill bands that are far below the peak with noise, which the floor hides.
	floor := peak/100 + 1e-12
	var growth [bands]float64
	for band := range growth {
		growth[band] = (now[band] + floor) / (before[band] + floor)
	}
	p.frames, p.powers = append(p.frames, frameOf(&growth)), append(p.powers, float32(floats.Sum(now[:])+floats.Sum(before[:])))
	*before = now
}

func frameOf(growth *[bands]float64) (f printFrame) {
	const steady = 1.03 // A steady tone's growths differ by less.
	var contrasts [bands - 1]float64
	for band := range contrasts {
		lower, upper := growth[band], growth[band+1]
		if upper > lower {
			f.Signs, lower, upper = f.Signs|1<<band, upper, lower
		}
		contrasts[band] = lower / upper
		if band%coarseSpan == 0 && growth[band+coarseSpan] > growth[band] {
			f.Coarse |= 1 << (band / coarseSpan)
		}
	}
	sorted := contrasts
	slices.Sort(sorted[:])
	for band, contrast := range contrasts {
		if contrast >= max(steady, sorted[len(sorted)/2]) {
			f.Strong |= 1 << band
		}
	}
	return f
}

func (p *printer) finish() []printFrame {
	const quiet = 35 // dB below the highest
	for range len(smoothing) + lag {
		p.add(&spectrum{})
	}
	highest := slices.Max(p.powers)
	for i, power := range p.powers {
		if fall := 10 * math.Log10(float64(highest/power)); fall < quiet && p.frames[i].Strong != 0 {
			p.frames[i].Fall = uint8(fall / fallStep)
		} else {
			p.frames[i] = printFrame{}
		}
	}
	return p.frames
}
