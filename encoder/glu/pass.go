package glu

import (
	"slices"

	"soundbite/encoder"
	"soundbite/internal/plumbing/lists"
	"soundbite/nn"
	"soundbite/torch"
)

// pass takes some segments of a batch through the network together.
type pass struct {
	*Network
	batch    encoder.Batch
	emit     func(encoder.Piece)
	deepest  int // the depth of the last tap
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

// appendRows appends the row of each position. One that is not held sees only padding, as the nearest
// that is held does, and takes its row.
func (p part) appendRows(rows []int, positions span) []int {
	for position := positions.first; position < positions.end; position++ {
		rows = append(rows, p.row+min(max(position, p.first), p.end-1)-p.first)
	}
	return rows
}

// encode takes each clip's number of frames, and what gives the front end's output for a pass.
func (n *Network) encode(frames []int, input func([]segment) activations, batch encoder.Batch, emit func(encoder.Piece)) {
	p := pass{Network: n, batch: batch, emit: emit, deepest: slices.Max(append(lists.Map(batch.Taps, n.info.Depth), 0))}
	for _, p.segments = range n.schedule(frames, stageOf(p.deepest), batch.Halvings) {
		torch.Scoped(func() { p.run(input(p.segments)) })
	}
}

func (p *pass) run(x activations) {
	p.offer(x, 0)
	for depth := 1; depth <= p.deepest; depth++ {
		if depth == p.deepest && !isGate(depth) && p.batch.Averaged[p.info.Taps[depth].Name] != nil {
			p.offerMeans(x, depth)
			return
		}
		var lengths []int
		if !isGate(depth) {
			x, lengths = p.prepare(x, stageOf(depth))
		}
		input := x.values
		x.values = p.Forward(depth, input, lengths)
		input.Free()
		p.offer(x, depth)
	}
}

// prepare frees x. It returns the sequences that a stage's convolution reads, with the parts of its result.
func (p *pass) prepare(x activations, stage int) (y activations, lengths []int) {
	defer x.values.Free()
	var rows []int
	row, overlap := 0, p.layers[stage-1].kernel-1
	for i, s := range p.segments {
		held := p.computed(s, stage, stageOf(p.deepest), p.batch.KeepPadding)
		rows, lengths = x.parts[i].appendRows(rows, span{held.first, held.end + overlap}), append(lengths, held.length()+overlap)
		y.parts = append(y.parts, part{held, row})
		row += held.length()
	}
	y.values = pick(x.values, rows)
	return y, lengths
}

// offer emits each segment's frames at a tap, if they were asked for.
func (p *pass) offer(x activations, depth int) {
	tap := p.info.Taps[depth].Name
	if !slices.Contains(p.batch.Taps, tap) {
		return
	}
	for i, s := range p.segments {
		kept := p.kept(s, stageOf(depth), p.batch.KeepPadding)
		clip := p.keptOfClip(s.clipFrames, stageOf(depth), p.batch.KeepPadding)
		torch.Scoped(func() {
			frames := pick(x.values, x.parts[i].appendRows(nil, kept))
			p.emit(encoder.Piece{Clip: s.clip, Tap: tap, First: kept.first - clip.first, Frames: frames})
		})
	}
}

// pick is nn.Gather, without a copy where the rows follow each other.
func pick(x torch.Tensor, rows []int) torch.Tensor {
	for i, row := range rows {
		if row != rows[0]+i {
			return nn.Gather(x, rows)
		}
	}
	return x.Narrow(0, rows[0], len(rows))
}
