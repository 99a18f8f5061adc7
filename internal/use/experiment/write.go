package experiment

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"soundbite/internal/judge/record"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/use/report"
)

var submissionFiles = map[string]string{"compare2015": "submission.arff", "eat2018": "submission.csv"}

// write puts the predictions, the results and the report in dir.
func (v verdict) write(ctx context.Context, dir string, d design, recorded dataset.Items) error {
	for i, system := range v.run.Systems {
		if err := writePredictions(filepath.Join(dir, record.SystemsDir, system.Name), v.ofSystem(i), d.plan.Submission); err != nil {
			return err
		}
	}
	if v.decisions.Rows != nil {
		if err := disk.Write(filepath.Join(dir, record.DecisionsFile), v.decisions.WriteDecisions); err != nil {
			return err
		}
	}
	var listen report.Listener
	if !d.plan.NoAudio {
		listen = listener(ctx, recorded)
	}
	return errors.Join(
		writePredictions(dir, v.headline, d.plan.Submission),
		writeRun(dir, v.run, v.headline, spectrograms(ctx, recorded, v.headline.Classes), listen))
}

func writeRun(dir string, run *record.Run, rows prediction.Table, spectrograms []report.Spectrogram, listen report.Listener) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, recipe.File), []byte(run.Made.Recipe), 0o666),
		report.Write(dir, *run, rows, spectrograms, listen),
		run.Write(dir))
}

func writePredictions(dir string, rows prediction.Table, submission string) error {
	err := disk.Write(filepath.Join(dir, record.PredictionsFile), rows.WriteCSV)
	if err != nil || submission == "" {
		return err
	}
	test := rows.Where(func(row prediction.Row) bool { return row.Fold == prediction.TestFold })
	return disk.Write(filepath.Join(dir, submissionFiles[submission]), func(w io.Writer) error {
		return prediction.WriteSubmission(w, submission, test)
	})
}
