package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/torch"
)

// Predictor is a model with its encoders open, and a question to answer. It is a value, whose copies share the
// encoders, and it is safe for concurrent use.
type Predictor struct {
	// Model has the heads that the question asks for.
	Model   *Model
	Runtime *torch.Runtime
	// Windows are those that the Question cuts a recording into, in a Timeline.
	Question recipe.Question
	Windows  recipe.Windows

	encoders *Encoders
	sets     map[*Head]*feature.Set
}

// Open loads a model's encoders, and refuses weights other than those that it was trained on. Columns are
// those of the corpus to predict, if there is one. The caller must Close the predictor.
func (m *Model) Open(ctx context.Context, use recipe.Use, columns []string) (Predictor, error) {
	m, windows, err := m.Asked(use.Question)
	if err != nil {
		return Predictor{}, err
	}
	grids := lists.Map(m.Heads, func(head *Head) recipe.Grid { return head.Grid })
	system, err := m.System.WithGrids(grids...).Overridden(use.Overrides)
	if err != nil {
		return Predictor{}, err
	}
	var trainedOn []string
	for _, head := range m.Heads {
		trainedOn = slices.AppendSeq(trainedOn, maps.Values(head.Checksums))
	}
	encoders, err := OpenEncoders(ctx, system, use.Machine, trainedOn...)
	if err != nil {
		return Predictor{}, err
	}
	p := Predictor{
		Model: m, Runtime: encoders.Runtime, Question: use.Question, Windows: windows,
		encoders: encoders, sets: map[*Head]*feature.Set{},
	}
	planner := encoders.Planner(system, columns) // one for all heads, so that they share their leaves
	for i, grid := range system.AllGrids() {
		p.sets[m.Heads[i]], err = encoders.rebuild(planner, m.Heads[i], grid)
		if err != nil {
			return Predictor{}, errors.Join(err, p.Close())
		}
	}
	return p, nil
}

// OpenForSamples is Open for a model that needs nothing of a clip but its samples.
func (m *Model) OpenForSamples(ctx context.Context, use recipe.Use) (Predictor, error) {
	p, err := m.Open(ctx, use, nil)
	if err != nil {
		return p, err
	}
	if err := p.FromSamples(); err != nil {
		return p, errors.Join(err, p.Close())
	}
	return p, nil
}

// Close frees the encoders, once the calls in progress have ended.
func (p Predictor) Close() error { return p.encoders.Close() }

// Asking returns a predictor on the same encoders, for another question.
func (p Predictor) Asking(q recipe.Question) (_ Predictor, err error) {
	p.Question = q
	p.Model, p.Windows, err = p.Model.Asked(q)
	return p, err
}

// Sets returns each head's features.
func (p Predictor) Sets() []*feature.Set {
	return lists.Map(p.Model.Heads, func(head *Head) *feature.Set { return p.sets[head] })
}

// FromSamples refuses a model that needs more of a clip than its samples.
func (p Predictor) FromSamples() error {
	return cmp.Or(lists.Map(p.Sets(), (*feature.Set).FromSamples)...)
}

// Leaves returns what Apply needs of each clip.
func (p Predictor) Leaves() (leaves []*extract.Leaf) {
	for _, set := range p.Sets() {
		leaves = lists.AppendNew(leaves, set.Leaves...)
	}
	if p.needsSignal() {
		leaves = append(leaves, p.encoders.Silence)
	}
	return leaves
}

func (p Predictor) needsSignal() bool {
	return slices.ContainsFunc(p.Model.Heads, func(head *Head) bool { return head.NeedsSignal })
}

// Predict answers for whole clips in memory. It fails if any cannot be used.
func (p Predictor) Predict(ctx context.Context, clips ...Audio) ([]prediction.Row, error) {
	in, err := p.encoders.encode(ctx, p.Runtime, p.Leaves(), clips)
	if err != nil {
		return nil, err
	}
	return p.Apply(ctx, in)
}

// predictWindows is Predict, but spares the encoder the windows without a signal, of which a day has many.
func (p Predictor) predictWindows(ctx context.Context, windows []Audio) ([]prediction.Row, error) {
	mayBeRefused := len(windows[0].Samples) < int(recipe.MinWindow/encoder.SampleTime) // as too short, signal or none
	if len(p.Model.Heads) > 1 || !p.needsSignal() || mayBeRefused {
		return p.Predict(ctx, windows...)
	}
	in, err := p.encoders.encode(ctx, p.Runtime, []*extract.Leaf{p.encoders.Silence}, windows)
	if err != nil {
		return nil, err
	}
	silent, err := Silent(p.encoders.Silence, in)
	if err != nil {
		return nil, err
	}
	rows := lists.Map(in.Clips, WithoutSignal)
	heard := lists.Where(lists.UpTo(len(windows)), func(i int) bool { return !silent[i] })
	if len(heard) == 0 {
		return rows, nil
	}
	head := p.Model.Heads[0]
	in, err = p.encoders.encode(ctx, p.Runtime, p.sets[head].Leaves, lists.Pick(windows, heard))
	if err != nil {
		return nil, err
	}
	answers, err := head.predict(ctx, p.sets[head], in, make([]bool, len(heard)))
	for i, answer := range answers {
		rows[heard[i]] = answer
	}
	return rows, err
}

// Apply answers for clips whose leaves are extracted.
func (p Predictor) Apply(ctx context.Context, in feature.Inputs) (rows []prediction.Row, err error) {
	var silent []bool
	if p.needsSignal() {
		silent, err = Silent(p.encoders.Silence, in)
		if err != nil {
			return nil, err
		}
	}
	for _, head := range p.Model.Heads {
		own, err := head.predict(ctx, p.sets[head], in, silent)
		if err != nil {
			return nil, err
		}
		if len(p.Model.Heads) == 1 {
			return own, nil
		}
		if rows == nil {
			rows = slices.Clone(own)
		}
		for i, row := range own {
			rows[i].Targets = append(rows[i].Targets, row.AsTarget(head.Target, head.Classes))
			rows[i].Note = cmp.Or(rows[i].Note, row.Note)
		}
	}
	return rows, nil
}

// rebuild compiles a head's features, as its grid now names them.
func (e *Encoders) rebuild(planner *feature.Planner, head *Head, grid recipe.Grid) (*feature.Set, error) {
	planner.Stored = head.State
	systems, err := combinations(planner, grid, head.Classes == nil)
	if err != nil {
		//nolint:errorlint // not wrapped: a fault in the model's recipe is none of the user's usage
		return nil, fmt.Errorf("%v (if the model's encoder or table has moved, pass --encoder or --table)", err)
	}
	if len(systems) != 1 || systems[0].Set.Members() != len(head.Members) || (systems[0].Top == nil) != (head.Tuning == nil) {
		return nil, errors.New("the model's features do not match its classifiers (train it again)")
	}
	system := systems[0]
	if err := e.checkWeights(system.Set.Checksums(), head.Checksums); err != nil {
		return nil, err
	}
	if head.Tuning == nil {
		return system.Set, nil
	}

	tuned, err := head.Tuning.Weights.In(system.Top.Source.Encoder)
	if err != nil {
		return nil, err
	}
	e.tuned = append(e.tuned, tuned)
	onTuned := *planner
	onTuned.Sources, onTuned.Leaves = e.Sources.Replacing(system.Top.Source, tuned), slices.Clip(planner.Leaves)
	systems, err = featureSets(&onTuned, grid)
	if err != nil {
		return nil, err
	}
	return systems[0].Set, nil
}

func (e *Encoders) checkWeights(found, trainedOn map[string]string) error {
	for _, source := range e.Sources.Opened() {
		if found[source.Name] != trainedOn[source.Name] {
			return fmt.Errorf("%s has checksum %s, and the model was trained on weights with checksum %s (pass those with --encoder)",
				source.Location, found[source.Name], trainedOn[source.Name])
		}
	}
	if found[feature.LanguageModel] != trainedOn[feature.LanguageModel] {
		return errors.New("the language model is not the one that the model was trained with (pass that with --lm)")
	}
	return nil
}
