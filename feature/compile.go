package feature

import (
	"fmt"
	"strings"

	"soundbite/asr"
	"soundbite/audio"
	"soundbite/cbp"
	"soundbite/encoder"
	"soundbite/internal/checksum"
	"soundbite/internal/expr"
	"soundbite/internal/featurefile"
	"soundbite/transform"
)

// compiler turns the expression of one set into nodes.
type compiler struct {
	*Planner
	set *Set
	// inputs identifies all that the set's values depend on, beside the clips.
	inputs []string
	seen   map[string]int
}

// place names a node by its call and by which occurrence of that call it is. It seeds the node, and
// prefixes its part of a State.
func (c *compiler) place(name string, arguments ...any) place {
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		words[i] = fmt.Sprint(argument)
	}
	call := name + "(" + strings.Join(words, ",") + ")"
	if c.seen[call]++; c.seen[call] > 1 {
		call = fmt.Sprintf("%s#%d", call, c.seen[call])
	}
	return place(call)
}

// compile builds a node. Adaptation goes beneath concatenation, selection and normalisation, and above
// all else: Kaya et al. adapt Fisher vectors before their power and L2 normalisation.
func (c *compiler) compile(e expr.Expr, pool Pool, adapt bool) (n node, err error) {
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

func (c *compiler) tap(name string, pool Pool) (node, error) {
	source, tap, err := c.Sources.tap(name)
	if err != nil {
		return nil, err
	}
	return c.leaf(Leaf{
		Name: source.Qualified(tap.Name), Source: source, Taps: []encoder.Tap{tap},
		Pool: pool, KeepPadding: c.KeepPadding, Width: tap.Width,
	}, ""), nil
}

func (c *compiler) operands(args []expr.Expr, pool Pool, adapt bool) ([]node, error) {
	nodes := make([]node, len(args))
	for i, arg := range args {
		var err error
		if nodes[i], err = c.compile(arg, pool, adapt); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (c *compiler) concat(e expr.Expr, pool Pool, adapt bool) (node, error) {
	if len(e.Args) == 0 {
		return nil, fmt.Errorf("concat needs operands, as in concat(block2,block4)")
	}
	operands, err := c.operands(e.Args, pool, adapt)
	return concatNode{c.place("concat", operands), operands}, err
}

func (c *compiler) transform(e expr.Expr, pool Pool, adapt bool) (node, error) {
	t, err := transform.Parse(e)
	if err != nil {
		return nil, err
	}
	if t.OnFrames() {
		pool = Pool{Kind: Frames}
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

func fusedWidth(e expr.Expr) (width int, err error) {
	if len(e.Args) != 3 {
		return 0, fmt.Errorf("%s: give two operands and a width, as in %s(layer10,layer13,1000)", e, e.Name)
	}
	if err := expr.Number(&width, 1, cbp.MaxWidth)(e.Args[2].String()); err != nil {
		return 0, fmt.Errorf("%s: the width %w", e, err)
	}
	return width, nil
}

func (c *compiler) cbp(e expr.Expr, pool Pool) (node, error) {
	width, err := fusedWidth(e)
	if err != nil {
		return nil, err
	}
	operands, err := c.operands(e.Args[:2], pool, false)
	if err != nil {
		return nil, err
	}
	return cbpNode{c.place("cbp", operands[0], operands[1], width), operands, width}, nil
}

func (c *compiler) frameCBP(e expr.Expr, pool Pool) (node, error) {
	width, err := fusedWidth(e)
	if err != nil {
		return nil, err
	}
	source, a, err := c.Sources.tap(e.Args[0].String())
	if err != nil {
		return nil, err
	}
	other, b, err := c.Sources.tap(e.Args[1].String())
	switch {
	case err != nil:
		return nil, err
	case other != source || a.Step != b.Step || a.Step == 0 || (source == c.Sources.signal && a.Name != b.Name):
		return nil, fmt.Errorf("%s: framecbp needs two taps of one encoder with the same frames (cbp fuses any features)", e)
	case c.KeepPadding:
		return nil, fmt.Errorf("%s: framecbp pairs the frames that are centred on the audio, so leave out --keep-padding", e)
	}
	at := c.place("framecbp", source.Qualified(a.Name), source.Qualified(b.Name), width)
	tables := sketches(c.Stored, c.set.sketches, at, c.Seed, width, a.Width, b.Width)
	fusion, err := cbp.New(tables[0], tables[1], width)
	if err != nil || tables[0].Cols != a.Width || tables[1].Cols != b.Width {
		return nil, fmt.Errorf("%s: the stored sketches do not fit its taps", e)
	}
	leaf := Leaf{Name: at.String(), Source: source, Taps: []encoder.Tap{a, b}, Fusion: fusion, Pool: pool, Width: width}
	return c.leaf(leaf, checksum.Of(tables[0].Data, tables[1].Data)), nil
}

func (c *compiler) file(e expr.Expr) (node, error) {
	if len(e.Args) != 1 || e.Args[0].Name == "" {
		return nil, fmt.Errorf("%s: give a path, as in file(features.csv)", e)
	}
	digest, err := audio.Digest(e.Args[0].Name)
	if err != nil {
		return nil, err
	}
	table, err := featurefile.Open(e.Args[0].Name, c.Annotations...)
	c.inputs = append(c.inputs, digest)
	c.set.Sequential = true
	return fileNode{c.place("file"), table}, err
}

func (c *compiler) asr(e expr.Expr) (node, error) {
	var owner string
	chosen, err := e.Bind(map[string]expr.Setting{"encoder": func(name string) error { owner = name; return nil }})
	if err != nil {
		return nil, err
	}
	source, err := c.Sources.Recogniser(owner)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range chosen {
		names = append(names, name.String())
	}
	features, err := asr.NewFeatures(*source.Info.Alphabet, c.Decoding, names...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e, err)
	}
	if features.NeedsText() {
		c.set.Needs = append(c.set.Needs, "text")
	}
	decoding := c.Decoding
	if decoding.LM != nil {
		c.inputs, decoding.LM = append(c.inputs, decoding.LM.Checksum), nil
	}
	c.inputs = append(c.inputs, checksum.Of(asr.Version, decoding))
	scores, _ := source.tap(encoder.Scores)
	leaf := Leaf{Name: source.Qualified(scores.Name), Source: source, Taps: []encoder.Tap{scores}, Pool: Pool{Kind: Frames}, Width: scores.Width}
	return &asrNode{place: c.place("asr", owner, features.Names()), features: features, scores: c.leaf(leaf, "").Leaf}, nil
}
