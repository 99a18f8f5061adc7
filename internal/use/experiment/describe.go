package experiment

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/judge/record"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

const predictiveFeatures = 20

// describeFeatures adds to the run what the features of the system chosen most often say about the labels.
// It looks at all training speakers together, and no prediction depends on it.
func describeFeatures(ctx context.Context, s selection, run *record.Run) error {
	t, system := s.task, commonest(s.systems)
	rows := t.features.Items.Recorded().Rows(func(item dataset.Item) bool { return dataset.IsTrainedOn(item.Clip) })
	targets := lists.Pick(t.labels.Targets, rows)
	values, err := t.learner(system).Values(ctx, rows)
	if err != nil {
		return err
	}
	means, err := values.Means().All(ctx, t.features.Runtime.Threads())
	if err != nil {
		return err
	}
	if classes := len(t.labels.Classes); classes > 0 {
		if len(lists.Distinct(targets)) == classes { // unless a class is of altered items alone
			run.Centres = centreDistances(means, targets, classes)
		}
		return nil
	}
	names, err := values.Names(system.Set.Name)
	if err != nil {
		return err
	}
	for i, r2 := range transform.Relevance(means, targets, 0) {
		run.Predictive = append(run.Predictive, record.Predictive{Feature: names[i], R2: r2})
	}
	slices.SortStableFunc(run.Predictive, func(a, b record.Predictive) int { return cmp.Compare(b.R2, a.R2) })
	run.Predictive = run.Predictive[:min(len(run.Predictive), predictiveFeatures)]
	return nil
}

func commonest(systems []model.System) model.System {
	counts := map[string]int{}
	for _, system := range systems {
		counts[system.Name]++
	}
	return slices.MaxFunc(systems, func(a, b model.System) int { return counts[a.Name] - counts[b.Name] })
}

func centreDistances(clips []matrix.Dense, targets []float64, classes int) [][]float64 {
	centres, counts := make([][]float64, classes), make([]float64, classes)
	for class := range centres {
		centres[class] = make([]float64, clips[0].Cols)
	}
	for i, standardised := range transform.Adapt(clips, make([]int, len(clips))) {
		class := int(targets[i])
		counts[class]++
		for j, value := range standardised.Data {
			centres[class][j] += (float64(value) - centres[class][j]) / counts[class]
		}
	}
	distances := make([][]float64, classes)
	for a := range centres {
		for b := range centres {
			distances[a] = append(distances[a], floats.Distance(centres[a], centres[b], 2))
		}
	}
	return distances
}
