package run

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/acoustic"
	"soundbite/corpus"
	"soundbite/internal/judge/record"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report"
	"soundbite/matrix"
)

const (
	predictiveFeatures = 20
	maxSpectrograms    = 12
	spectrogramSeconds = 8
)

// describeFeatures adds to the run what the features of the system chosen most often say about the labels.
// It looks at all training speakers together, and no prediction depends on it.
func (s *sweep) describeFeatures(ctx context.Context, run *record.Run) error {
	wins := make([]int, len(s.systems[0]))
	for _, chosen := range s.best(0) {
		wins[chosen]++
	}
	var rows []int
	for row, clip := range s.clips.Clips {
		if isTrainedOn(clip) {
			rows = append(rows, row)
		}
	}
	l, targets := s.learner(0, slices.Index(wins, slices.Max(wins))), lists.Pick(s.task.Targets, rows)
	values, err := l.Features(ctx, rows)
	if err != nil {
		return err
	}
	means, err := values.Means().All(ctx, s.Runtime.Threads())
	if err != nil {
		return err
	}
	if s.classes != nil {
		run.Centres = centreDistances(means, targets, len(s.classes))
		return nil
	}
	names, err := values.Names(l.Set.Name)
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

// spectrograms shows the start of each class's first clip. With imported features there may be no audio to show.
func (s *sweep) spectrograms(ctx context.Context) (all []report.Spectrogram) {
	listed := lists.Pick(s.clips.Clips, s.clips.Listed)
	for _, class := range s.classes[:min(len(s.classes), maxSpectrograms)] {
		clip := listed[slices.IndexFunc(listed, func(clip corpus.Clip) bool { return clip.Label == class })]
		if samples := beginning(ctx, clip.Segment, spectrogramSeconds); len(samples) >= acoustic.MinSamples {
			all = append(all, report.Spectrogram{Class: class, Decibels: acoustic.Spectrogram(samples)})
		}
	}
	return all
}
