package run

import (
	"context"
	"errors"

	"soundbite/corpus"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// Predict applies a model to audio files, folders and corpora.
func Predict(ctx context.Context, m *pipeline.Model, inputs []string, use recipe.Use) (predictions prediction.Table, err error) {
	plan, err := m.Recipe.ForUse(use)
	if err != nil {
		return predictions, err
	}
	if plan.Windows.Length > 0 {
		if rows, err := timelines(ctx, m, inputs, use); !errors.Is(err, feature.ErrNeedsFiles) {
			return prediction.Table{Classes: m.Classes, Rows: rows}, err
		}
	}
	d, err := dataset.Open(ctx, plan, func() (*corpus.Corpus, error) {
		c, err := corpus.Gather(inputs, plan.CorpusOptions())
		if err == nil {
			cutWindows(ctx, c, plan.Windows)
		}
		return c, err
	})
	if err != nil {
		return predictions, err
	}
	defer d.Close()
	predictor, err := d.NewPredictor(m, d.Corpus.Columns)
	if err != nil {
		return predictions, err
	}
	if err := d.Require(predictor.Set); err != nil {
		return predictions, err
	}
	clips, err := d.Extract(ctx, predictor.Leaves())
	if err != nil {
		return predictions, err
	}
	rows, err := predictor.Apply(ctx, clips.Inputs)
	if err != nil {
		return predictions, err
	}
	if plan.Adapt != "" {
		d.Log.Note("These predictions are speaker-adapted: each depends on the speaker's other clips.")
	}
	if rows = lists.Pick(rows, clips.Listed); plan.Events {
		rows = joinEvents(predictor, rows)
	}
	return prediction.Table{Classes: m.Classes, Rows: rows}, nil
}

// Score scores a file of predictions against the labels of the recipe's corpus.
func Score(predictions string, r recipe.Recipe) (*score.FileScore, error) {
	c, err := r.LoadCorpus()
	if err != nil {
		return nil, err
	}
	return record.ScoreFile(predictions, c, lists.Map(r.By, c.Key))
}
