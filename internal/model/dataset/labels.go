package dataset

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
)

// MaxClasses stops a column of numbers or names from being taken for classes.
const MaxClasses = 1000

// Labels holds what is to be predicted of each item.
type Labels struct {
	// Classes are the sorted labels outside the test partition, and nil in a regression.
	Classes []string
	// Targets holds each row's class, counted from 0, or its number. That of an unlabelled row is never read.
	Targets []float64
}

// Labels numbers the items' labels, or reads them as numbers.
func (items Items) Labels(regress bool) (Labels, error) {
	classes, targets := TrainedLabels(items.Clips()), make([]float64, len(items))
	switch {
	case len(classes) < 2:
		return Labels{}, errors.New("there are fewer than two different labels to train on (is --target the right column?)")
	case regress:
		for row, item := range items {
			targets[row], _ = strconv.ParseFloat(item.Label, 64) // checked on loading
		}
		return Labels{Targets: targets}, nil
	case len(classes) > MaxClasses:
		return Labels{}, fmt.Errorf("there are %d classes, past the limit of %d (for numbers, pass --regress)", len(classes), MaxClasses)
	}
	for row, item := range items {
		if class, found := slices.BinarySearch(classes, item.Label); found {
			targets[row] = float64(class)
		}
	}
	return Labels{Classes: classes, Targets: targets}, nil
}

// Vary reports whether some rows have two different labels, without which nothing can be learnt.
func (l Labels) Vary(rows []int) bool {
	return slices.ContainsFunc(rows, func(row int) bool { return l.Targets[row] != l.Targets[rows[0]] })
}

// IsTest reports whether a clip is in the test partition.
func IsTest(clip corpus.Clip) bool { return clip.Partition == corpus.Test }

// IsTrainedOn reports whether any fold may train on a clip.
func IsTrainedOn(clip corpus.Clip) bool { return clip.Label != "" && !IsTest(clip) }

// TrainedLabels returns the labels of the clips that are trained on, sorted.
func TrainedLabels(clips []corpus.Clip) []string {
	return lists.Distinct(lists.Map(lists.Where(clips, IsTrainedOn), func(clip corpus.Clip) string { return clip.Label }))
}

var maybeThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

// PointDecimals rewrites the decimal commas in numeric labels. The comma of 1,234 counts as one only if
// another label shows that it is.
func PointDecimals(clips []corpus.Clip) error {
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
