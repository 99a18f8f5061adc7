package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"soundbite/classify"
	"soundbite/corpus"
	"soundbite/evaluate"
	"soundbite/results"
)

// maxClasses stops a column of numbers or names from being taken for classes.
const maxClasses = 1000

func isTest(clip corpus.Clip) bool { return clip.Partition == corpus.Test }

// loadLabelled reads the corpus that a system learns from. Unless keepTest, the test partition is left
// out, or trained on if --partitions names it.
func (s *study) loadLabelled(keepTest bool, columns ...string) (err error) {
	switch {
	case s.Corpus == "":
		return usage(errors.New("no corpus is named (pass --corpus)"))
	case s.Test != "" && len(s.Partitions) > 0:
		return usage(errors.New("--partitions would also pick among the rows of --test (leave it out)"))
	case s.Test != "":
		err = s.adopt(corpus.LoadCross(s.Corpus, s.Test, s.CorpusOptions()))
	default:
		err = s.adopt(corpus.Load(s.Corpus, s.CorpusOptions()))
	}
	if err != nil {
		return err
	}
	if err := s.corpus.Require(append(columns, "label")...); err != nil {
		return err
	}
	all := s.corpus.Clips
	switch {
	case keepTest:
	case len(s.Partitions) > 0:
		for i := range all {
			all[i].Partition = ""
		}
	default:
		if err := corpus.Leaks(all, make([]string, len(all))); err != nil {
			return err
		}
		if s.corpus.Clips = slices.DeleteFunc(all, isTest); len(s.corpus.Clips) < len(all) {
			s.note("The %d test rows are left out (--split partition predicts them; --partitions train,test includes them).", len(all)-len(s.corpus.Clips))
		}
	}
	_, _, err = s.task(s.corpus.Clips)
	return err
}

// checkLeaks refuses what would inflate a score, and notes what would make it hard to read.
func (s *study) checkLeaks(ctx context.Context) error {
	if err := s.identify(ctx); err != nil {
		return err
	}
	if warning := corpus.Confounded(s.corpus.Clips); warning != "" && !s.Regress {
		s.note("%s", warning)
	}
	if s.Regress && len(s.Map) > 0 {
		s.note("The targets come from --map. If that scale was derived from these speakers, the regression is optimistic.")
	}
	return corpus.Leaks(s.job.Clips, s.job.Digests)
}

// task numbers the labels. The classes are the sorted labels outside the test partition, and nil in a regression.
func (s *study) task(clips []corpus.Clip) (task evaluate.Task, classes []string, err error) {
	for _, clip := range clips {
		if clip.Label != "" && !isTest(clip) {
			classes = append(classes, clip.Label)
		}
	}
	slices.Sort(classes)
	switch classes = slices.Compact(classes); {
	case len(classes) < 2:
		return task, nil, fmt.Errorf("%s has fewer than two different labels to train on (is --target the right column?)", s.corpus.Path)
	case s.Regress:
		classes = nil
	case len(classes) > maxClasses:
		return task, nil, fmt.Errorf("%s has %d classes, past the limit of %d (for numbers, pass --regress)", s.corpus.Path, len(classes), maxClasses)
	}
	task = evaluate.Task{Targets: make([]float64, len(clips)), Classes: len(classes)}
	for i, clip := range clips {
		if class, found := slices.BinarySearch(classes, clip.Label); found {
			task.Targets[i] = float64(class)
		} else if s.Regress && clip.Label != "" {
			if task.Targets[i], err = strconv.ParseFloat(clip.Label, 64); err != nil || !(math.Abs(task.Targets[i]) < math.MaxFloat32) {
				return task, nil, fmt.Errorf("%s: regression needs a number with a decimal point, and the label is %q (see --target and --map)", clip.Origin, clip.Label)
			}
		}
	}
	return task, classes, nil
}

func prediction(clip corpus.Clip, classes []string, outcome classify.Outcome) results.Prediction {
	p := results.Prediction{
		File: clip.File, Start: clip.Start, End: clip.End, Speaker: clip.Speaker, Label: clip.Label,
		Columns: clip.Columns, Scores: outcome.Scores,
	}
	if classes == nil {
		p.Predicted = strconv.FormatFloat(outcome.Target, 'g', -1, 32)
	} else {
		p.Predicted = classes[int(outcome.Target)]
	}
	return p
}
