package run

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"soundbite/internal/judge/evaluate"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/version"
	"soundbite/internal/use/report"
	"soundbite/torch"
)

var submissionFiles = map[string]string{"compare2015": "submission.arff", "eat2018": "submission.csv"}

// write puts the sweep's predictions, results and report in dir.
func (s *sweep) write(ctx context.Context, dir string, started time.Time) (*record.Run, error) {
	run := &record.Run{Version: record.Version, Adapted: s.Plan.Adapt, MappedScale: onMappedScale(s.Plan), Skipped: s.Skipped()}
	for i, system := range s.systems[0] {
		summary, predictions := s.summarise(s.always(i))
		run.Systems = append(run.Systems, describe(system, summary))
		if err := s.writePredictions(filepath.Join(dir, record.SystemsDir, system.Name), predictions); err != nil {
			return nil, err
		}
	}
	headline, predictions := s.summarise(s.best)
	if len(s.systems[0]) == 1 {
		run.Headline = describe(s.systems[0][0], headline)
	} else {
		headline.Name = "selected"
		run.Headline, run.Optimistic = headline, optimistic(run.Systems)
	}
	if err := s.weigh(dir, run, predictions); err != nil {
		return nil, err
	}
	var err error
	if run.Stress, err = s.stress(ctx); err != nil {
		return nil, err
	}
	if err := s.describeFeatures(ctx, run); err != nil {
		s.Note("The report describes no features, as they could not be fitted on all speakers together: %v.", err)
	}
	made, err := s.provenance(started)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	run.Made, run.Notes = made, s.Notes()
	return run, errors.Join(
		s.writePredictions(dir, predictions),
		os.WriteFile(filepath.Join(dir, recipe.File), []byte(run.Made.Recipe), 0o666),
		report.Write(dir, *run, predictions, s.spectrograms(ctx), s.listener(ctx)),
		run.Write(dir))
}

func describe(s pipeline.System, summary record.System) record.System {
	summary.Name, summary.Features, summary.Pool, summary.Classifier = s.Name, s.Set.Name, s.Pool, s.Call.String()
	if leaf := s.Set.Leaf(); leaf != nil && leaf.Fusion == nil {
		summary.Tap = s.Set.Name
	}
	return summary
}

// best chooses, for each fold, the system that its inner folds favour.
func (s *sweep) best(seed int) []int { return evaluate.Best(s.results[seed]) }

// always chooses one system for all folds.
func (s *sweep) always(system int) func(seed int) []int {
	return func(int) []int { return slices.Repeat([]int{system}, len(s.folds)) }
}

// summarise scores a choice of one system for each fold. All but the spread is of the first seed.
func (s *sweep) summarise(choose func(seed int) []int) (summary record.System, first prediction.Table) {
	for seed := range s.results {
		predictions := s.predictions(seed, choose(seed))
		heldOut, test := score.Of(predictions, lists.Map(s.Plan.By, s.Corpus.Key))
		if seed == 0 {
			summary.Score, summary.Test, first = heldOut, test, predictions
		}
		if main := cmp.Or(heldOut, test); main != nil && len(s.results) > 1 {
			summary.Seeds = append(summary.Seeds, main.Value)
		}
	}
	for fold, chosen := range choose(0) {
		system, result := s.systems[0][chosen], s.results[0][chosen][fold]
		if setting := system.Classifier.Settings()[result.Setting]; setting != "" || len(s.systems[0]) > 1 {
			summary.Choices = append(summary.Choices, record.Choice{Fold: s.folds[fold].Name, System: system.Name, Setting: setting})
		}
		if result.Losses != nil {
			summary.Losses = append(summary.Losses, result.Losses)
		}
	}
	return summary, first
}

// byRow returns the chosen systems' prediction of each clip. One that no fold predicts has no Fold.
func (s *sweep) byRow(seed int, chosen []int) []prediction.Row {
	byRow := lists.Map(s.clips.Clips, pipeline.Unpredicted)
	for f, fold := range s.folds {
		needsSignal := s.needsSignal(chosen[f], f)
		for i, row := range fold.Test {
			byRow[row] = pipeline.Prediction(s.clips.Clips[row], s.classes, s.results[seed][chosen[f]][f].Outcomes[i])
			if byRow[row].Fold = fold.Name; needsSignal && s.silent[row] {
				byRow[row] = pipeline.Unanswered(byRow[row])
			}
		}
	}
	return byRow
}

// predictions returns the chosen systems' rows, in the manifest's order.
func (s *sweep) predictions(seed int, chosen []int) prediction.Table {
	rows := slices.DeleteFunc(lists.Pick(s.byRow(seed, chosen), s.clips.Listed), func(p prediction.Row) bool { return p.Fold == "" })
	return prediction.Table{Classes: s.classes, Rows: rows}
}

func optimistic(systems []record.System) string {
	if systems[0].Main() == nil {
		return ""
	}
	return slices.MaxFunc(systems, func(a, b record.System) int { return cmp.Compare(a.Main().Value, b.Main().Value) }).Name
}

func (s *sweep) writePredictions(dir string, predictions prediction.Table) error {
	err := disk.Write(filepath.Join(dir, record.PredictionsFile), predictions.WriteCSV)
	if err != nil || s.Plan.Submission == "" {
		return err
	}
	predictions.Rows = slices.DeleteFunc(slices.Clone(predictions.Rows), func(p prediction.Row) bool { return p.Fold != prediction.TestFold })
	return disk.Write(filepath.Join(dir, submissionFiles[s.Plan.Submission]), func(w io.Writer) error {
		return prediction.WriteSubmission(w, s.Plan.Submission, predictions)
	})
}

func (s *sweep) provenance(started time.Time) (record.Provenance, error) {
	devices, err := s.Runtime.Devices()
	if err != nil {
		return record.Provenance{}, err
	}
	libtorch, err := torch.Version()
	return record.Provenance{
		Soundbite: version.Name(), Libtorch: libtorch, Device: torch.DeviceList(devices), Corpus: s.Plan.Corpus, Split: s.spelled.Split,
		Encoders: s.Encoders(), Seconds: time.Since(started).Seconds(), Recipe: s.spelled.Text(),
	}, err
}
