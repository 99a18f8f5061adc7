package rnn

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// foldState is one fit of a network while it trains.
type foldState struct {
	classify.Fit
	random *rand.Rand
	// order holds the rows as this epoch takes them, in so many batches.
	order   []int
	batches int
	model   *classify.Model
	// classWeights is nil where all clips weigh the same.
	classWeights map[float64]float32
}

func newFold(n network, fit classify.Fit) *foldState {
	// A last batch of one clip joins the one before, since it may have no variance to normalise by.
	batches := max(1, (len(fit.Rows)+n.batch-2)/n.batch)
	return &foldState{Fit: fit, random: rand.New(rand.NewPCG(fit.Seed, 0)), order: slices.Clone(fit.Rows), batches: batches}
}

func (f *foldState) shuffle() {
	f.random.Shuffle(len(f.order), func(i, j int) { f.order[i], f.order[j] = f.order[j], f.order[i] })
}

// batch returns the clips of batch i, and none past the last batch.
func (f *foldState) batch(i, size int) []int {
	switch {
	case i >= f.batches:
		return nil
	case i == f.batches-1:
		return f.order[i*size:]
	}
	return f.order[i*size : (i+1)*size]
}

// balance makes the classes of the training rows weigh the same, and a clip 1 on average.
func (f *foldState) balance(targets []float64) {
	f.classWeights = map[float64]float32{}
	for _, row := range f.Rows {
		f.classWeights[targets[row]]++
	}
	for class, count := range f.classWeights {
		f.classWeights[class] = float32(len(f.Rows)) / float32(len(f.classWeights)) / count
	}
}

func (f *foldState) weight(target float64) float32 { return cmp.Or(f.classWeights[target], 1) }

// start draws the first weights, and measures the training rows' inputs and targets.
func (f *foldState) start(shape geometry, data classify.Dataset, standardise bool) {
	weights := shape.initialWeights(f.random)
	f.model = &classify.Model{Kind: shape.kind, Classes: shape.classes, Weights: weights}
	if standardise {
		clips := lists.Pick(data.Clips, f.Rows)
		if shape.kind == waveKind { // all samples are one variable
			for i, clip := range clips {
				clips[i] = matrix.Dense{Rows: len(clip.Data), Cols: 1, Data: clip.Data}
			}
		}
		centre, factor := matrix.Measure(clips...).Standard()
		copies := weights["input.centre"].Cols / clips[0].Cols
		weights["input.centre"] = matrix.Vector(slices.Repeat(centre, copies))
		weights["input.factor"] = matrix.Vector(slices.Repeat(factor, copies))
	}
	if shape.classes == 0 {
		mean, deviation := stat.PopMeanStdDev(lists.Pick(data.Targets, f.Rows), nil)
		weights["target.mean"].Data[0], weights["target.deviation"].Data[0] = float32(mean), float32(deviation)
	}
}
