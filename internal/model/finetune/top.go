package finetune

import (
	"fmt"
	"slices"

	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/nn"
	"soundbite/torch"
)

// Top is the part of an encoder that is trained.
type Top struct {
	// Source is the encoder as it came, and Input gives what the top reads of a clip.
	Source *extract.Source
	Input  *extract.Leaf
	// Leaves are all that are wanted of the encoder.
	Leaves []*extract.Leaf

	options Options
	// The top computes the taps after base, up to last.
	base, last int
}

// NewTop finds the top of the one encoder among some leaves.
func NewTop(leaves []*extract.Leaf, options Options) (*Top, error) {
	t := &Top{options: options}
	var n network
	for _, leaf := range leaves {
		switch own := copyOf(leaf.Source.Encoder); {
		case own == nil:
		case n != nil && leaf.Source != t.Source:
			return nil, fmt.Errorf("%s trains one encoder, and the features tap two (leave one out)", Name)
		case leaf.Fusion != nil || leaf.KeepPadding:
			return nil, fmt.Errorf("%s takes neither framecbp nor --keep-padding (leave that out)", Name)
		default:
			n, t.Source, t.Leaves = own, leaf.Source, lists.AppendNew(t.Leaves, leaf)
		}
	}
	if n == nil {
		return nil, fmt.Errorf("%w (give the taps of one as --features)", errUntunable)
	}
	depths := lists.Map(t.Leaves, t.depthOf)
	t.last = slices.Max(depths)
	t.base = t.last
	for depth, count := t.last, 0; depth > 0; depth-- {
		if len(n.weights(depth)) == 0 {
			continue
		}
		if t.base, count = depth-1, count+1; count == options.Blocks || options.Blocks == 0 && depth <= slices.Min(depths) {
			break
		}
	}
	if t.last == 0 {
		return nil, fmt.Errorf("%s: no block lies under %s (take a deeper tap)", Name, t.Leaves[0].Name)
	}
	source, tap := *t.Source, t.Source.Info.Taps[t.base]
	source.Encoder = marking{n, t.base}
	t.Input = &extract.Leaf{
		Name: source.Qualified(tap.Name), Key: checksum.Of(Name, t.Leaves[0].Key, tap.Name), Source: &source, Taps: []encoder.Tap{tap},
		Pool: extract.Pool{Kind: extract.Frames}, ClipLength: t.Leaves[0].ClipLength, Pauses: t.Leaves[0].Pauses, Width: tap.Width + 1,
	}
	return t, nil
}

func (t *Top) depthOf(leaf *extract.Leaf) int { return t.Source.Info.Depth(leaf.Taps[0].Name) }

// Changes reports whether the top computes a leaf.
func (t *Top) Changes(leaf *extract.Leaf) bool {
	return slices.Contains(t.Leaves, leaf) && t.depthOf(leaf) > t.base
}

// Output is a leaf's rows for some clips, one clip after the other, with each one's number of frames.
type Output struct {
	Rows   torch.Tensor
	Frames []int
}

// clipOf takes a clip's Input.
func (t *Top) clipOf(n network, input matrix.Dense) clip { return unmark(input, t.spare(n)) }

// spare is the padding at each end that only the layers above the top would read.
func (t *Top) spare(n network) int { return max(0, n.Margin(t.last)-1) }

// forward returns the leaves that the top changes.
func (t *Top) forward(n network, clips []clip) map[*extract.Leaf]Output {
	sequences := slices.Concat(clips...)
	marked := torch.FromMatrix(matrix.Stack(lists.Map(sequences, func(s sequence) matrix.Dense { return s.Dense })...))
	x, lengths := marked.Narrow(1, 0, marked.Size(1)-1).Contiguous(), lists.Map(sequences, func(s sequence) int { return s.Rows })
	outputs := map[*extract.Leaf]Output{}
	for depth := t.base + 1; depth <= t.last; depth++ {
		x, lengths = n.Forward(depth, x, lengths), n.Lengths(depth, lengths)
		audible := func(s sequence) int { return encoder.CeilDiv(s.kept, n.Stride(depth)/n.Stride(t.base)) }
		frames := lists.Map(clips, func(c clip) int { return lists.Sum(lists.Map(c, audible)) })
		var kept []int
		first := 0
		for i, s := range sequences {
			for row := range audible(s) {
				kept = append(kept, first+min(n.Margin(depth)-t.spare(n)+row, lengths[i]-1))
			}
			first += lengths[i]
		}
		for _, leaf := range t.Leaves {
			if t.depthOf(leaf) == depth {
				outputs[leaf] = Output{torch.Compute(func() torch.Tensor { return pool(leaf.Pool.Kind, nn.Gather(x, kept), frames) }), frames}
			}
		}
	}
	return outputs
}

// leastVariance keeps the slope of a square root finite.
const leastVariance = 1e-20

// pool is extraction's pooling, with gradients.
func pool(kind string, x torch.Tensor, frames []int) torch.Tensor {
	if kind == extract.Frames {
		return x
	}
	rows := lists.UpTo(x.Size(0))
	means := nn.Means(x, rows, frames)
	if kind == extract.Mean {
		return means
	}
	return torch.Cat(1, means, nn.Means(x.Sub(nn.Repeat(means, frames)).Square(), rows, frames).ClampMin(leastVariance).Sqrt())
}

// Apply returns a clip's rows of the leaves that change, from its Input. It runs on a worker.
func (t *Top) Apply(tuned *Encoder, input matrix.Dense) map[*extract.Leaf]matrix.Dense {
	rows := map[*extract.Leaf]matrix.Dense{}
	torch.Scoped(func() {
		for leaf, output := range t.forward(tuned.network, []clip{t.clipOf(tuned.network, input)}) {
			rows[leaf] = output.Rows.Matrix()
		}
	})
	return rows
}
