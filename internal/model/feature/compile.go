package feature

import (
	"errors"
	"fmt"
	"strings"

	"soundbite/encoder"
	"soundbite/expr"
	"soundbite/extract"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/lists"
)

// compiler turns the expression of one set into nodes.
type compiler struct {
	*Planner
	set *Set
	// inputs identifies all that the set's values depend on, beside the clips.
	inputs []string
	// seen counts each call so far, and fused adds up the widths of the fusions.
	seen  map[string]int
	fused int
}

// place names a node by its call and by which occurrence of that call it is.
func (c *compiler) place(name string, arguments ...any) place {
	words := lists.Map(arguments, func(argument any) string { return fmt.Sprint(argument) })
	call := name + "(" + strings.Join(words, ",") + ")"
	if c.seen[call]++; c.seen[call] > 1 {
		call = fmt.Sprintf("%s#%d", call, c.seen[call])
	}
	return place(call)
}

// compile builds a node. Adaptation goes beneath concatenation, selection and normalisation, and above
// all else: Kaya et al. adapt Fisher vectors before their power and L2 normalisation.
func (c *compiler) compile(e expr.Expr, pool extract.Pool, adapt bool) (n node, err error) {
	switch {
	case e.Key != "":
		return nil, fmt.Errorf("%s: a feature is expected here, not a setting", e)
	case e.Name == "concat":
		return c.concat(e, pool, adapt)
	case transform.Is(e.Name):
		return c.transform(e, pool, adapt)
	case e.Name == "cbp":
		n, err = c.cbp(e, pool)
	case e.Name == "framecbp":
		n, err = c.frameCBP(e, pool)
	case e.Name == "file":
		n, err = c.file(e)
	case e.Name == "asr":
		n, err = c.asr(e)
	case e.Name == "vote":
		err = fmt.Errorf("%s: vote joins classifiers, so it stands outermost, around one or more features", e)
	case len(e.Args) > 0:
		err = fmt.Errorf("%s: unknown function %q (use concat, cbp, framecbp, vote, boaw, fisher, select, power, l2, asr or file)", e, e.Name)
	default:
		n, err = c.tap(e.Name, pool)
	}
	return adaptedIf(adapt, n), err
}

func (c *compiler) tap(name string, pool extract.Pool) (node, error) {
	source, tap, err := c.Sources.tap(name)
	if err != nil {
		return nil, err
	}
	return c.pooled(extract.Leaf{
		Name: source.Qualified(tap.Name), Source: source, Taps: []encoder.Tap{tap},
		Pool: pool, KeepPadding: c.KeepPadding, Width: tap.Width,
	}, ""), nil
}

func (c *compiler) operands(args []expr.Expr, pool extract.Pool, adapt bool) ([]node, error) {
	nodes := make([]node, len(args))
	for i, arg := range args {
		var err error
		if nodes[i], err = c.compile(arg, pool, adapt); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (c *compiler) concat(e expr.Expr, pool extract.Pool, adapt bool) (node, error) {
	if len(e.Args) == 0 {
		return nil, errors.New("concat needs operands, as in concat(block2,block4)")
	}
	operands, err := c.operands(e.Args, pool, adapt)
	return concatNode{c.place("concat", operands), operands}, err
}

func (c *compiler) transform(e expr.Expr, pool extract.Pool, adapt bool) (node, error) {
	t, err := transform.Parse(e)
	if err != nil {
		return nil, err
	}
	if t.OnFrames() {
		pool = extract.Pool{Kind: extract.Frames}
	}
	input, err := c.compile(e.Args[0], pool, adapt && !t.OnFrames())
	if err != nil {
		return nil, err
	}
	c.set.Learns = c.set.Learns || t.Learns()
	arguments := []any{input}
	for _, setting := range e.Args[1:] {
		arguments = append(arguments, setting)
	}
	return adaptedIf(adapt && t.OnFrames(), transformNode{c.place(e.Name, arguments...), t, input}), nil
}
