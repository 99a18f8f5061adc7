package finetune

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/classify"
	"soundbite/classify/linear"
	"soundbite/internal/plumbing/lists"
	"soundbite/torch"
)

const (
	// Weights that have moved by less than leastChange of their size are as they were, and those that have moved
	// by more than mostChange have lost what the encoder knew.
	leastChange, mostChange = 5e-5, 0.25
	// evidentHarm is the fall in correlation on the watched speakers that counts. They are so few that a smaller
	// one is mostly chance.
	evidentHarm = 0.1
	// probe compares the frozen features with the tuned ones. To save time it is fitted to a quarter of the
	// training rows, within these bounds.
	probe                         = "ridge(alpha=0.3)"
	leastProbeRows, mostProbeRows = 32, 400
)

// review gives a finished training its verdict. It keeps the frozen encoder if the weights have not changed or are
// ruined, or if they evidently harm the watched speakers.
func (t *Top) review(ctx context.Context, runtime *torch.Runtime, e Examples, trained Result) (Result, error) {
	tuned, err := trained.Weights.In(t.Source.Encoder)
	if err != nil {
		return Result{}, err
	}
	defer tuned.Close()
	switch change := t.change(tuned); {
	case change < leastChange:
		return trained.rejected("tuning changed nothing (raise its learning rate)"), nil
	case change > mostChange || math.IsNaN(change):
		return trained.rejected(errDiverged.Error()), nil
	}
	trained.Verdict = "the tuned encoder"
	if len(lists.Distinct(lists.Pick(e.Targets, e.Watch))) < 2 {
		return trained, nil
	}
	before, err := t.watch(ctx, runtime, e, e.frozenLeaves(t))
	if err != nil {
		return Result{}, err
	}
	after, err := t.watch(ctx, runtime, e, e.tunedLeaves(ctx, t, tuned))
	if err != nil {
		return Result{}, err
	}
	effect := fmt.Sprintf("the correlation with the watched speakers' labels went from %.2f to %.2f", before, after)
	if after < before-evidentHarm {
		return trained.rejected("tuning did harm: " + effect), nil
	}
	trained.Verdict += " (" + effect + ")"
	return trained, nil
}

// change returns how far the top's matrices have moved, as a share of their size.
func (t *Top) change(tuned *Encoder) float64 {
	var moved, size float64
	original := copyOf(t.Source.Encoder)
	for depth := t.base + 1; depth <= t.last; depth++ {
		weights := tuned.weights(depth)
		for i, p := range original.weights(depth) {
			torch.Scoped(func() {
				before := p.Load()
				if len(before.Shape()) < 2 {
					return
				}
				moved += weights[i].Load().Sub(before).Square().Sum().Item()
				size += before.Square().Sum().Item()
			})
		}
	}
	return math.Sqrt(moved / size)
}

// watch fits the probe to some training rows, and returns its correlation with the watched rows' targets.
func (t *Top) watch(ctx context.Context, runtime *torch.Runtime, e Examples, load leavesOf) (float64, error) {
	train := spreadOverTargets(e.Train, e.Targets, min(max(len(e.Train)/4, leastProbeRows), mostProbeRows))
	rows := slices.Concat(train, e.Watch)
	vectors, err := t.pooled(rows, load)
	if err != nil {
		return 0, err
	}
	ridge, err := linear.Kinds.Parse(probe, e.Classes == 0)
	if err != nil {
		return 0, err
	}
	data := classify.Dataset{Clips: vectors, Targets: lists.Pick(e.Targets, rows), Classes: e.Classes}
	models, err := ridge.Train(ctx, runtime, data, []classify.Fit{{Rows: lists.UpTo(len(train)), Settings: []int{0}}})
	if err != nil {
		return 0, err
	}
	outcomes, err := linear.Kinds.Predict(ctx, runtime, models[0], vectors[len(train):])
	if err != nil {
		return 0, err
	}
	return correlation(outcomes[0], data.Targets[len(train):], lists.Distinct(data.Targets[:len(train)])), nil
}

// spreadOverTargets returns at most so many of the rows, at even steps from the lowest target to the highest.
func spreadOverTargets(rows []int, targets []float64, most int) []int {
	if len(rows) <= most {
		return rows
	}
	sorted := slices.Clone(rows)
	slices.SortStableFunc(sorted, func(a, b int) int { return cmp.Compare(targets[a], targets[b]) })
	return lists.Map(lists.UpTo(most), func(i int) int { return sorted[i*(len(rows)-1)/(most-1)] })
}

// correlation is that of the predictions with their numbers, or of the trained classes' scores with labels of 0
// and 1. Unlike an error, it does not mind that tuning makes the scores bolder.
func correlation(outcomes []classify.Outcome, targets, trainedClasses []float64) float64 {
	var got, wanted []float64
	add := func(outputs, labels []float64) {
		floats.AddConst(-stat.Mean(outputs, nil), outputs)
		floats.AddConst(-stat.Mean(labels, nil), labels)
		got, wanted = append(got, outputs...), append(wanted, labels...)
	}
	if outcomes[0].Scores == nil {
		add(lists.Map(outcomes, func(o classify.Outcome) float64 { return o.Target }), slices.Clone(targets))
	} else {
		for _, class := range trainedClasses {
			scores, labels := make([]float64, len(targets)), make([]float64, len(targets))
			for i, target := range targets {
				scores[i] = outcomes[i].Scores[int(class)]
				if target == class {
					labels[i] = 1
				}
			}
			add(scores, labels)
		}
	}
	return floats.Dot(got, wanted) / max(floats.Norm(got, 2)*floats.Norm(wanted, 2), math.SmallestNonzeroFloat64)
}
