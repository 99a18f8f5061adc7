package audit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// A population says how to draw a synthetic corpus.
type population struct {
	name            string
	speakers, clips int
	// classes is 0 for a number.
	classes int
	// mixed says that a speaker's clips differ in label.
	mixed bool
	// folds is how many the speakers are dealt to.
	folds int
}

var populations = []population{
	{name: "diagnosis", speakers: 30, clips: 1, classes: 2, folds: 30},
	{name: "diagnosis in 5 folds", speakers: 40, clips: 3, classes: 2, folds: 5},
	{name: "foods", speakers: 10, clips: 12, classes: 4, mixed: true, folds: 10},
	{name: "age", speakers: 30, clips: 2, folds: 10},
	{name: "arousal", speakers: 10, clips: 10, mixed: true, folds: 10},
}

// A sample is one synthetic corpus.
type sample struct {
	population
	random *rand.Rand
	table  prediction.Table
	// labels holds each row's class or number, and speaker its speaker.
	labels  []float64
	speaker []int
	folds   []Fold
}

func (p population) draw(random *rand.Rand) sample {
	s := sample{population: p, random: random, folds: make([]Fold, p.folds)}
	s.table.Classes = []string{"a", "b", "c", "d"}[:p.classes]
	for speaker := range p.speakers {
		own, fold := random.NormFloat64(), speaker%p.folds
		for clip := range p.clips {
			row := prediction.Row{File: fmt.Sprint(speaker, "-", clip), Speaker: fmt.Sprint("s", speaker), Fold: fmt.Sprint(fold)}
			label := own
			switch {
			case p.classes > 0 && p.mixed:
				label = float64(clip % p.classes)
			case p.classes > 0:
				label = float64(speaker % p.classes)
			case p.mixed:
				label = own/2 + random.NormFloat64()
			}
			row.Label, row.Columns = prediction.NumberText(label), map[string]string{}
			if p.classes > 0 {
				row.Label = s.table.Classes[int(label)]
			}
			for f := range s.folds {
				s.folds[f].Name = fmt.Sprint(f)
				if f == fold {
					s.folds[f].Test = append(s.folds[f].Test, len(s.labels))
				} else {
					s.folds[f].Train = append(s.folds[f].Train, len(s.labels))
				}
			}
			s.table.Rows, s.labels, s.speaker = append(s.table.Rows, row), append(s.labels, label), append(s.speaker, speaker)
		}
	}
	return s
}

// feature has a variance of 1, of which half is between speakers, plus the label times an effect.
func (s sample) feature(effect float64) []float64 {
	values, voice := make([]float64, len(s.labels)), 0.0
	for i := range values {
		if i%s.clips == 0 {
			voice = s.random.NormFloat64()
		}
		values[i] = (voice+s.random.NormFloat64())/math.Sqrt2 + effect*s.labels[i]
	}
	return values
}

func (s sample) features(count int, effect float64) (columns [][]float64) {
	for range count {
		columns = append(columns, s.feature(effect))
	}
	return columns
}

// fit returns a simple model of the training rows: the nearest class mean, or the mean of each feature's own line.
func (s sample) fit(features [][]float64, train []int) func(features [][]float64, row prediction.Row, i int) prediction.Row {
	labels := lists.Pick(s.labels, train)
	if s.classes == 0 {
		intercepts, slopes := make([]float64, len(features)), make([]float64, len(features))
		for f, feature := range features {
			intercepts[f], slopes[f] = stat.LinearRegression(lists.Pick(feature, train), labels, nil, false)
		}
		// A run restores each training set's mean label, without which noise scores far below chance.
		mean, own := stat.Mean(s.labels, nil), stat.Mean(labels, nil)
		return func(features [][]float64, row prediction.Row, i int) prediction.Row {
			predicted := mean
			for f, feature := range features {
				predicted += (intercepts[f] + slopes[f]*feature[i] - own) / math.Sqrt(float64(len(features)))
			}
			row.Predicted = prediction.NumberText(predicted)
			return row
		}
	}
	centres, counts := make([]float64, s.classes*len(features)), make([]float64, s.classes)
	for _, i := range train {
		class := int(s.labels[i])
		counts[class]++
		for f, feature := range features {
			centres[class*len(features)+f] += feature[i]
		}
	}
	return func(features [][]float64, row prediction.Row, i int) prediction.Row {
		row.Scores = make([]float64, s.classes)
		for class := range row.Scores {
			for f, feature := range features {
				centre := centres[class*len(features)+f] / counts[class]
				row.Scores[class] += centre * (feature[i] - centre/2)
			}
		}
		row.Predicted = s.table.Classes[floats.MaxIdx(row.Scores)]
		return row
	}
}

// predictions are out of fold.
func (s sample) predictions(features [][]float64) prediction.Table {
	p := prediction.Table{Classes: s.table.Classes, Rows: slices.Clone(s.table.Rows)}
	for _, fold := range s.folds {
		predict := s.fit(features, fold.Train)
		for _, i := range fold.Test {
			p.Rows[i] = predict(features, p.Rows[i], i)
		}
	}
	return p
}

// inner predicts a fold's training rows in three folds of their speakers.
func (s sample) inner(features [][]float64) func(fold int) map[int]prediction.Row {
	return func(fold int) map[int]prediction.Row {
		heldOut := map[int]prediction.Row{}
		for part := range 3 {
			inPart := func(i int) bool { return s.speaker[i]%3 == part }
			predict := s.fit(features, slices.DeleteFunc(slices.Clone(s.folds[fold].Train), inPart))
			for _, i := range s.folds[fold].Train {
				if inPart(i) {
					heldOut[i] = predict(features, s.table.Rows[i], i)
				}
			}
		}
		return heldOut
	}
}

func texts(values []float64) []string { return lists.Map(values, prediction.NumberText) }

func vectors(features [][]float64) [][]float32 {
	rows := make([][]float32, len(features[0]))
	for i := range rows {
		rows[i] = lists.Map(features, func(feature []float64) float32 { return float32(feature[i]) })
	}
	return rows
}
