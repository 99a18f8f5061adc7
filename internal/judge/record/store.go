package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/disk"
)

// The files and folders in a run's folder.
const (
	RunFile         = "results.json"
	PredictionsFile = "predictions.csv"
	// DecisionsFile holds one row for each unit.
	DecisionsFile = "decisions.csv"
	// SystemsDir holds a folder of predictions for each member of a sweep.
	SystemsDir = "systems"
	// TargetsDir holds a whole run's folder for each target of a run with several.
	TargetsDir = "targets"
)

// Write replaces dir/results.json in one step.
func (r *Run) Write(dir string) error {
	stamped := *r
	stamped.Version = Version
	path := filepath.Join(dir, RunFile)
	data, err := json.MarshalIndent(stamped, "", " ")
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return disk.WriteBytes(path, append(data, '\n'))
}

// Read reads dir/results.json.
func Read(dir string) (*Run, error) {
	path := filepath.Join(dir, RunFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w (name the --out folder of a finished evaluate or run)", err)
	}
	var run Run
	// A field of another type does not stop decoding, so the version is known even then.
	err = json.Unmarshal(data, &run)
	switch {
	case run.Version != Version && (err == nil || run.Version != 0):
		return nil, fmt.Errorf("%s has format version %d, and this soundbite reads version %d "+
			"(repeat the run from its recipe.toml)", path, run.Version, Version)
	case err == nil:
		err = run.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w (repeat the run from its recipe.toml)", path, err)
	}
	run.HoldOut(run.Made.HeldOut)
	return &run, nil
}

// runOf reads the run that a folder of predictions belongs to: its own or, for systems/NAME, the
// sweep's.
func runOf(dir string) (*Run, error) {
	if absolute, err := filepath.Abs(dir); err == nil && filepath.Base(filepath.Dir(absolute)) == SystemsDir {
		if sweep, err := Read(filepath.Join(dir, "..", "..")); err == nil {
			return sweep, nil
		}
	}
	return Read(dir)
}

// check refuses matrices that do not fit the classes, which would otherwise be indexed blindly.
func (r *Run) check() error {
	for _, scored := range r.scores() {
		if !fitsClasses(scored) {
			return errors.New("a confusion matrix does not match its classes")
		}
	}
	if !square(r.Centres, len(r.Centres)) {
		return errors.New("class_centre_distances is not square")
	}
	return nil
}

func fitsClasses(s *score.Score) bool {
	stray := func(class score.Group) bool { return !slices.Contains(s.Classes, class.Name) }
	return square(s.Confusion, len(s.Classes)) && !slices.ContainsFunc(s.ByClass, stray)
}

func square[T any](rows [][]T, size int) bool {
	return len(rows) == size && !slices.ContainsFunc(rows, func(row []T) bool { return len(row) != size })
}
