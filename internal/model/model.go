package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"soundbite/classify"
	"soundbite/internal/judge/evaluate"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/finetune"
	"soundbite/internal/model/novelty"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// Model is a trained system. It holds everything but the encoders' weights, which it names and checks.
type Model struct {
	// Classes is nil for a regression.
	Classes []string
	// Setting is what the inner folds chose, if there was a choice.
	Setting string

	Recipe recipe.Recipe
	// Checksums identifies each encoder by its name, and the language model by lmKey.
	Checksums map[string]string
	// Columns identifies the features' names, and State holds what they learnt.
	Columns string
	State   transform.State
	// Tuning holds the encoder's weights that fine-tuning has changed, if there was any.
	Tuning *finetune.Tuning
	// Members holds a classifier, or one for each operand of a vote.
	Members []*classify.Model
	// Calibration and Familiar are zero in a model with raw scores.
	Calibration evaluate.Calibration
	Familiar    novelty.Detector
	// NeedsSignal leaves silence, hiss and hum unanswered.
	NeedsSignal bool
	// Rule is zero unless the model detects one of two classes, whose score must then reach Threshold.
	Rule      prediction.Rule
	Threshold float64
	// Target names the column predicted, in a model of several. The first target's model holds the Others.
	Target string
	Others []*Model
}

const lmKey = "(language model)"

func (m *Model) String() string {
	return strings.Join(lists.Map(m.parts(), (*Model).describe), "; ")
}

func (m *Model) describe() string {
	task := fmt.Sprintf("%d classes (%s)", len(m.Classes), strings.Join(m.Classes, ", "))
	if m.Classes == nil {
		task = "a number"
	}
	if m.Target != "" {
		task = m.Target + ", " + task
	}
	if m.Rule.Positive != "" {
		task += fmt.Sprintf(", of which %s from a score of %.3g", m.Rule.Positive, m.Threshold)
	}
	return fmt.Sprintf("%s, pooled by %s, into %s, for %s", m.Recipe.Features[0], m.Recipe.Pool[0],
		wording.Remarked(m.Recipe.Classifier[0], m.Setting), wording.OneLine(task))
}

// Fit trains a learner's system on some rows, with the setting that inner folds chose.
func (p *Pipeline) Fit(ctx context.Context, l Learner, rows []int, classes []string, chosen evaluate.Result) (*Model, error) {
	l, trainings := l.withCopies(rows)
	fitted, err := l.fitOne(ctx, trainings[0], func(int, float64) {})
	if err != nil {
		return nil, err
	}
	m := &Model{
		Classes: classes, Setting: l.Settings()[chosen.Setting], Recipe: p.Plan.OfModel(),
		Checksums: p.checksums(l.Set), State: fitted.state, Columns: fitted.columns, Calibration: chosen.Calibration, Tuning: l.tuning(),
	}
	if !p.Plan.RawScores {
		if p.Plan.Adapt != feature.ByCluster { // where copies would be clustered as voices of their own
			rows = trainings[0]
		}
		features, err := fitted.features(ctx, rows)
		if err != nil {
			return nil, err
		}
		speakers := lists.Map(rows, func(row int) string { return l.Clips[row].Speaker })
		copies := lists.Map(rows, func(row int) bool { return l.IsCopy != nil && l.IsCopy[row] })
		if m.Familiar, err = novelty.Fit(ctx, l.Runtime, features[0], speakers, copies); err != nil {
			return nil, err
		}
	}
	for _, settings := range fitted.models {
		m.Members = append(m.Members, settings[chosen.Setting])
	}
	m.Recipe.Grid = recipe.Grid{Features: []string{l.Set.Name}, Pool: []string{l.Pool}, Classifier: []string{l.Call.String()}}
	m.Recipe.Encoder = nil
	for _, source := range p.Sources.Opened() {
		if _, used := m.Checksums[source.Name]; used {
			m.Recipe.Encoder = append(m.Recipe.Encoder, recipe.EncoderSpec(source.Name, source.Location))
		}
	}
	return m, nil
}

func (p *Pipeline) checksums(set *feature.Set) map[string]string {
	sums := map[string]string{}
	for _, leaf := range set.Leaves {
		if slices.Contains(p.Sources.Opened(), leaf.Source) {
			sums[leaf.Source.Name] = leaf.Source.Info.Checksum
		}
	}
	if p.Decoding.LM != nil {
		sums[lmKey] = p.Decoding.LM.Checksum
	}
	return sums
}
