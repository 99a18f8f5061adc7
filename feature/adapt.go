package feature

import (
	"fmt"
	"slices"

	"soundbite/encoder/signal"
	"soundbite/transform"
)

// The ways to adapt. Both turn features into z-scores within each speaker. ByCluster reads the speakers
// of the training clips only, and finds those of the others.
const (
	BySpeaker = "speaker"
	ByCluster = "cluster"
)

type adaptedNode struct{ node }

func adaptedIf(adapt bool, n node) node {
	if adapt {
		return adaptedNode{n}
	}
	return n
}

func (n adaptedNode) values(p *pass) (Values, error) {
	input, err := n.node.values(p)
	if err != nil {
		return Values{}, err
	}
	clips, err := input.All(p.ctx, p.Runtime.Threads())
	if err != nil {
		return Values{}, err
	}
	return Values{transform.InMemory(transform.Adapt(clips, p.groups)), input.Columns}, nil
}

// voices returns what speakers are told apart by: an early one of the set's pooled layers, as those
// keep most of the voice, or else the acoustic features.
func (c *compiler) voices() (node, error) {
	layers := slices.DeleteFunc(slices.Clone(c.set.Leaves), func(leaf *Leaf) bool {
		return leaf.Source == c.Sources.signal || leaf.Pool.Kind == Frames || leaf.Fusion != nil
	})
	if len(layers) > 0 {
		return leafNode{layers[len(layers)/3]}, nil
	}
	return c.tap(signal.Functionals, Pool{})
}

// speakers numbers the clips' speakers. With voices, only the training clips' names are read.
func (p *pass) speakers(voices node) ([]int, error) {
	groups := make([]int, len(p.Clips))
	numbers, counts := map[string]int{}, map[string]int{}
	var named, unnamed []int
	for row, clip := range p.Clips {
		known := voices == nil
		if !known && p.training != nil {
			_, known = slices.BinarySearch(p.training.Rows, row)
		}
		if !known {
			unnamed = append(unnamed, row)
			continue
		}
		if counts[clip.Speaker]++; counts[clip.Speaker] == 1 {
			numbers[clip.Speaker] = len(numbers)
		}
		named, groups[row] = append(named, row), numbers[clip.Speaker]
	}
	for _, row := range named {
		if clip := p.Clips[row]; clip.Speaker == "" {
			return nil, fmt.Errorf("%s has no speaker to adapt to (give a manifest with a speaker column, or train with --adapt cluster)", clip.File)
		} else if counts[clip.Speaker] < transform.MinAdaptClips {
			return nil, tooFew("speaker "+clip.Speaker, counts[clip.Speaker])
		}
	}
	if voices == nil {
		return groups, nil
	}
	clusters, err := p.cluster(voices, groups, unnamed)
	for i, cluster := range clusters {
		groups[unnamed[i]] = len(numbers) + cluster
	}
	return groups, err
}

// cluster finds the speakers of some rows, in a space that the training speakers define.
func (p *pass) cluster(voices node, speakers, rows []int) ([]int, error) {
	input, err := voices.values(p)
	if err != nil {
		return nil, err
	}
	var training *Training
	if p.training != nil {
		training = &Training{Rows: p.training.Rows, Seed: p.training.Seed}
		for _, speaker := range speakers {
			training.Targets = append(training.Targets, float64(speaker))
		}
	}
	state, err := p.fitted("voices", transform.Voices{}, input, training)
	switch {
	case err != nil || len(rows) == 0:
		return nil, err
	case len(rows) < transform.MinAdaptClips:
		return nil, tooFew("the set to predict", len(rows))
	}
	points, err := transform.Voices{}.Apply(p.ctx, p.Runtime, state, input.rows(rows))
	if err != nil {
		return nil, err
	}
	return transform.Cluster(points, p.seed), nil
}

func tooFew(whose string, clips int) error {
	return fmt.Errorf("too few clips to adapt on: %s has %d, and %d are needed (add clips, or do without --adapt)", whose, clips, transform.MinAdaptClips)
}
