package audit

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// A design says which clips share a label, and which a speaker. Its lists hold the clips' positions.
type design struct {
	// classes and byClass are nil, and targets is not, if the labels are measurements.
	classes []string
	byClass [][]int
	targets []float64

	heldOut  score.HeldOut
	speakers [][]int
	// cells holds, for each class, the clips of each speaker who has it.
	cells [][]cell
	// repeated says that some speaker has several labels.
	repeated bool
}

type cell struct {
	speaker int
	clips   []int
}

func newDesign(clips []corpus.Clip) (design, error) {
	labels := lists.Map(clips, func(clip corpus.Clip) string { return clip.Label })
	classes, byClass := positions(labels)
	if len(classes) < 2 {
		return design{}, errors.New("testing features needs at least two different labels (check --target and --where)")
	}
	if err := score.CheckLabels(labels); err != nil {
		return design{}, err
	}
	var d design
	names, heldOut := speakersOf(clips)
	_, d.speakers = positions(names)
	d.heldOut = heldOut
	d.repeated = slices.ContainsFunc(d.speakers, func(own []int) bool {
		return len(lists.Distinct(lists.Pick(labels, own))) > 1
	})
	if table.Measurements(classes) {
		d.targets = lists.Map(labels, prediction.Number)
		return d, nil
	}
	d.classes, d.byClass, d.cells = classes, byClass, make([][]cell, len(classes))
	for speaker, own := range d.speakers {
		ownClasses, members := positions(lists.Pick(labels, own))
		for i, name := range ownClasses {
			class := sort.SearchStrings(classes, name)
			d.cells[class] = append(d.cells[class], cell{speaker, lists.Pick(own, members[i])})
		}
	}
	return d, nil
}

// speakersOf names each clip's speaker or, for want of two speakers, its file.
func speakersOf(clips []corpus.Clip) ([]string, score.HeldOut) {
	speakers := lists.Map(clips, func(clip corpus.Clip) string { return cmp.Or(clip.Speaker, clip.File) })
	if len(lists.Distinct(speakers)) < 2 {
		return lists.Map(clips, func(clip corpus.Clip) string { return clip.File }), score.Recordings
	}
	rows := make([]prediction.Row, len(clips))
	for i, clip := range clips {
		rows[i] = prediction.Row{File: clip.File, Speaker: speakers[i]}
	}
	return speakers, score.HeldOutOf(rows)
}

// positions returns the distinct texts in order, and where each stands.
func positions(texts []string) (distinct []string, at [][]int) {
	distinct = lists.Distinct(texts)
	at = make([][]int, len(distinct))
	for i, text := range texts {
		found := sort.SearchStrings(distinct, text)
		at[found] = append(at[found], i)
	}
	return distinct, at
}

func (d design) untested() (classes []string) {
	for class, cells := range d.cells {
		if d.repeated && len(cells) < 2 {
			classes = append(classes, d.classes[class])
		}
	}
	return classes
}

func meanOf(column []float64, clips []int) float64 { return stat.Mean(lists.Pick(column, clips), nil) }

func (d design) test(column []float64) FeatureTest {
	if d.targets != nil {
		r := stats.Pearson(column, d.targets).Statistic
		return FeatureTest{Test: d.testMeasurements(column), R2: r * r}
	}
	result := FeatureTest{Test: d.testClasses(column)}
	mean, variance := stat.PopMeanVariance(column, nil)
	for _, clips := range d.byClass {
		own := meanOf(column, clips)
		result.Means = append(result.Means, own)
		result.R2 += (own - mean) * (own - mean) / variance * float64(len(clips)) / float64(len(column))
	}
	if slices.Min(column) == slices.Max(column) {
		result.R2 = math.NaN()
	}
	return result
}

func (d design) testMeasurements(column []float64) stats.Test {
	if d.repeated {
		return stats.ClusteredPearson(column, d.targets, d.speakers)
	}
	means := lists.Map(d.speakers, func(own []int) float64 { return meanOf(column, own) })
	return stats.Pearson(means, lists.Map(d.speakers, func(own []int) float64 { return d.targets[own[0]] }))
}

// testClasses compares the speakers' means in each class.
func (d design) testClasses(column []float64) stats.Test {
	if d.repeated {
		var classes [][]stats.Measure
		for _, cells := range d.cells {
			if len(cells) > 1 {
				classes = append(classes, lists.Map(cells, func(c cell) stats.Measure {
					return stats.Measure{Subject: c.speaker, Value: meanOf(column, c.clips)}
				}))
			}
		}
		test := stats.RepeatedMeasures(classes, len(d.speakers))
		if len(d.classes) > 2 && len(classes) == 2 {
			test.Statistic *= test.Statistic // The column holds F, which is t².
		}
		return test
	}
	means := lists.Map(d.cells, func(cells []cell) []float64 {
		return lists.Map(cells, func(c cell) float64 { return meanOf(column, c.clips) })
	})
	if len(means) == 2 {
		return stats.Welch(means[0], means[1])
	}
	return stats.ANOVA(means)
}
