package glu

import (
	"soundbite/encoder"
	"soundbite/torch"
)

// pass takes some segments of a batch through the network together.
type pass struct {
	*model
	batch    encoder.Batch
	emit     func(encoder.Piece)
	deepest  int
	segments []segment
}

// activations are one stage's frames for all the segments of a pass.
type activations struct {
	values torch.Tensor // [rows, width]
	parts  []part       // one for each segment
}

// part says which positions of a segment are held, and from which row on.
type part struct {
	span
	row int
}

// appendRows appends the row of each position. One that is not held takes the nearest that is: it
// either sees only padding, as that one does, or fills up a block and affects nothing that is kept.
func (p part) appendRows(rows []int, positions span) []int {
	for position := positions.first; position < positions.end; position++ {
		rows = append(rows, p.row+min(max(position, p.first), p.end-1)-p.first)
	}
	return rows
}

func (p *pass) run(features []torch.Tensor) {
	x := p.input(features)
	p.offer(x, place{})
	for stage := 1; stage <= p.deepest; stage++ {
		if tap := p.averagedTap(); tap != "" && stage == p.deepest {
			p.offerMeans(x, tap)
			return
		}
		x.values = torch.Compute(func() torch.Tensor {
			x = p.convolve(x, stage)
			p.offer(x, place{stage: stage})
			if gate := (place{stage: stage, gated: true}); stage < p.deepest || len(p.tapsAt(gate)) > 0 {
				x.values = x.values.GLU(1)
				p.offer(x, gate)
			}
			return x.values
		})
	}
}

// input joins the segments' features, whose row 0 is position -1.
func (p *pass) input(features []torch.Tensor) (x activations) {
	var values []torch.Tensor
	row := 0
	for _, s := range p.segments {
		held := p.computed(s, 0, p.deepest, p.batch.KeepPadding)
		values = append(values, features[s.clip].Narrow(0, held.first+1, held.length()))
		x.parts = append(x.parts, part{held, row})
		row += held.length()
	}
	x.values = torch.Cat(0, values...)
	return x
}

// convolve frees x. Each segment has blocks of its own, so that no clip affects another's rounding.
func (p *pass) convolve(x activations, stage int) (y activations) {
	defer x.values.Free()
	conv := p.convolution(stage, p.batch.Bulk)
	reads, yields := conv.block()
	var rows []int
	for i, s := range p.segments {
		held := p.computed(s, stage, p.deepest, p.batch.KeepPadding)
		y.parts = append(y.parts, part{held, len(rows) / reads * yields})
		for first := held.first; first < held.end; first += yields {
			rows = x.parts[i].appendRows(rows, span{first, first + reads})
		}
	}
	y.values = torch.Compute(func() torch.Tensor { return conv.apply(x.values, torch.From(rows, len(rows)/reads, reads)) })
	return y
}

func (p *pass) tapsAt(at place) (taps []string) {
	for _, tap := range p.batch.Taps {
		if p.places[tap] == at {
			taps = append(taps, tap)
		}
	}
	return taps
}

// offer emits each segment's frames, if they were asked for.
func (p *pass) offer(x activations, at place) {
	for _, tap := range p.tapsAt(at) {
		for i, s := range p.segments {
			kept := p.kept(s, at.stage, p.batch.KeepPadding)
			clip := p.keptOfClip(s.clipFrames, at.stage, p.batch.KeepPadding)
			torch.Scoped(func() {
				p.emit(encoder.Piece{Clip: s.clip, Tap: tap, First: kept.first - clip.first, Frames: x.frames(i, kept)})
			})
		}
	}
}

func (x activations) frames(segment int, positions span) torch.Tensor {
	held := x.parts[segment]
	if positions.first >= held.first && positions.end <= held.end {
		return x.values.Narrow(0, held.row+positions.first-held.first, positions.length())
	}
	return x.values.IndexSelect(0, torch.From(held.appendRows(nil, positions)))
}
