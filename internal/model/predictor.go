package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"soundbite/classify"
	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/novelty"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// Predictor is a model with its encoders open. It is safe for concurrent use.
type Predictor struct {
	*Pipeline
	Model *Model
	Set   *feature.Set

	// others predict the model's other targets.
	others []*Predictor
}

// NewPredictor rebuilds a model's features, for clips with the given columns, and refuses weights other than
// those that it was trained on. The plan is from the model's recipe.
func (p *Pipeline) NewPredictor(m *Model, columns []string) (*Predictor, error) {
	for _, part := range m.parts() {
		p.loader.TrainedOn = slices.AppendSeq(p.loader.TrainedOn, maps.Values(part.Checksums))
	}
	planner := p.Planner(columns)
	predictor, err := p.compile(m, planner)
	if err != nil {
		return nil, err
	}
	return predictor, predictor.compileOthers(planner)
}

func (p *Pipeline) compile(m *Model, planner *feature.Planner) (*Predictor, error) {
	planner.Stored = m.State
	systems, err := p.Systems(planner)
	if err != nil {
		//nolint:errorlint // not wrapped: a fault in the model's recipe is none of the user's usage
		return nil, fmt.Errorf("%v (if the model's encoder or table has moved, pass --encoder or --table)", err)
	}
	if len(systems) != 1 || systems[0].Set.Members() != len(m.Members) || (systems[0].top == nil) != (m.Tuning == nil) {
		return nil, errors.New("the model's features do not match its classifiers (train it again)")
	}
	sums := p.checksums(systems[0].Set)
	for _, source := range p.Sources.Opened() {
		if sums[source.Name] != m.Checksums[source.Name] {
			return nil, fmt.Errorf("%s has checksum %s, and the model was trained on weights with checksum %s (pass those with --encoder)",
				source.Location, sums[source.Name], m.Checksums[source.Name])
		}
	}
	if sums[lmKey] != m.Checksums[lmKey] {
		return nil, fmt.Errorf("%s is not the language model that the model was trained with (pass that with --lm)", p.Plan.LM)
	}
	predictor := &Predictor{Pipeline: p, Model: m, Set: systems[0].Set}
	if m.Tuning != nil {
		predictor.Set, err = p.tunedSet(*planner, systems[0], m.Tuning.Weights)
	}
	return predictor, err
}

// Open loads a model's encoders, to predict from samples. The caller must Close the predictor.
func (m *Model) Open(ctx context.Context, use recipe.Use) (*Predictor, error) {
	plan, err := m.Recipe.ForUse(use)
	if err != nil {
		return nil, err
	}
	p, err := Open(ctx, plan)
	if err != nil {
		return nil, err
	}
	predictor, err := p.NewPredictor(m, nil)
	if err == nil {
		err = predictor.Set.FromSamples()
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return predictor, nil
}

// Leaves returns what Apply needs of each clip.
func (p *Predictor) Leaves() []*extract.Leaf {
	leaves := slices.Clone(p.Set.Leaves)
	if p.Model.NeedsSignal {
		leaves = append(leaves, SilenceLeaf)
	}
	for _, other := range p.others {
		leaves = lists.AppendNew(leaves, other.Leaves()...)
	}
	return leaves
}

// Predict takes clips of 16 kHz samples. It fails if any cannot be used.
func (p *Predictor) Predict(ctx context.Context, clips ...[]float32) ([]prediction.Row, error) {
	in, err := p.encode(ctx, p.Leaves(), clips)
	if err != nil {
		return nil, err
	}
	return p.Apply(ctx, in)
}

// applyOwn is Apply for the model's own target.
func (p *Predictor) applyOwn(ctx context.Context, in feature.Inputs) ([]prediction.Row, error) {
	m := p.Model
	fitted := trained{runtime: in.Runtime, state: m.State, columns: m.Columns}
	rows := lists.UpTo(len(in.Clips))
	features, err := fitted.applying(p.Set, in)(ctx, rows)
	if err != nil {
		return nil, err
	}
	fitted.features = picking(features)
	for _, member := range m.Members {
		fitted.models = append(fitted.models, []*classify.Model{member})
	}
	outcomes, err := fitted.Predict(ctx, rows)
	if err != nil {
		return nil, err
	}
	silent := make([]bool, len(rows))
	if m.NeedsSignal {
		if silent, err = Silent(in); err != nil {
			return nil, err
		}
	}
	predictions := make([]prediction.Row, len(in.Clips))
	for i, outcome := range outcomes[0] {
		predictions[i] = Prediction(in.Clips[i], m.Classes, m.Calibration.Apply(outcome))
		if m.Rule.Positive != "" {
			predictions[i].Predicted = m.Rule.Class(m.Classes, predictions[i].Scores, m.Threshold)
		}
		if silent[i] {
			predictions[i] = Unanswered(predictions[i])
		} else if verdict := m.Familiar.Judge(features[0][i]); verdict.Unfamiliar() {
			predictions[i].Note, predictions[i].Scores = novelty.Note, verdict.Temper(predictions[i].Scores)
		}
	}
	return predictions, nil
}

// Unpredicted returns a clip's row, with no prediction in it.
func Unpredicted(clip corpus.Clip) prediction.Row {
	return prediction.Row{
		File: clip.File, Start: clip.Start, End: clip.End, Channel: clip.Channel, Speaker: clip.Speaker, Label: clip.Label, Columns: clip.Columns,
	}
}

// Prediction puts an outcome into words. Classes is nil in a regression.
func Prediction(clip corpus.Clip, classes []string, outcome classify.Outcome) prediction.Row {
	p := Unpredicted(clip)
	p.Scores = outcome.Scores
	if classes == nil {
		p.Predicted = strconv.FormatFloat(outcome.Target, 'g', -1, 32)
	} else {
		p.Predicted = classes[int(outcome.Target)]
	}
	return p
}
