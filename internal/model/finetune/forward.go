package finetune

import (
	"slices"

	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/nn"
	"soundbite/torch"
)

// Output is a leaf's rows for some clips, one clip after the other, with each one's number of frames.
type Output struct {
	Rows   torch.Tensor
	Frames []int
}

// Apply returns a clip's rows of the leaves that change, from its Input. It runs on a worker.
func (t *Top) Apply(tuned *Encoder, input matrix.Dense) map[*extract.Leaf]matrix.Dense {
	var store torch.Store
	defer store.Free()
	sequences, parts := t.clipOf(tuned.network, input), map[*extract.Leaf][]torch.Tensor{}
	newRoom().inParts(sequences.lengths(), func(first, end int) {
		for leaf, frames := range t.frames(tuned.network, sequences[first:end]) {
			parts[leaf] = append(parts[leaf], store.Keep(frames))
		}
	})
	rows := map[*extract.Leaf]matrix.Dense{}
	for leaf := range parts {
		torch.Scoped(func() {
			frames := torch.Cat(0, parts[leaf]...)
			rows[leaf] = pool(leaf.Pool.Kind, frames, []int{frames.Size(0)}).Matrix()
		})
	}
	return rows
}

// clipOf takes a clip's Input.
func (t *Top) clipOf(n network, input matrix.Dense) clip { return unmark(input, t.spare(n)) }

// spare is the padding at each end that only the layers above the top would read.
func (t *Top) spare(n network) int { return max(0, n.Margin(t.last)-1) }

// forward returns the leaves that the top changes.
func (t *Top) forward(n network, clips []clip) map[*extract.Leaf]Output {
	outputs := map[*extract.Leaf]Output{}
	for leaf, frames := range t.frames(n, slices.Concat(clips...)) {
		counts := make([]int, len(clips))
		for i, c := range clips {
			for _, s := range c {
				counts[i] += t.audible(n, t.depthOf(leaf), s)
			}
		}
		outputs[leaf] = Output{pool(leaf.Pool.Kind, frames, counts), counts}
	}
	return outputs
}

// frames returns the audio's frames, without padding, for each leaf that the top changes.
func (t *Top) frames(n network, sequences clip) map[*extract.Leaf]torch.Tensor {
	x, lengths := sequences.unmarked(), sequences.lengths()
	frames := map[*extract.Leaf]torch.Tensor{}
	for depth := t.base + 1; depth <= t.last; depth++ {
		x, lengths = n.Forward(depth, x, lengths), n.Lengths(depth, lengths)
		var kept []int
		first, margin := 0, n.Margin(depth)-t.spare(n)
		for i, s := range sequences {
			for row := range t.audible(n, depth, s) {
				kept = append(kept, first+min(margin+row, lengths[i]-1))
			}
			first += lengths[i]
		}
		for _, leaf := range t.Leaves {
			if t.depthOf(leaf) == depth {
				frames[leaf] = nn.Gather(x, kept)
			}
		}
	}
	return frames
}

// audible counts a sequence's frames of audio at a depth.
func (t *Top) audible(n network, depth int, s sequence) int {
	return encoder.CeilDiv(s.kept, n.Stride(depth)/n.Stride(t.base))
}

// leastVariance keeps the slope of a square root finite.
const leastVariance = 1e-20

// pool is extraction's pooling, with gradients.
func pool(kind string, x torch.Tensor, frames []int) torch.Tensor {
	if kind == extract.Frames {
		return x
	}
	return torch.Compute(func() torch.Tensor {
		rows := lists.UpTo(x.Size(0))
		means := nn.Means(x, rows, frames)
		if kind == extract.Mean {
			return means
		}
		variances := nn.Means(x.Sub(nn.Repeat(means, frames)).Square(), rows, frames)
		return torch.Cat(1, means, variances.ClampMin(leastVariance).Sqrt())
	})
}
