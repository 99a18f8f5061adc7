// Package predict brings files and pipes to a model's predictor.
package predict

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/format/table"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
	"soundbite/internal/plumbing/progress"
)

// Files applies a model to audio files, folders and corpora. With a Unit, it returns a row for each of those.
func Files(ctx context.Context, m *model.Model, inputs []string, use recipe.Use) (prediction.Table, error) {
	c, err := Gather(m, inputs, use)
	if err != nil {
		return prediction.Table{}, err
	}
	return Corpus(ctx, m, c, use)
}

// Gather lists the clips of audio files, folders and corpora, and checks that a use of a model suits them.
func Gather(m *model.Model, inputs []string, use recipe.Use) (*corpus.Corpus, error) {
	if err := Check(m, use); err != nil {
		return nil, err
	}
	c, err := corpus.Gather(inputs, use.CorpusOptions())
	if err != nil {
		return nil, err
	}
	for _, note := range c.Notes {
		progress.Log{To: use.Log}.Note("%s", note)
	}
	return c, CheckUnits(c.Clips, use.Unit)
}

// Corpus is Files for what Gather returned.
func Corpus(ctx context.Context, m *model.Model, c *corpus.Corpus, use recipe.Use) (prediction.Table, error) {
	predictor, err := m.Open(ctx, use, c.Columns)
	if err != nil {
		return prediction.Table{}, err
	}
	defer predictor.Close()
	return With(ctx, predictor, c, use)
}

// With is Corpus for a model that is open already.
func With(ctx context.Context, predictor model.Predictor, c *corpus.Corpus, use recipe.Use) (prediction.Table, error) {
	predict := throughCache
	if predictor.Windows.Length > 0 && predictor.FromSamples() == nil {
		predict = streamed
	}
	rows, err := predict(ctx, predictor, c, use)
	if err != nil {
		return prediction.Table{}, err
	}
	return Decide(predictor.Model, prediction.Table{Classes: predictor.Model.Classes(), Rows: rows}, use.Unit), nil
}

// Check refuses a use that a model cannot serve, before anything is read.
func Check(m *model.Model, use recipe.Use) error {
	if err := use.Check(); err != nil {
		return err
	}
	m, _, err := m.Asked(use.Question)
	if err == nil && use.Unit != "" {
		return m.Single("--unit")
	}
	return err
}

// throughCache extracts all clips or windows first, as features that adapt or read a table need them together.
func throughCache(ctx context.Context, predictor model.Predictor, c *corpus.Corpus, use recipe.Use) ([]prediction.Row, error) {
	for _, set := range predictor.Sets() {
		if err := set.Require(c); err != nil {
			return nil, err
		}
	}
	store, err := dataset.OpenStore(use.Machine, predictor.Runtime)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	windows, clipOf := dataset.CutWindows(ctx, c.Clips, predictor.Windows)
	if predictor.Model.System.Adapt == feature.BySpeaker {
		if err := feature.CheckSpeakers(windows); err != nil {
			return nil, err
		}
	}
	items, err := dataset.Record(ctx, predictor.Runtime.Threads(), windows)
	if err != nil {
		return nil, err
	}
	features, err := store.Extract(ctx, items, dataset.OfAll(predictor.Leaves()...), use.SkipBad)
	if err != nil {
		return nil, err
	}
	predicted, err := predictor.Apply(ctx, features.All())
	if err != nil {
		return nil, err
	}
	if predictor.Model.System.Adapt != "" {
		store.Log.Note("These predictions are speaker-adapted: each depends on the speaker's other clips.")
	}

	byClip := make([][]prediction.Row, len(c.Clips))
	for _, row := range features.Items.OfKind(dataset.Recorded) {
		clip := clipOf[features.Items[row].Parents[0]]
		byClip[clip] = append(byClip[clip], predicted[row])
	}
	var rows []prediction.Row
	for _, windows := range byClip {
		answer := predictor.Rows(model.Collect(&rows))
		if err := errors.Join(answer.Add(windows...), answer.Close()); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// streamed runs each recording through the model past the cache, so that memory does not grow with its length.
func streamed(ctx context.Context, predictor model.Predictor, c *corpus.Corpus, use recipe.Use) ([]prediction.Row, error) {
	log, threads := progress.Log{To: use.Log}, predictor.Runtime.Threads()
	predictor.Runtime = predictor.Runtime.Among(len(c.Clips))
	seconds := lists.Map(c.Clips, func(clip corpus.Clip) int { return int(math.Ceil(audio.Estimate(clip.Segment))) })
	bar := log.Start("Predicting (seconds)", lists.Sum(seconds))
	defer bar.Close()

	rows, faults := make([][]prediction.Row, len(c.Clips)), make([]error, len(c.Clips))
	err := parallel.Visit(ctx, threads, lists.UpTo(len(c.Clips)), func(i int) {
		clip, samples, shown := c.Clips[i], 0, 0
		read := func(emit func([]float32) error) error {
			defer func() { bar.Add(seconds[i] - shown) }()
			return audio.Follow(ctx, clip.Segment, encoder.SampleRate, func(block []float32) error {
				samples += len(block)
				reached := min(seconds[i]-1, samples/encoder.SampleRate)
				bar.Add(reached - shown)
				shown = reached
				return emit(block)
			})
		}
		faults[i] = predictor.Timeline(ctx, model.Recording{Clip: clip, Read: readAhead(read)}, model.Collect(&rows[i]))
		if faults[i] != nil {
			rows[i] = nil
		}
	})
	if err != nil {
		return nil, err
	}
	_, err = dataset.ReportFaults(c.Clips, faults, use.SkipBad, log)
	return slices.Concat(rows...), err
}

// CheckUnits refuses clips that have no value in the column that a unit names.
func CheckUnits(clips []corpus.Clip, unit string) error {
	if unit == "" || table.SameName(unit, "file") {
		return nil
	}
	for _, row := range lists.Map(clips, model.Unpredicted) {
		if (prediction.Rule{Unit: unit}).UnitOf(row) == row.Clip() && row.Speaker != row.File {
			return fmt.Errorf("%s has no %s for --unit (give a manifest with that column, or --pattern)", row.Clip(), unit)
		}
	}
	return nil
}

// Decide turns the predictions of a model of one target into a decision for each value of a column. Without a
// unit, it returns them as they are.
func Decide(m *model.Model, predictions prediction.Table, unit string) prediction.Table {
	if unit == "" {
		return predictions
	}
	head := m.Heads[0]
	rule := head.Rule
	rule.Unit = unit
	return rule.Decide(predictions, func(string) float64 { return head.Threshold })
}
