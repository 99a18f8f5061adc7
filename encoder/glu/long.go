package glu

import (
	"soundbite/encoder"
	"soundbite/torch"
)

// A clip is normalised as a whole. So that the energies of a long one are never held at once, they are
// computed twice: for their mean and deviation, and then for each pass.

// scale is the mean and deviation of a clip's log mel energies, as float64 scalars.
type scale struct{ mean, deviation torch.Tensor }

// samplesOf returns those of some of a clip's frames.
func samplesOf(clip []float32, frames span) []float32 {
	return clip[frames.first*frameStep : (frames.end-1)*frameStep+frameLength]
}

func (f frontEnd) scaleOf(clip []float32) scale {
	a, frames := f.analyser(), frameCount(len(clip))
	sum, squares := torch.Zeros(1).To(torch.Float64), torch.Zeros(1).To(torch.Float64)
	for first := 0; first < frames; first += segmentFrames {
		count := min(segmentFrames, frames-first)
		torch.Scoped(func() {
			samples := samplesOf(clip, span{first, first + count})
			x := a.joined([][]float32{samples}, []part{{span{0, count + gapFrames}, -1}}, count).Narrow(0, 0, count).To(torch.Float64)
			sum.AddInPlace(x.Sum(0, 1).Reshape(1))
			squares.AddInPlace(x.Square().Sum(0, 1).Reshape(1))
		})
	}
	size := frames * f.bands
	mean := sum.Div(size)
	return scale{mean, squares.Sub(mean.Mul(sum)).ClampMin(0).Div(size - f.correction).Sqrt().ClampMin(tiny)}
}

// inputs returns what gives the front end's output for the segments of a pass, with a part for each.
func (n *Network) inputs(batch encoder.Batch) func([]segment) activations {
	wholes := map[int]scale{}
	_, longest := limits(batch.Halvings)
	for i, clip := range batch.Clips {
		if frameCount(len(clip)) > longest {
			wholes[i] = n.front.scaleOf(clip)
		}
	}
	return func(segments []segment) activations {
		reach := n.field(len(n.layers))
		clips, firsts, scales := make([][]float32, len(segments)), make([]int, len(segments)), map[int]scale{}
		for i, s := range segments {
			firsts[i] = max(0, s.frames.first-reach)
			clips[i] = samplesOf(batch.Clips[s.clip], span{firsts[i], min(s.frames.end+reach, s.clipFrames)})
			if whole, long := wholes[s.clip]; long {
				scales[i] = whole
			}
		}
		x := n.front.features(clips, scales)
		for i, first := range firsts {
			x.parts[i].first += first
			x.parts[i].end += first
		}
		return x
	}
}
