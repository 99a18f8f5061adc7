package feature

import (
	"time"

	"soundbite/asr"
	"soundbite/expr"
	"soundbite/extract"
	"soundbite/internal/ground/activity"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/checksum"
)

// Planner compiles expressions, and shares the leaves that they have in common.
type Planner struct {
	Sources     *Sources
	KeepPadding bool
	ClipLength  time.Duration
	Pauses      activity.Rule
	// Arithmetic is that of the runtime which will extract the leaves.
	Arithmetic string
	Seed       uint64
	// Adapt is "", BySpeaker or ByCluster.
	Adapt string
	// Annotations are the corpus's columns, which an imported table must not offer as features.
	Annotations []string
	Decoding    asr.Options
	// Stored is a trained model's state, whose sketches replace those that the seed would give.
	Stored transform.State

	// Leaves are those of all sets so far.
	Leaves []*extract.Leaf
	// Notes are sentences for the user on what those sets leave out.
	Notes []string

	imported map[string]importedTable // by path
}

// Compile returns the sets of a comma-separated list, without repeats.
func (p *Planner) Compile(list string, pool extract.Pool) (sets []*Set, err error) {
	items, err := expr.Parse(list)
	if err == nil {
		items, err = p.Sources.expandList(items)
	}
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	for _, item := range items {
		if listed[item.String()] {
			continue
		}
		listed[item.String()] = true
		set, err := p.compileSet(item, pool)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func (p *Planner) compileSet(e expr.Expr, pool extract.Pool) (*Set, error) {
	set := &Set{Name: e.String(), seed: p.Seed, adapt: p.Adapt, sketches: transform.State{}}
	c := compiler{Planner: p, set: set, seen: map[string]int{}}
	members := []expr.Expr{e}
	if e.Name == "vote" && len(e.Args) > 0 {
		members = e.Args
	}
	for _, member := range members {
		root, err := c.compile(member, pool, p.Adapt != "")
		if err != nil {
			return nil, err
		}
		set.members = append(set.members, root)
		c.inputs = append(c.inputs, root.String())
	}
	var err error
	if p.Adapt == ByCluster {
		set.Learns = true
		set.voices, err = c.voices()
	}
	set.Key, set.checksums = checksum.Of(c.inputs, p.Seed, p.Adapt), p.checksums(set)
	return set, err
}

func (p *Planner) checksums(set *Set) map[string]string {
	sums := map[string]string{}
	for _, leaf := range set.Leaves {
		if leaf.Source != p.Sources.signal {
			sums[leaf.Source.Name] = leaf.Source.Info.Checksum
		}
	}
	if p.Decoding.LM != nil {
		sums[LanguageModel] = p.Decoding.LM.Checksum
	}
	return sums
}
