// Package feature compiles feature expressions, such as cbp(layer10,layer13,1000), into plans.
//
// A plan has two parts. Its leaves are what a pass over the audio yields; package extract computes and
// caches them. Its sets join the leaves, and are fitted in each fold where they learn.
package feature

import (
	"fmt"
	"slices"
	"strings"

	"soundbite/asr"
	"soundbite/cbp"
	"soundbite/encoder"
	"soundbite/internal/checksum"
	"soundbite/internal/expr"
	"soundbite/torch"
	"soundbite/transform"
)

// version rises when the arithmetic of decoding or pooling changes, so that cached leaves are not reused.
const version = 1

// Leaf is one tap, or the fusion of two taps' frames, pooled.
type Leaf struct {
	// Name is the leaf's expression, and Key identifies its values for a given clip.
	Name, Key   string
	Source      *Source
	Taps        []encoder.Tap
	Fusion      *cbp.Pooling
	Pool        Pool
	KeepPadding bool
	// Width is that of a pooled row.
	Width int
}

// Rows returns how many frames a clip has at the leaf's taps, and how many rows they are pooled into.
func (l *Leaf) Rows(samples int) (frames, rows int) {
	frames = l.Source.Encoder.Frames(l.Taps[0].Name, samples, l.KeepPadding)
	return frames, l.Pool.Rows(samples, frames)
}

// Set is one item of a list of features.
type Set struct {
	// Name is the expression as it was typed, without ranges.
	Name string
	// Key identifies the set's values for given clips.
	Key    string
	Leaves []*Leaf
	// Learns says that the set must be fitted on training clips.
	Learns bool
	// Sequential says that a clip may have several rows.
	Sequential bool
	// Needs lists the manifest's columns that it reads.
	Needs []string

	members  []node
	sketches transform.State
	seed     uint64
	adapt    string
	// voices is what speakers are told apart by, for ByCluster.
	voices node
}

// Leaf returns the leaf that is all there is to the set, or nil.
func (s *Set) Leaf() *Leaf {
	if only, ok := s.members[0].(leafNode); ok && len(s.members) == 1 {
		return only.Leaf
	}
	return nil
}

// Members returns the number of classifiers that the set feeds: one, or one for each operand of vote.
func (s *Set) Members() int { return len(s.members) }

// Planner compiles expressions, and shares the leaves that they have in common.
type Planner struct {
	Sources     *Sources
	KeepPadding bool
	Precision   torch.Precision
	Seed        uint64
	// Adapt is "", BySpeaker or ByCluster.
	Adapt string
	// Annotations are the corpus's columns, which an imported table must not offer as features.
	Annotations []string
	Decoding    asr.Options
	// Stored is a trained model's state, whose sketches replace those that the seed would give.
	Stored transform.State

	// Leaves are those of all sets so far.
	Leaves []*Leaf
}

// Compile returns the sets of a comma-separated list, without repeats.
func (p *Planner) Compile(list string, pool Pool) (sets []*Set, err error) {
	items, err := expr.Parse(list)
	if err == nil {
		items, err = p.Sources.expandList(items)
	}
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		if slices.ContainsFunc(sets, func(s *Set) bool { return s.Name == item.String() }) {
			continue
		}
		set, err := p.compileSet(item, pool)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func (p *Planner) compileSet(e expr.Expr, pool Pool) (*Set, error) {
	c := compiler{Planner: p, set: &Set{Name: e.String(), Sequential: pool.Kind == Chunks || pool.Kind == Frames, seed: p.Seed, adapt: p.Adapt, sketches: transform.State{}}, seen: map[string]int{}}
	members := []expr.Expr{e}
	if e.Name == "vote" && len(e.Args) > 0 {
		members = e.Args
	}
	for _, member := range members {
		root, err := c.compile(member, pool, p.Adapt != "")
		if err != nil {
			return nil, err
		}
		c.set.members = append(c.set.members, root)
		c.inputs = append(c.inputs, root.String())
	}
	var err error
	if p.Adapt == ByCluster {
		c.set.Learns = true
		c.set.voices, err = c.voices()
	}
	c.set.Key = checksum.Of(c.inputs, p.Seed, p.Adapt)
	return c.set, err
}

// leaf returns the plan's leaf for one tap, or for two and the tables that fuse them.
func (c *compiler) leaf(leaf Leaf, tables string) leafNode {
	if leaf.Taps[0].Step == 0 {
		leaf.Pool = Pool{Kind: Frames}
	}
	if leaf.Pool.Kind == MeanStd {
		leaf.Width *= 2
	}
	info, precision := leaf.Source.Info, c.Precision
	if leaf.Source == c.Sources.signal {
		precision = torch.Full
	}
	var taps []string
	for _, tap := range leaf.Taps {
		taps = append(taps, tap.Name)
	}
	leaf.Key = checksum.Of(version, info.Family, info.Version, info.Checksum, precision, strings.Join(taps, ","),
		tables, leaf.Width, leaf.Pool.Kind, leaf.Pool.Chunk, leaf.KeepPadding)
	i := slices.IndexFunc(c.Leaves, func(l *Leaf) bool { return l.Key == leaf.Key })
	if i < 0 {
		i, c.Leaves = len(c.Leaves), append(c.Leaves, &leaf)
	}
	c.set.Leaves, c.inputs = append(c.set.Leaves, c.Leaves[i]), append(c.inputs, leaf.Key)
	return leafNode{c.Leaves[i]}
}

// columns names the values of a leaf's rows, if its tap's have names.
func (l *Leaf) columns() (names []string) {
	switch {
	case l.Fusion != nil:
		return nil
	case l.Pool.Kind != MeanStd:
		return l.Taps[0].Columns
	}
	for _, statistic := range []string{"mean", "std"} {
		for _, column := range l.Taps[0].Columns {
			names = append(names, fmt.Sprintf("%s.%s", column, statistic))
		}
	}
	return names
}
