package model

import (
	"context"
	"fmt"
	"strings"

	"soundbite/classify"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/finetune"
	"soundbite/internal/model/novelty"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// Head is a system that has been trained for one target.
type Head struct {
	// Target names the column predicted, in a model of several.
	Target string
	// Classes is nil for a regression.
	Classes []string
	// Grid has one feature set, pooling and classifier. Setting is what the inner folds chose, if there was a choice.
	Grid    recipe.Grid
	Setting string

	// Checksums identifies each encoder by its name, and the language model.
	Checksums map[string]string
	// Tuning holds the encoder's weights that fine-tuning has changed, if there was any.
	Tuning *finetune.Tuning
	// Columns identifies the features' names, and State holds what they learnt.
	Columns string
	State   transform.State
	// Members holds a classifier, or one for each operand of a vote.
	Members []*classify.Model

	// Calibration and Novelty are zero in a model with raw scores, and Novelty in a detector.
	Calibration Calibration
	Novelty     novelty.Detector
	// ScoreSpread is that of the training clips, in a head that adapts to speakers. Otherwise it is 0.
	ScoreSpread float64
	// NeedsSignal leaves silence, hiss and hum unanswered.
	NeedsSignal bool
	// Rule is zero unless the head detects one of two classes, whose score must then reach Threshold.
	Rule      prediction.Rule
	Threshold float64
}

// Choice is what inner folds have chosen for a system.
type Choice struct {
	// Setting indexes the classifier's.
	Setting     int
	Calibration Calibration
	// RawScores asks for a head that does not doubt its scores.
	RawScores bool
	// Detector says that one class stands for all other sounds, so that no clip is out of place.
	Detector bool
}

// Head trains the system on some rows.
func (l Learner) Head(ctx context.Context, rows []int, choice Choice) (*Head, error) {
	t, err := l.fitAlone(ctx, rows, func(float64) {})
	if err != nil {
		return nil, err
	}
	s := l.System
	head := &Head{
		Classes: l.Labels.Classes,
		Grid:    recipe.Grid{Features: []string{s.Set.Name}, Pool: []string{s.Pool}, Classifier: []string{s.Call.String()}},
		Setting: l.Settings()[choice.Setting], Checksums: s.Set.Checksums(),
		Columns: t.fitted.columns, State: t.fitted.state, Calibration: choice.Calibration,
	}
	for _, bySetting := range t.fitted.models {
		head.Members = append(head.Members, bySetting[choice.Setting])
	}
	if s.Set.Adapt() != "" && head.Classes != nil {
		head.ScoreSpread, err = trainedSpread(ctx, t, rows, choice.Setting)
		if err != nil {
			return nil, err
		}
	}
	if !choice.RawScores && !choice.Detector {
		head.Novelty, err = fitNovelty(ctx, t, rows)
	}
	return head, err
}

// fitNovelty describes the training clips unadapted. Adapting makes any batch of sounds look like a speaker.
func fitNovelty(ctx context.Context, t trained, rows []int) (novelty.Detector, error) {
	features, err := t.fitted.withoutAdapting().features(ctx, t.all.Inputs(rows))
	if err != nil {
		return novelty.Detector{}, err
	}
	items := lists.Pick(t.all.Items, rows)
	speakers := lists.Map(items, func(item dataset.Item) string { return item.Speaker })
	altered := lists.Map(items, func(item dataset.Item) bool { return item.Kind != dataset.Recorded })
	return novelty.Fit(ctx, t.all.Runtime, features[0], speakers, altered)
}

func (h *Head) String() string {
	task := fmt.Sprintf("%d classes (%s)", len(h.Classes), strings.Join(h.Classes, ", "))
	if h.Classes == nil {
		task = "a number"
	}
	if h.Target != "" {
		task = h.Target + ", " + task
	}
	if h.Rule.Positive != "" {
		task += fmt.Sprintf(", of which %s from a score of %.3g", h.Rule.Positive, h.Threshold)
	}
	return fmt.Sprintf("%s, pooled by %s, into %s, for %s", h.Grid.Features[0], h.Grid.Pool[0],
		wording.Remarked(h.Grid.Classifier[0], h.Setting), wording.OneLine(task))
}

// predict answers for clips whose leaves are extracted. Set is the head's features, and silent marks the
// clips without a signal.
func (h *Head) predict(ctx context.Context, set *feature.Set, in feature.Inputs, silent []bool) ([]prediction.Row, error) {
	f := fitted{set: set, state: h.State, columns: h.Columns}
	for _, member := range h.Members {
		f.models = append(f.models, []*classify.Model{member})
	}
	features, outcomes, err := f.predict(ctx, in)
	if err != nil {
		return nil, err
	}
	notes := make([]string, len(in.Clips))
	if feature.HasTypicalSpeaker(h.State) {
		var unadapted []classify.Outcome
		features, unadapted, err = f.withoutAdapting().predict(ctx, in)
		if err != nil {
			return nil, err
		}
		for _, i := range h.ofOneClass(unadapted, in.Clips, set.Adapt()) {
			outcomes[i], notes[i] = unadapted[i], NoteUnadapted
		}
	}
	rows := make([]prediction.Row, len(in.Clips))
	for i, clip := range in.Clips {
		if h.NeedsSignal && silent[i] {
			rows[i] = WithoutSignal(clip)
			continue
		}
		rows[i] = Answer(clip, h.Classes, h.Calibration.Apply(outcomes[i]))
		rows[i].Note = notes[i]
		if h.Rule.Positive != "" {
			rows[i].Predicted = h.Rule.Class(h.Classes, rows[i].Scores, h.Threshold)
		}
		if verdict := h.Novelty.Judge(features[i]); verdict.Unfamiliar() {
			rows[i].Note, rows[i].Scores = novelty.Note, verdict.Temper(rows[i].Scores, h.undecided())
		}
	}
	return rows, nil
}

// undecided returns the probabilities that lie on the border between the classes.
func (h *Head) undecided() []float64 {
	return lists.Map(h.Classes, func(class string) float64 {
		switch h.Rule.Positive {
		case "":
			return 1 / float64(len(h.Classes))
		case class:
			return h.Threshold
		}
		return 1 - h.Threshold
	})
}
