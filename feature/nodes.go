package feature

import (
	"fmt"

	"sync"

	"soundbite/asr"
	"soundbite/cbp"
	"soundbite/internal/checksum"
	"soundbite/internal/featurefile"
	"soundbite/matrix"
	"soundbite/transform"
)

// node is one call of an expression. String gives its place in the set.
type node interface {
	fmt.Stringer
	values(p *pass) (Values, error)
}

type place string

func (p place) String() string { return string(p) }

type leafNode struct{ *Leaf }

func (n leafNode) String() string { return n.Name }

func (n leafNode) values(p *pass) (Values, error) {
	return p.lazy(n.columns(), func(clip int) (matrix.Dense, error) { return p.Load(n.Leaf, clip) }), nil
}

type fileNode struct {
	place
	table *featurefile.Table
}

func (n fileNode) values(p *pass) (Values, error) {
	return p.lazy(n.table.Columns, func(clip int) (matrix.Dense, error) { return n.table.Lookup(p.Clips[clip]) }), nil
}

type concatNode struct {
	place
	operands []node
}

func (n concatNode) values(p *pass) (Values, error) {
	operands, err := p.each(n.operands)
	if err != nil {
		return Values{}, err
	}
	var columns []string
	for i, operand := range operands {
		names, err := operand.Names(n.operands[i].String())
		if err != nil {
			return Values{}, err
		}
		columns = append(columns, names...)
	}
	return p.lazy(columns, func(clip int) (matrix.Dense, error) {
		parts, err := p.aligned(operands, clip, n)
		if err != nil {
			return matrix.Dense{}, err
		}
		joined := matrix.New(parts[0].Rows, len(columns))
		for row := range joined.Rows {
			rest := joined.Row(row)
			for _, part := range parts {
				rest = rest[copy(rest, part.Row(row)):]
			}
		}
		return joined, nil
	}), nil
}

type cbpNode struct {
	place
	operands []node
	width    int
}

// sketches returns the tables of a fusion's operands, as stored or else as the seed gives them, and keeps them in state.
func sketches(stored, state transform.State, at place, seed uint64, width int, inputs ...int) (tables []matrix.Dense) {
	for operand, count := range inputs {
		key := fmt.Sprintf("%s/sketch%d", at, operand)
		table, ok := stored[key]
		if !ok {
			table = cbp.NewSketch(checksum.Seed(seed, key), count, width)
		}
		state[key], tables = table, append(tables, table)
	}
	return tables
}

func (n cbpNode) values(p *pass) (Values, error) {
	operands, err := p.each(n.operands)
	if err != nil {
		return Values{}, err
	}
	first, err := p.aligned(operands, 0, n)
	if err != nil {
		return Values{}, err
	}
	tables := sketches(p.state, p.state, n.place, p.seed, n.width, first[0].Cols, first[1].Cols)
	fusion, err := cbp.New(tables[0], tables[1], n.width)
	return p.lazy(nil, func(clip int) (matrix.Dense, error) {
		parts, err := p.aligned(operands, clip, n)
		if err != nil {
			return matrix.Dense{}, err
		}
		fused, err := fusion.Fuse(parts[0], parts[1])
		if err == nil && !fused.Finite() {
			err = fmt.Errorf("%s: %s overflows float32 (put l2(...) around its operands)", p.Clips[clip].File, n)
		}
		return fused, err
	}), err
}

type transformNode struct {
	place
	transform transform.Transform
	input     node
}

func (n transformNode) values(p *pass) (Values, error) {
	input, err := n.input.values(p)
	if err != nil {
		return Values{}, err
	}
	state, err := p.fitted(n.place, n.transform, input, p.training)
	if err != nil {
		return Values{}, fmt.Errorf("%s: %w", n, err)
	}
	clips, err := n.transform.Apply(p.ctx, p.Runtime, state, input.Clips)
	if err != nil {
		return Values{}, fmt.Errorf("%s: %w", n, err)
	}
	return Values{transform.InMemory(clips), n.transform.Columns(state, input.Columns)}, nil
}

type asrNode struct {
	place
	features *asr.Features
	scores   *Leaf
	// measured saves a beam search in every fold of a set that learns.
	measured sync.Map
}

func (n *asrNode) values(p *pass) (Values, error) {
	return p.lazy(n.features.Names(), func(i int) (matrix.Dense, error) {
		clip := p.Clips[i]
		key := [2]any{clip.Segment, clip.Text}
		if known, ok := n.measured.Load(key); ok {
			return known.(matrix.Dense), nil
		}
		scores, err := p.Load(n.scores, i)
		if err != nil {
			return matrix.Dense{}, err
		}
		values, err := n.features.Measure(scores, float64(scores.Rows)*n.scores.Taps[0].Step.Seconds(), clip.Text)
		if err != nil {
			return matrix.Dense{}, fmt.Errorf("%s: %s: %w", clip.Origin, clip.File, err)
		}
		n.measured.Store(key, matrix.Vector(values))
		return matrix.Vector(values), nil
	}), nil
}
