package feature

import (
	"fmt"

	"soundbite/internal/model/transform"
	"soundbite/matrix"
)

// node is one call of an expression. String gives its place in the set.
type node interface {
	fmt.Stringer
	values(p *pass) (Values, error)
}

// place names a node. It seeds the node, and prefixes its part of a State.
type place string

func (p place) String() string { return string(p) }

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
