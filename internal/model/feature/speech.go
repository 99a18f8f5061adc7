package feature

import (
	"fmt"
	"sync"

	"soundbite/asr"
	"soundbite/encoder"
	"soundbite/expr"
	"soundbite/extract"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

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
	features, err := asr.NewFeatures(*source.Info.Alphabet, c.Decoding, lists.Map(chosen, expr.Expr.String)...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e, err)
	}
	if features.NeedsText() {
		c.set.needs = append(c.set.needs, "text")
	}
	d := c.Decoding
	if d.LM != nil {
		c.inputs = append(c.inputs, d.LM.Checksum)
	}
	c.inputs = append(c.inputs, checksum.Of(asr.Version, d.Beam, d.Threshold, d.LMWeight, d.WordScore))
	scores, _ := source.Tap(encoder.Scores)
	leaf := extract.Leaf{Name: source.Qualified(scores.Name), Source: source, Taps: []encoder.Tap{scores}, Pool: extract.Pool{Kind: extract.Frames}, Width: scores.Width}
	return &asrNode{place: c.place("asr", owner, features.Names()), features: features, scores: c.share(leaf, "")}, nil
}

type asrNode struct {
	place
	features *asr.Features
	scores   *extract.Leaf
	// measured saves a beam search in every fold of a set that learns.
	measured sync.Map
}

func (n *asrNode) values(p *pass) (Values, error) {
	return p.lazy(n.features.Names(), func(i int) (matrix.Dense, error) {
		clip := p.Clips[i]
		key := [2]string{p.Keys[i], clip.Text}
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
		if p.Keys[i] != "" {
			n.measured.Store(key, matrix.Vector(values))
		}
		return matrix.Vector(values), nil
	}), nil
}
