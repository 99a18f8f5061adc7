package feature

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
	"soundbite/matrix"
	"soundbite/torch"
)

// Inputs are the clips that sets are computed on.
type Inputs struct {
	Runtime *torch.Runtime
	Clips   []corpus.Clip
	// Keys identifies each clip's audio. It is empty for samples that came from memory.
	Keys []string
	// IsCopy marks degraded copies, which say nothing of their speakers. It is nil if there are none.
	IsCopy []bool
	// Load returns what was extracted for a clip. It is called concurrently.
	Load func(leaf *extract.Leaf, clip int) (matrix.Dense, error)
}

// Training says which of the Inputs a set may learn from.
type Training struct {
	Rows []int
	// Targets and Classes are as in classify.Dataset.
	Targets []float64
	Classes int
	Seed    uint64
}

// Values are a feature's rows for each of the Inputs, computed when they are loaded.
type Values struct {
	transform.Clips
	// Columns is nil if the values have no names.
	Columns []string
}

// All loads every clip.
func (v Values) All(ctx context.Context, threads int) ([]matrix.Dense, error) {
	clips := make([]matrix.Dense, v.Len)
	return clips, parallel.Each(ctx, threads, v.Len, func(i int) (err error) {
		clips[i], err = v.Load(i)
		return err
	})
}

func (v Values) rows(rows []int) transform.Clips {
	return transform.Clips{Len: len(rows), Load: func(i int) (matrix.Dense, error) { return v.Load(rows[i]) }}
}

// Names returns Columns or, if there are none, PREFIX.0 and so on.
func (v Values) Names(prefix string) ([]string, error) {
	if v.Columns != nil {
		return v.Columns, nil
	}
	first, err := v.Load(0)
	names := make([]string, first.Cols)
	for i := range names {
		names[i] = fmt.Sprintf("%s.%d", prefix, i)
	}
	return names, err
}

// Fit returns the values of each member, and the state that Apply needs to give other clips theirs.
// A set that does not learn needs no training rows.
func (s *Set) Fit(ctx context.Context, in Inputs, training Training) ([]Values, transform.State, error) {
	state := maps.Clone(s.sketches)
	values, err := s.values(&pass{ctx: ctx, Inputs: in, seed: s.seed, state: state, training: &training})
	return values, state, err
}

// Apply returns the values of each member under a fitted state.
func (s *Set) Apply(ctx context.Context, in Inputs, state transform.State) ([]Values, error) {
	p := &pass{ctx: ctx, Inputs: in, seed: s.seed, state: transform.State{}}
	maps.Copy(p.state, state)
	return s.values(p)
}

// ApplyUnadapted is Apply, but a set that adapts takes the statistics of a typical training speaker in place
// of the clips' own.
func (s *Set) ApplyUnadapted(ctx context.Context, in Inputs, state transform.State) ([]Values, error) {
	return s.values(&pass{ctx: ctx, Inputs: in, seed: s.seed, state: maps.Clone(state), unadapted: true})
}

func (s *Set) values(p *pass) (all []Values, err error) {
	if s.adapt != "" && !p.unadapted {
		if p.groups, err = p.speakers(s.voices); err != nil {
			return nil, err
		}
	}
	return p.each(s.members)
}

// pass is one walk over a set's nodes. With training it fills the state; without, it reads it.
type pass struct {
	ctx context.Context
	Inputs
	seed     uint64
	state    transform.State
	training *Training
	// groups holds each clip's speaker, if the set adapts.
	groups    []int
	unadapted bool
}

// fitted fits a transform on the training rows or, without any, picks its part from the state.
func (p *pass) fitted(at place, t transform.Transform, input Values, training *Training) (transform.State, error) {
	prefix := at.String() + "/"
	if training == nil || !t.Learns() {
		state := transform.State{}
		for key, value := range p.state {
			if name, own := strings.CutPrefix(key, prefix); own {
				state[name] = value
			}
		}
		return state, nil
	}
	state, err := t.Fit(p.ctx, p.Runtime, transform.Training{
		Clips: input.rows(training.Rows), Targets: lists.Pick(training.Targets, training.Rows), Classes: training.Classes,
		Columns: input.Columns, Seed: checksum.Seed(training.Seed, prefix),
	})
	for name, value := range state {
		p.state[prefix+name] = value
	}
	return state, err
}

func (p *pass) each(nodes []node) ([]Values, error) {
	all := make([]Values, len(nodes))
	for i, n := range nodes {
		var err error
		if all[i], err = n.values(p); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (p *pass) lazy(columns []string, load func(clip int) (matrix.Dense, error)) Values {
	return Values{transform.Clips{Len: len(p.Clips), Load: load}, columns}
}

// aligned loads one clip of each operand. One that sums up the clip is repeated for every chunk of the others.
func (p *pass) aligned(operands []Values, clip int, call node) ([]matrix.Dense, error) {
	parts, rows := make([]matrix.Dense, len(operands)), 1
	for i, operand := range operands {
		var err error
		if parts[i], err = operand.Load(clip); err != nil {
			return nil, err
		}
		rows = max(rows, parts[i].Rows)
	}
	for i, part := range parts {
		if part.Rows == 1 && rows > 1 {
			parts[i] = matrix.Dense{Rows: rows, Cols: part.Cols, Data: slices.Repeat(part.Data, rows)}
		} else if part.Rows != rows {
			return nil, fmt.Errorf("%s: for %s, one operand has %d rows and another %d (pool them, or use taps with the same frames)",
				call, p.Clips[clip].File, part.Rows, rows)
		}
	}
	return parts, nil
}

// Means gives each clip one row, the mean of its own.
func (v Values) Means() Values {
	load := v.Load
	v.Load = func(clip int) (matrix.Dense, error) {
		rows, err := load(clip)
		mean := matrix.New(1, rows.Cols)
		for row := range rows.Rows {
			for i, value := range rows.Row(row) {
				mean.Data[i] += value / float32(rows.Rows)
			}
		}
		return mean, err
	}
	return v
}

// Values returns those of a set that learns nothing, with a name for every column.
func (s *Set) Values(ctx context.Context, in Inputs) (Values, error) {
	members, _, err := s.Fit(ctx, in, Training{})
	if err != nil {
		return Values{}, err
	}
	members[0].Columns, err = members[0].Names(s.Name)
	return members[0], err
}
