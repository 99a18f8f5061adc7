package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"soundbite/classify"
	"soundbite/corpus"
	"soundbite/internal/evaluate"
	"soundbite/internal/lists"
	"soundbite/internal/table"
	"soundbite/results"
)

// maxClasses stops a column of numbers or names from being taken for classes.
const maxClasses = 1000

func isTest(clip corpus.Clip) bool { return clip.Partition == corpus.Test }

func isTrainedOn(clip corpus.Clip) bool { return clip.Label != "" && !isTest(clip) }

// loadLabelled reads the corpus that a system learns from, which must have the columns named.
func (s *study) loadLabelled(keepTest bool, columns ...string) (err error) {
	switch {
	case s.Corpus == "":
		return usage(errors.New("no corpus is named (pass --corpus)"))
	case s.Test != "" && len(s.Partitions) > 0:
		return usage(errors.New("--partitions would also pick among the rows of --test (leave it out)"))
	case s.Test != "":
		err = s.adopt(corpus.LoadCross(s.Corpus, s.Test, s.corpusOptions()))
	default:
		err = s.adopt(corpus.Load(s.Corpus, s.corpusOptions()))
	}
	if err != nil {
		return err
	}
	if err := s.corpus.Require(append(columns, "label")...); err != nil {
		return err
	}
	if err := s.settlePartitions(keepTest); err != nil {
		return err
	}
	if s.Regress {
		return pointDecimals(s.corpus.Clips)
	}
	return nil
}

// settlePartitions leaves the test partition out, unless keepTest or --partitions pools it with the others.
func (s *study) settlePartitions(keepTest bool) error {
	all, pooled := s.corpus.Clips, !keepTest && len(s.Partitions) > 0
	for i, clip := range all {
		// A row in no partition is trained on, so it must be checked for leaks as a training row.
		if pooled || clip.Partition == "" {
			all[i].Partition = corpus.Train
		}
	}
	if keepTest {
		return nil
	}
	if err := corpus.Leaks(all, make([]string, len(all))); err != nil {
		return err
	}
	if s.corpus.Clips = slices.DeleteFunc(all, isTest); len(s.corpus.Clips) < len(all) {
		s.note("The %d test rows are left out (--split partition predicts them; --partitions train,test includes them).", len(all)-len(s.corpus.Clips))
	}
	return nil
}

var maybeThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

// pointDecimals rewrites the decimal commas in numeric labels. The comma of 1,234 counts as one only if
// another label shows that it is.
func pointDecimals(clips []corpus.Clip) error {
	commas := slices.ContainsFunc(clips, func(clip corpus.Clip) bool {
		return strings.Count(clip.Label, ",") == 1 && !strings.Contains(clip.Label, ".") && !maybeThousands.MatchString(clip.Label)
	})
	for i, clip := range clips {
		if clip.Label == "" {
			continue
		}
		clips[i].Label = strings.Replace(clip.Label, ",", ".", 1)
		value, err := strconv.ParseFloat(clips[i].Label, 64)
		switch {
		case err != nil || !table.IsNumber(clip.Label) || math.Abs(value) > math.MaxFloat32:
			return fmt.Errorf("%s: regression needs a plain number, and the label is %q (see --target and --map)", clip.Origin, clip.Label)
		case commas && strings.Contains(clip.Label, "."), !commas && maybeThousands.MatchString(clip.Label):
			return fmt.Errorf("%s: the label %q may be a decimal or thousands (use one decimal mark throughout, and no thousands separator)",
				clip.Origin, clip.Label)
		}
	}
	return nil
}

// checkLeaks refuses what would inflate a score, and notes what would make it hard to read.
func (s *study) checkLeaks(ctx context.Context) error {
	if err := s.identify(ctx); err != nil {
		return err
	}
	if warning := corpus.Confounded(s.corpus.Clips); warning != "" && !s.Regress {
		s.note("%s", warning)
	}
	if !s.Regress && manyNumbers(s.corpus.Clips) {
		s.note("The labels are all numbers, and are taken for classes. To predict them as numbers, pass --regress.")
	}
	if s.onMappedScale() {
		s.note("The targets come from --map. If that scale was derived from these speakers, the regression is optimistic.")
	}
	return corpus.Leaks(s.job.Clips, s.job.Digests)
}

func (s *study) onMappedScale() bool { return s.Regress && len(s.Map) > 0 }

// manyNumbers reports whether the labels look like a measurement, as opposed to a few numbered classes.
func manyNumbers(clips []corpus.Clip) bool {
	const fewClasses = 7
	labels := map[string]bool{}
	for _, clip := range clips {
		if clip.Label != "" && !table.IsNumber(clip.Label) {
			return false
		}
		labels[clip.Label] = true
	}
	return len(labels) > fewClasses
}

// task numbers the labels. The classes are the sorted labels outside the test partition, and nil in a regression.
func (s *study) task(clips []corpus.Clip) (task evaluate.Task, classes []string, err error) {
	for _, clip := range clips {
		if isTrainedOn(clip) {
			classes = append(classes, clip.Label)
		}
	}
	switch classes = lists.Distinct(classes); {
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
		} else if s.Regress {
			task.Targets[i], _ = strconv.ParseFloat(clip.Label, 64) // checked on loading; an unlabelled row's is never read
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
