package extract

import (
	"slices"

	"soundbite/cbp"
	"soundbite/encoder"
	"soundbite/torch"
)

// maxWaiting is how many values may wait on the device for one transfer, which stalls a GPU.
const maxWaiting = 1 << 22

// maxTensors is how many tensors may hold them: narrow ones cost more than their values.
const maxTensors = 4096

// pooler reduces a batch's pieces on the device, to one part for each span of a row, and hands the parts to outputs.
type pooler struct {
	outputs [][]*output // by the batch's clip
	fusions map[*Leaf]*cbp.Frames
	// unpaired holds the frames of a fused tap until those of the other tap come.
	unpaired map[pairKey]*unpaired

	// groups hold spans of the latest tap, which a GPU reduces together.
	groups []*group
	tap    string

	// The values of the parts wait on the device, so many in all.
	parts   []part
	values  []torch.Tensor
	waiting int
	kept    torch.Store
}

type pairKey struct {
	output *output
	first  int
}

type unpaired struct {
	frames torch.Tensor
	kept   torch.Store
}

// part is what summarise made of so many frames: size values.
type part struct {
	output       *output
	frames, size int
}

func newPooler(job *Job, into destination, b batch) *pooler {
	p := &pooler{outputs: make([][]*output, len(b)), fusions: map[*Leaf]*cbp.Frames{}, unpaired: map[pairKey]*unpaired{}}
	for i, t := range b {
		for _, leaf := range t.leaves {
			p.outputs[i] = append(p.outputs[i], newOutput(job, into, leaf, t))
			if leaf.Fusion != nil && p.fusions[leaf] == nil {
				p.fusions[leaf] = leaf.Fusion.OnDevice()
			}
		}
	}
	return p
}

func (p *pooler) take(piece encoder.Piece) {
	if piece.Tap != p.tap { // a group's views would keep the last layer alive
		p.reduceGroups()
		p.tap = piece.Tap
	}
	for _, out := range p.outputs[piece.Clip] {
		taps := out.leaf.Taps
		switch isFirst, isLast := taps[0].Name == piece.Tap, taps[len(taps)-1].Name == piece.Tap; {
		case isFirst && isLast:
			p.reduce(out, piece.First, piece.Frames, piece.Frames)
		case isFirst || isLast:
			p.pair(out, piece, isFirst)
		}
	}
}

func (p *pooler) pair(out *output, piece encoder.Piece, isFirst bool) {
	key := pairKey{out, piece.First}
	other, found := p.unpaired[key]
	if !found {
		held := &unpaired{}
		held.frames = held.kept.Keep(torch.Call("aten::alias", piece.Frames))
		p.unpaired[key] = held
		return
	}
	if isFirst {
		p.reduce(out, piece.First, piece.Frames, other.frames)
	} else {
		p.reduce(out, piece.First, other.frames, piece.Frames)
	}
	other.kept.Free()
	delete(p.unpaired, key)
}

// reduce cuts frames where the output's rows end. Without a fusion, x and y are the same.
func (p *pooler) reduce(out *output, first int, x, y torch.Tensor) {
	total := x.Size(0)
	if first+total > out.frames {
		torch.Abort(out.miscounted())
	}
	for at := 0; at < total; {
		span := min(total-at, max(1, maxWaiting/out.leaf.Width), out.rowEnd(first+at)-(first+at))
		torch.Scoped(func() {
			if out.leaf.Fusion == nil && out.leaf.Pool.Kind != Frames && torch.CurrentDevice().IsCUDA() {
				p.addToGroup(out, x.Narrow(0, at, span))
				return
			}
			values := p.summarise(out.leaf, x.Narrow(0, at, span), y.Narrow(0, at, span)).Reshape(-1)
			p.wait(values, part{out, span, values.Size(0)})
		})
		at += span
		// Frames do not wait, as a view of them keeps the whole layer's output alive.
		if p.waiting >= maxWaiting || len(p.values) >= maxTensors || out.leaf.Pool.Kind == Frames {
			if err := p.download()(); err != nil {
				torch.Abort(err)
			}
		}
	}
}

// summarise returns the frames, their mean, or their mean and then their variance.
func (p *pooler) summarise(leaf *Leaf, x, y torch.Tensor) torch.Tensor {
	kind := leaf.Pool.Kind
	if fusion := p.fusions[leaf]; fusion != nil {
		if kind == Mean || kind == Chunks {
			return fusion.Mean(x, y)
		}
		x = fusion.Each(x, y)
	}
	if kind == Frames {
		return x
	}
	mean := x.Mean(0)
	if kind != MeanStd {
		return mean
	}
	deviations := x.Sub(mean)
	return torch.Cat(0, mean, deviations.MulInPlace(deviations).Mean(0))
}

// wait keeps the values of some parts for the next transfer.
func (p *pooler) wait(values torch.Tensor, parts ...part) {
	p.waiting += values.Size(0)
	p.parts, p.values = append(p.parts, parts...), append(p.values, p.kept.Keep(values))
}

// download fetches the waiting parts in one transfer. It returns the rest of the work, which needs no
// device: handing them to their outputs.
func (p *pooler) download() (write func() error) {
	var values []float32
	switch {
	case len(p.values) == 1:
		values = torch.Values[float32](p.values[0])
	case len(p.values) > 1:
		values = torch.Values[float32](p.kept.Keep(torch.Cat(0, p.values...)))
	}
	parts := p.parts
	p.kept.Free()
	p.parts, p.values, p.waiting = nil, nil, 0
	return func() error {
		for _, part := range parts {
			if err := part.output.add(values[:part.size], part.frames); err != nil {
				return err
			}
			values = values[part.size:]
		}
		return nil
	}
}

// finish fetches what still waits. Its result, which must be called, writes that and checks that the encoder
// gave the frames that it promised.
func (p *pooler) finish() (write func() error) {
	p.reduceGroups()
	writeParts, outputs := p.download(), slices.Concat(p.outputs...)
	p.outputs = nil
	return func() error {
		defer discard(outputs)
		if err := writeParts(); err != nil {
			return err
		}
		if i := slices.IndexFunc(outputs, func(out *output) bool { return out.seen != out.frames }); i >= 0 {
			return outputs[i].miscounted()
		}
		return nil
	}
}

// close drops whatever an interrupted batch left unfinished.
func (p *pooler) close() {
	p.kept.Free()
	for _, held := range p.unpaired {
		held.kept.Free()
	}
	for _, g := range p.groups {
		g.kept.Free()
	}
	discard(slices.Concat(p.outputs...))
}
