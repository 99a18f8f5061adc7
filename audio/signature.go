package audio

import (
	"slices"

	"soundbite/internal/plumbing/lists"
)

const (
	// EdgeSamples is how many samples of each end of a clip its [Signature] holds.
	EdgeSamples = 64
	// PredictorOrder is how many samples an [Edge] predicts the next from.
	PredictorOrder = 32
	// modelledSamples are those to which the predictor is fitted.
	modelledSamples = 1024
)

// Signature is what a clip shows of the recording that it may have been cut from.
type Signature struct {
	// Whole describes the clip, and Halves each half of it. They show how much one recording varies by itself.
	Whole      Ambience
	Halves     [2]Ambience
	Start, End Edge
}

// Ambience is the mean level of each band over its own quietest third of the time, and over its loudest third.
// A band is often quiet while others are not, so Quiet shows the room and the microphone even under speech.
type Ambience struct{ Quiet, Loud BandLevels }

// Edge is one end of a clip. Its samples are at the file's own rate, as resampling would blur them.
type Edge struct {
	// Rank is the share of the clip that is quieter than this end. It is a half on average where a recording was cut
	// blindly, and near 0 where it was started or stopped in a pause.
	Rank float32
	// Samples go from the edge inwards.
	Samples [EdgeSamples]float32
	// Predictor weighs Samples to give the sample beyond the edge, with an error of this Variance.
	Predictor [PredictorOrder]float32
	Variance  float32
}

func newSignature(frames []bandFrame, ends *ends) Signature {
	// An edge is judged some frames in, past a codec's delay or a fade.
	const fewestFrames, inset = 12, 3
	if len(frames) < fewestFrames || len(ends.first) < modelledSamples {
		return Signature{}
	}
	rank := func(of int) (share float32) {
		for i := range frames {
			if frames[i].level < frames[of].level {
				share++
			}
		}
		return share / float32(len(frames))
	}
	last, middle := slices.Clone(ends.last), len(frames)/2
	slices.Reverse(last)
	return Signature{
		Whole:  ambienceOf(frames),
		Halves: [2]Ambience{ambienceOf(frames[:middle]), ambienceOf(frames[middle:])},
		Start:  newEdge(rank(inset), ends.first),
		End:    newEdge(rank(len(frames)-1-inset), last),
	}
}

func ambienceOf(frames []bandFrame) (a Ambience) {
	levels, third := make([]float32, len(frames)), len(frames)/3
	for band := range BackgroundBands {
		for i := range frames {
			levels[i] = frames[i].bands[band]
		}
		slices.Sort(levels)
		for i := range third {
			a.Quiet[band] += levels[i] / float32(third)
			a.Loud[band] += levels[len(levels)-1-i] / float32(third)
		}
	}
	return a
}

// newEdge fits a predictor by Burg's method, to samples that go from the edge inwards. The nearer count more.
func newEdge(rank float32, inwards []float32) Edge {
	const rounding, nearest = 1e-10, 100 // the power of 16-bit audio's, and the samples whose error is measured
	outward := lists.Map(inwards, func(sample float32) float64 { return float64(sample) })
	inward := slices.Clone(outward) // Both hold the errors of predicting in that direction.
	var predictor []float64
	for range PredictorOrder {
		outward, inward = outward[:len(outward)-1], inward[1:]
		var product, power float64
		for i := range outward {
			nearness := 1 - float64(i)/modelledSamples
			product += nearness * nearness * 2 * outward[i] * inward[i]
			power += nearness * nearness * (outward[i]*outward[i] + inward[i]*inward[i] + rounding)
		}
		reflection := product / power
		for i := range outward {
			outward[i], inward[i] = outward[i]-reflection*inward[i], inward[i]-reflection*outward[i]
		}
		for i, weight := range slices.Backward(slices.Clone(predictor)) {
			predictor[len(predictor)-1-i] -= reflection * weight
		}
		predictor = append(predictor, reflection)
	}
	edge := Edge{Rank: rank, Samples: [EdgeSamples]float32(inwards), Variance: rounding}
	for i, weight := range predictor {
		edge.Predictor[i] = float32(weight)
	}
	for _, miss := range outward[:nearest] {
		edge.Variance += float32(miss * miss / nearest)
	}
	return edge
}

// ends keeps the first and the last samples of a stream.
type ends struct{ first, last []float32 }

func (e *ends) add(block []float32) {
	e.first = append(e.first, block[:min(len(block), modelledSamples-len(e.first))]...)
	e.last = append(e.last, block[max(0, len(block)-modelledSamples):]...)
	e.last = slices.Delete(e.last, 0, max(0, len(e.last)-modelledSamples))
}
