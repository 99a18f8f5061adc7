package feature

import (
	"fmt"

	"soundbite/cbp"
	"soundbite/encoder"
	"soundbite/expr"
	"soundbite/extract"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/checksum"
	"soundbite/matrix"
)

// maxFusedWidth limits the sum of the widths of one set's fusions.
const maxFusedWidth = 4 * cbp.MaxWidth

func (c *compiler) fusedWidth(e expr.Expr) (width int, err error) {
	if len(e.Args) != 3 {
		return 0, fmt.Errorf("%s: give two operands and a width, as in %s(layer10,layer13,1000)", e, e.Name)
	}
	if err := expr.Number(&width, 1, cbp.MaxWidth)(e.Args[2].String()); err != nil {
		return 0, fmt.Errorf("%s: the width %w", e, err)
	}
	if c.fused += width; c.fused > maxFusedWidth {
		return 0, fmt.Errorf("%s: the widths of one feature set's fusions add up past the limit of %d", e, maxFusedWidth)
	}
	return width, nil
}

func (c *compiler) cbp(e expr.Expr, pool extract.Pool) (node, error) {
	width, err := c.fusedWidth(e)
	if err != nil {
		return nil, err
	}
	operands, err := c.operands(e.Args[:2], pool, false)
	if err != nil {
		return nil, err
	}
	return cbpNode{c.place("cbp", operands[0], operands[1], width), operands, width}, nil
}

func (c *compiler) frameCBP(e expr.Expr, pool extract.Pool) (node, error) {
	width, err := c.fusedWidth(e)
	if err != nil {
		return nil, err
	}
	source, a, b, err := c.pairedTaps(e)
	if err != nil {
		return nil, err
	}
	at := c.place("framecbp", source.Qualified(a.Name), source.Qualified(b.Name), width)
	tables := sketches(c.Stored, c.set.sketches, at, c.Seed, width, a.Width, b.Width)
	fusion, err := cbp.New(tables[0], tables[1], width)
	if err != nil || tables[0].Cols != a.Width || tables[1].Cols != b.Width {
		return nil, fmt.Errorf("%s: the stored sketches do not fit its taps", e)
	}
	leaf := extract.Leaf{Name: at.String(), Source: source, Taps: []encoder.Tap{a, b}, Fusion: fusion, Pool: pool, Width: width}
	return c.pooled(leaf, checksum.Of(tables[0].Data, tables[1].Data)), nil
}

// pairedTaps returns the operands of framecbp, whose frames must correspond.
func (c *compiler) pairedTaps(e expr.Expr) (source *extract.Source, a, b encoder.Tap, err error) {
	unpaired := fmt.Errorf("%s: framecbp needs two taps of one encoder with the same frames (cbp fuses any features)", e)
	if len(e.Args[0].Args) > 0 || len(e.Args[1].Args) > 0 {
		return nil, a, b, unpaired
	}
	if source, a, err = c.Sources.tap(e.Args[0].String()); err != nil {
		return nil, a, b, err
	}
	other, b, err := c.Sources.tap(e.Args[1].String())
	switch {
	case err != nil:
	case other != source || a.Step != b.Step || a.Step == 0 || (source == c.Sources.signal && a.Name != b.Name):
		err = unpaired
	case c.KeepPadding:
		err = fmt.Errorf("%s: framecbp pairs the frames that are centred on the audio, so leave out --keep-padding", e)
	}
	return source, a, b, err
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

type cbpNode struct {
	place
	operands []node
	width    int
}

func (n cbpNode) values(p *pass) (Values, error) {
	operands, err := p.each(n.operands)
	if err != nil {
		return Values{}, err
	}
	first, err := p.aligned(operands, 0, n) // for the operands' widths
	if err != nil {
		return Values{}, err
	}
	tables := sketches(p.state, p.state, n.place, p.seed, n.width, first[0].Cols, first[1].Cols)
	fusion, err := cbp.New(tables[0], tables[1], n.width)
	if err != nil {
		return Values{}, fmt.Errorf("%s: %w", n, err)
	}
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
	}), nil
}
