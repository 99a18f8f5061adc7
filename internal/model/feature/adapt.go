package feature

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/encoder/signal"
	"soundbite/extract"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/lists"
)

// The ways to adapt. Both turn features into z-scores within each speaker. ByCluster reads the speakers
// of the training clips only, and finds those of the others.
const (
	BySpeaker = "speaker"
	ByCluster = "cluster"
)

// typicalSpeaker starts the keys under which a state holds the statistics of a typical training speaker.
const typicalSpeaker = "typical speaker/"

// HasTypicalSpeaker reports whether a state is of a set that adapts, and can also do without.
// Those of format 2 and earlier cannot.
func HasTypicalSpeaker(state transform.State) bool {
	for key := range state {
		if strings.HasPrefix(key, typicalSpeaker) {
			return true
		}
	}
	return false
}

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
	key := typicalSpeaker + n.String()
	if p.unadapted {
		scaled, err := transform.AdaptAs(clips, p.state[key])
		return Values{transform.InMemory(scaled), input.Columns}, err
	}
	adapted, typical := transform.AdaptOn(clips, p.groups, p.originals(lists.UpTo(len(clips))))
	if p.training != nil {
		p.state[key] = typical
	}
	return Values{transform.InMemory(adapted), input.Columns}, nil
}

// originals leaves the copies out of some rows.
func (in Inputs) originals(rows []int) []int {
	return slices.DeleteFunc(slices.Clone(rows), in.isCopy)
}

func (in Inputs) isCopy(row int) bool { return in.IsCopy != nil && in.IsCopy[row] }

// voices returns what speakers are told apart by: an early one of the set's pooled layers, as those
// keep most of the voice, or else the acoustic features.
func (c *compiler) voices() (node, error) {
	layers := slices.DeleteFunc(slices.Clone(c.set.Leaves), func(leaf *extract.Leaf) bool {
		return leaf.Source == c.Sources.signal || leaf.Pool.Kind == extract.Frames || leaf.Fusion != nil
	})
	if len(layers) > 0 {
		return leafNode{layers[len(layers)/3]}, nil
	}
	return c.tap(signal.Functionals, extract.Pool{})
}

// speakers numbers each clip's speaker. With voices, only the training clips' names are read.
func (p *pass) speakers(voices node) ([]int, error) {
	named := slices.Repeat([]bool{voices == nil}, len(p.Clips))
	if p.training != nil {
		for _, row := range p.training.Rows {
			named[row] = true
		}
	}
	groups, count, err := p.numberSpeakers(named)
	if err == nil && p.training != nil {
		err = p.checkLabelsVary(named)
	}
	if err != nil || voices == nil {
		return groups, err
	}
	var unnamed []int
	for row := range p.Clips {
		if !named[row] {
			unnamed = append(unnamed, row)
		}
	}
	clusters, err := p.cluster(voices, groups, unnamed)
	for i, cluster := range clusters {
		groups[unnamed[i]] = count + cluster
	}
	return groups, err
}

// CheckSpeakers refuses clips whose speakers cannot be adapted to.
func CheckSpeakers(clips []corpus.Clip) error {
	p := pass{Inputs: Inputs{Clips: clips}}
	_, _, err := p.numberSpeakers(slices.Repeat([]bool{true}, len(clips)))
	return err
}

// numberSpeakers numbers the speakers of the named clips from 0, and returns how many there are.
func (p *pass) numberSpeakers(named []bool) (groups []int, count int, err error) {
	groups = make([]int, len(p.Clips))
	numbers, clips := map[string]int{}, map[string]int{}
	for row, clip := range p.Clips {
		if !named[row] {
			continue
		}
		if clip.Speaker == "" {
			return nil, 0, fmt.Errorf("%s has no speaker to adapt to (give a manifest with a speaker column, or train with --adapt cluster)", clip.File)
		}
		if _, known := numbers[clip.Speaker]; !known {
			numbers[clip.Speaker] = len(numbers)
		}
		if !p.isCopy(row) {
			clips[clip.Speaker]++
		}
		groups[row] = numbers[clip.Speaker]
	}
	for _, speaker := range slices.Sorted(maps.Keys(clips)) {
		if clips[speaker] < transform.MinAdaptClips {
			return nil, 0, tooFew("speaker "+speaker, clips[speaker])
		}
	}
	return groups, len(numbers), nil
}

// checkLabelsVary refuses a speaker whose clips nearly all have one label that is much less common among
// the others. Taking away that speaker's mean would take away the label.
func (p *pass) checkLabelsVary(named []bool) error {
	const nearlyAll, muchLess = 0.9, 0.2
	bySpeaker, byLabel, clips, all := map[string]map[string]float64{}, map[string]float64{}, map[string]float64{}, 0.0
	for row, clip := range p.Clips {
		if !named[row] || clip.Label == "" {
			continue
		}
		if bySpeaker[clip.Speaker] == nil {
			bySpeaker[clip.Speaker] = map[string]float64{}
		}
		bySpeaker[clip.Speaker][clip.Label]++
		byLabel[clip.Label]++
		clips[clip.Speaker]++
		all++
	}
	for _, speaker := range slices.Sorted(maps.Keys(bySpeaker)) {
		for label, count := range bySpeaker[speaker] {
			own, elsewhere := count/clips[speaker], (byLabel[label]-count)/(all-clips[speaker])
			if own >= nearlyAll && own-elsewhere >= muchLess {
				return fmt.Errorf("--adapt would remove the label along with the voice: %.0f of speaker %s's %.0f labelled clips are %q "+
					"(do without --adapt, or leave out the speakers who have one label)", count, speaker, clips[speaker], label)
			}
		}
	}
	return nil
}

// cluster finds the speakers of some rows, in a space that the training speakers define.
func (p *pass) cluster(voices node, speakers, rows []int) ([]int, error) {
	input, err := voices.values(p)
	if err != nil {
		return nil, err
	}
	var learner transform.Voices
	var training *Training
	if p.training != nil {
		training = &Training{Rows: p.originals(p.training.Rows), Seed: p.training.Seed}
		training.Targets = lists.Map(speakers, func(speaker int) float64 { return float64(speaker) })
		learner = transform.Voices{Labels: lists.Pick(p.training.Targets, training.Rows), Classes: p.training.Classes}
	}
	state, err := p.fitted("voices", learner, input, training)
	switch {
	case err != nil || len(rows) == 0:
		return nil, err
	case len(rows) < transform.MinAdaptClips:
		return nil, tooFew("the set to predict", len(rows))
	}
	points, err := learner.Apply(p.ctx, p.Runtime, state, input.rows(rows))
	if err != nil {
		return nil, err
	}
	return transform.Cluster(points, transform.LabelAxes(state), p.seed), nil
}

func tooFew(whose string, clips int) error {
	return fmt.Errorf("too few clips to adapt on: %s has %d, and %d are needed (add clips, check --group, or do without --adapt)", whose, clips, transform.MinAdaptClips)
}
