package experiment

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"soundbite/internal/disk"
	"soundbite/internal/evaluate"
	"soundbite/internal/lists"
	"soundbite/internal/report"
	"soundbite/results"
	"soundbite/torch"
)

var submissionFiles = map[string]string{"compare2015": "submission.arff", "eat2018": "submission.csv"}

// write puts the trial's predictions, results and report in dir.
func (t *trial) write(ctx context.Context, dir string, started time.Time) (*results.Run, error) {
	run := &results.Run{Version: results.Version, Adapted: t.Adapt, MappedScale: t.onMappedScale(), Skipped: t.skipped}
	for i, system := range t.sweep {
		summary, predictions := t.summarise(t.always(i))
		run.Systems = append(run.Systems, system.describe(summary))
		if err := t.writePredictions(filepath.Join(dir, results.SystemsDir, system.name), predictions); err != nil {
			return nil, err
		}
	}
	headline, predictions := t.summarise(t.best)
	if len(t.sweep) == 1 {
		run.Headline = t.sweep[0].describe(headline)
	} else {
		headline.Name = "selected"
		run.Headline, run.Optimistic = headline, optimistic(run.Systems)
	}
	if err := t.describeFeatures(ctx, run); err != nil {
		t.note("The report describes no features, as they could not be fitted on all speakers together: %v.", err)
	}
	made, err := t.provenance(started)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	run.Made, run.Notes = made, t.notes
	return run, errors.Join(
		t.writePredictions(dir, predictions),
		os.WriteFile(filepath.Join(dir, recipeFile), []byte(run.Made.Recipe), 0o666),
		report.Write(dir, *run, predictions, t.spectrograms(ctx)),
		run.Write(dir))
}

func (s system) describe(summary results.System) results.System {
	summary.Name, summary.Features, summary.Pool, summary.Classifier = s.name, s.set.Name, s.pool, s.spec
	if leaf := s.set.Leaf(); leaf != nil && leaf.Fusion == nil {
		summary.Tap = s.set.Name
	}
	return summary
}

// best chooses, for each fold, the system that its inner folds favour.
func (t *trial) best(seed int) []int { return evaluate.Best(t.results[seed]) }

// always chooses one system for all folds.
func (t *trial) always(system int) func(seed int) []int {
	return func(int) []int { return slices.Repeat([]int{system}, len(t.folds)) }
}

// summarise scores a choice of one system for each fold. All but the spread is of the first seed.
func (t *trial) summarise(choose func(seed int) []int) (summary results.System, first results.Predictions) {
	for seed := range t.results {
		predictions := t.predictions(seed, choose(seed))
		score, test := predictions.Score(t.By)
		if seed == 0 {
			summary.Score, summary.Test, first = score, test, predictions
		}
		if main := cmp.Or(score, test); main != nil && len(t.results) > 1 {
			summary.Seeds = append(summary.Seeds, main.Value)
		}
	}
	for fold, chosen := range choose(0) {
		system, result := t.sweep[chosen], t.results[0][chosen][fold]
		if setting := system.classifier.Settings()[result.Setting]; setting != "" || len(t.sweep) > 1 {
			summary.Choices = append(summary.Choices, results.Choice{Fold: t.folds[fold].Name, System: system.name, Setting: setting})
		}
		if result.Losses != nil {
			summary.Losses = append(summary.Losses, result.Losses)
		}
	}
	return summary, first
}

// predictions returns the chosen systems' rows, in the manifest's order.
func (t *trial) predictions(seed int, chosen []int) results.Predictions {
	byRow := make([]results.Prediction, len(t.clips.Clips))
	for f, fold := range t.folds {
		for i, row := range fold.Test {
			byRow[row] = prediction(t.clips.Clips[row], t.classes, t.results[seed][chosen[f]][f].Outcomes[i])
			byRow[row].Fold = fold.Name
		}
	}
	rows := slices.DeleteFunc(lists.Pick(byRow, t.clips.listed), func(p results.Prediction) bool { return p.Predicted == "" })
	return results.Predictions{Classes: t.classes, Rows: rows}
}

func optimistic(systems []results.System) string {
	if systems[0].Main() == nil {
		return ""
	}
	return slices.MaxFunc(systems, func(a, b results.System) int { return cmp.Compare(a.Main().Value, b.Main().Value) }).Name
}

func (t *trial) writePredictions(dir string, predictions results.Predictions) error {
	err := disk.Write(filepath.Join(dir, results.PredictionsFile), predictions.WriteCSV)
	if err != nil || t.Submission == "" {
		return err
	}
	predictions.Rows = slices.DeleteFunc(slices.Clone(predictions.Rows), func(p results.Prediction) bool { return p.Fold != results.TestFold })
	return disk.Write(filepath.Join(dir, submissionFiles[t.Submission]), func(w io.Writer) error {
		return results.WriteSubmission(w, t.Submission, predictions)
	})
}

func (s *study) provenance(started time.Time) (results.Provenance, error) {
	devices, err := s.runtime.Devices()
	if err != nil {
		return results.Provenance{}, err
	}
	libtorch, err := torch.Version()
	return results.Provenance{
		Soundbite: Version(), Libtorch: libtorch, Device: torch.DeviceList(devices), Corpus: s.Corpus, Split: s.Split,
		Encoders: s.encoders(), Seconds: time.Since(started).Seconds(), Recipe: s.text(),
	}, err
}

// encoders maps each encoder in use to the checksum of its weights.
func (s *study) encoders() map[string]string {
	sums := map[string]string{}
	for _, source := range s.sources.Opened() {
		sums[encoderSpec(source.Name, source.Location)] = source.Info.Checksum
	}
	return sums
}
