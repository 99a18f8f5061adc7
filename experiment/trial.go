package experiment

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"soundbite/evaluate"
	"soundbite/internal/checksum"
)

// trial is a study's clips in folds, and what each system made of them.
type trial struct {
	*study
	clips   clips
	task    evaluate.Task
	classes []string
	folds   []evaluate.Fold

	sweep []system
	// results are by seed, system and fold.
	results [][][]evaluate.Result
}

func (s *study) divide(split evaluate.Split, c clips) (t *trial, err error) {
	t = &trial{study: s, clips: c}
	if t.task, t.classes, err = s.task(c.Clips); err != nil {
		return nil, err
	}
	if t.folds, err = split.Divide(c.Clips); err != nil {
		return nil, err
	}
	return t, t.task.Check(t.folds)
}

func (t *trial) learner(system system, seed int) learner {
	return learner{system, t.clips, t.task, t.Seed + seed}
}

// try runs every system in every fold. Each system's results are kept in the folder saved.
func (t *trial) try(ctx context.Context, sweeps [][]system, saved string) error {
	t.sweep, t.results = sweeps[0], make([][][]evaluate.Result, len(sweeps))
	rivals := len(t.sweep) > 1
	if i := slices.IndexFunc(t.folds, func(fold evaluate.Fold) bool { return len(fold.Inner) == 0 }); i >= 0 && rivals {
		return fmt.Errorf("choosing among systems needs two training speakers or more, and fold %s has one (run each system by itself)", t.folds[i].Name)
	} else if i >= 0 && len(t.sweep[0].classifier.Settings()) > 1 {
		t.note("With one training speaker there is nothing to choose settings on, so the middle one is taken.")
	}
	data := t.identity(rivals)
	bar := t.log.Start("Fitting folds", len(sweeps)*len(t.sweep)*len(t.folds))
	defer bar.Close()
	for seed, sweep := range sweeps {
		for i, system := range sweep {
			if !t.shard.owns(seed*len(sweep) + i) {
				bar.Add(len(t.folds))
				continue
			}
			path := filepath.Join(saved, checksum.Of(Version(), data, system.set.Key, system.spec, system.classifier.Settings()))
			folds, err := recall(path)
			if err == nil {
				bar.Add(len(t.folds))
			} else if folds, err = t.task.Run(ctx, t.learner(system, seed), t.folds, rivals, bar.Add); err == nil {
				err = remember(path, folds)
			}
			if err != nil {
				return err
			}
			t.results[seed] = append(t.results[seed], folds)
		}
	}
	return nil
}

// identity covers all that a system's results depend on, beside the system.
func (t *trial) identity(rivals bool) string {
	parts := []any{rivals, t.clips.keys, t.task}
	for _, clip := range t.clips.Clips {
		parts = append(parts, clip.File, clip.Speaker, clip.Text)
	}
	for _, fold := range t.folds {
		parts = append(parts, fold.Test, checksum.Of(fold.Train), len(fold.Inner))
	}
	return checksum.Of(append(parts, t.Split, t.InnerFolds)...)
}

// remember stores results behind their checksum, and recall takes a damaged file for a missing one.
func remember(path string, folds []evaluate.Result) error {
	var data bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&data).Encode(folds), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	return renameio.WriteFile(path, append([]byte(checksum.Bytes(data.Bytes())+"\n"), data.Bytes()...), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

func recall(path string) (folds []evaluate.Result, err error) {
	file, err := os.ReadFile(path)
	sum, data, _ := bytes.Cut(file, []byte("\n"))
	if err != nil || string(sum) != checksum.Bytes(data) {
		return nil, fs.ErrNotExist
	}
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&folds)
	return folds, err
}
