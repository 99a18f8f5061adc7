package run

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/judge/evaluate"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// maxClasses stops a column of numbers or names from being taken for classes.
const maxClasses = 1000

func isTest(clip corpus.Clip) bool { return clip.Partition == corpus.Test }

func isTrainedOn(clip corpus.Clip) bool { return clip.Label != "" && !isTest(clip) }

// loadLabelled reads the corpus that a system learns from, which must have the columns named.
func loadLabelled(plan recipe.Plan, keepTest bool, columns ...string) (c *corpus.Corpus, err error) {
	switch {
	case plan.Corpus == "":
		return nil, recipe.Usage(errors.New("no corpus is named (pass --corpus)"))
	case plan.Test != "" && len(plan.Partitions) > 0:
		return nil, recipe.Usage(errors.New("--partitions would also pick among the rows of --test (leave it out)"))
	case plan.Test != "":
		c, err = corpus.LoadCross(plan.Corpus, plan.Test, plan.CorpusOptions())
	default:
		c, err = corpus.Load(plan.Corpus, plan.CorpusOptions())
	}
	if err != nil {
		return nil, err
	}
	if err := c.Require(append(columns, "label")...); err != nil {
		return nil, err
	}
	if settlePartitions(c, keepTest, !keepTest && len(plan.Partitions) > 0); !plan.Regress {
		return c, nil
	}
	return c, pointDecimals(c.Clips)
}

// settlePartitions leaves the test partition out, unless it is kept, or pooled with the others.
func settlePartitions(c *corpus.Corpus, keepTest, pooled bool) {
	all := c.Clips
	for i, clip := range all {
		// A row in no partition is trained on, so it must be checked for leaks as a training row.
		if pooled || clip.Partition == "" {
			all[i].Partition = corpus.Train
		}
	}
	if keepTest || !slices.ContainsFunc(all, isTest) {
		return
	}
	c.LeftOut = slices.DeleteFunc(slices.Clone(all), func(clip corpus.Clip) bool { return !isTest(clip) })
	c.Clips = slices.DeleteFunc(all, isTest)
	c.Notes = append(c.Notes, fmt.Sprintf("The %d test rows are left out (--split partition predicts them; --partitions train,test includes them).", len(c.LeftOut)))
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
func checkLeaks(ctx context.Context, d *dataset.Dataset) error {
	if !d.Plan.Regress && table.Measurements(trainedLabels(d.Corpus.Clips)) {
		d.Note("The labels are all numbers, and are taken for classes. To predict them as numbers, pass --regress.")
	}
	if onMappedScale(d.Plan) {
		d.Note("The targets come from --map. If that scale was derived from these speakers, the regression is optimistic.")
	}
	if d.Plan.DryRun {
		return nil
	}
	return d.Examine(ctx)
}

func onMappedScale(plan recipe.Plan) bool { return plan.Regress && len(plan.Map) > 0 }

func trainedLabels(clips []corpus.Clip) (labels []string) {
	for _, clip := range clips {
		if isTrainedOn(clip) {
			labels = append(labels, clip.Label)
		}
	}
	return lists.Distinct(labels)
}

// newTask numbers the labels. The classes are the sorted labels outside the test partition, and nil in a regression.
func newTask(d *dataset.Dataset, clips []corpus.Clip) (task evaluate.Task, classes []string, err error) {
	switch classes = trainedLabels(clips); {
	case len(classes) < 2:
		return task, nil, fmt.Errorf("%s has fewer than two different labels to train on (is --target the right column?)", d.Corpus.Path)
	case d.Plan.Regress:
		classes = nil
	case len(classes) > maxClasses:
		return task, nil, fmt.Errorf("%s has %d classes, past the limit of %d (for numbers, pass --regress)", d.Corpus.Path, len(classes), maxClasses)
	}
	task = evaluate.Task{Targets: make([]float64, len(clips)), Classes: len(classes), Calibrate: classes != nil && !d.Plan.RawScores}
	for i, clip := range clips {
		if class, found := slices.BinarySearch(classes, clip.Label); found {
			task.Targets[i] = float64(class)
		} else if d.Plan.Regress {
			task.Targets[i], _ = strconv.ParseFloat(clip.Label, 64) // checked on loading; an unlabelled row's is never read
		}
	}
	return task, classes, nil
}
