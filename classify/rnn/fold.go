package rnn

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"soundbite/classify"
	"soundbite/internal/lists"
	"soundbite/matrix"
)

// netFold is one fit of a network while it trains.
type netFold struct {
	classify.Fit
	random *rand.Rand
	// order holds the rows as this epoch takes them, in so many batches.
	order   []int
	batches int
	model   *classify.Model
}

func newNetFold(n network, fit classify.Fit) *netFold {
	// A last batch of one clip joins the one before, since it may have no variance to normalise by.
	batches := max(1, (len(fit.Rows)+n.batch-2)/n.batch)
	return &netFold{Fit: fit, random: rand.New(rand.NewPCG(fit.Seed, 0)), order: slices.Clone(fit.Rows), batches: batches}
}

func (f *netFold) shuffle() {
	f.random.Shuffle(len(f.order), func(i, j int) { f.order[i], f.order[j] = f.order[j], f.order[i] })
}

// batch returns the clips of batch i, and none past the last batch.
func (f *netFold) batch(i, size int) []int {
	switch {
	case i >= f.batches:
		return nil
	case i == f.batches-1:
		return f.order[i*size:]
	}
	return f.order[i*size : (i+1)*size]
}

// start draws the first weights, and measures the training rows' inputs and targets.
func (f *netFold) start(shape netShape, data classify.Dataset, standardise bool) {
	weights := shape.initialWeights(f.random)
	f.model = &classify.Model{Kind: shape.kind, Classes: shape.classes, Weights: weights}
	if standardise {
		clips := lists.Pick(data.Clips, f.Rows)
		if shape.kind == waveKind { // all samples are one variable
			for i, clip := range clips {
				clips[i] = matrix.Dense{Rows: len(clip.Data), Cols: 1, Data: clip.Data}
			}
		}
		centre, factor := standardScale(clips)
		copies := weights["input.centre"].Cols / clips[0].Cols
		weights["input.centre"] = matrix.Vector(slices.Repeat(centre, copies))
		weights["input.factor"] = matrix.Vector(slices.Repeat(factor, copies))
	}
	if shape.classes == 0 {
		mean, deviation := stat.PopMeanStdDev(lists.Pick(data.Targets, f.Rows), nil)
		weights["target.mean"].Data[0], weights["target.deviation"].Data[0] = float32(mean), float32(deviation)
	}
}

// standardScale gives the clips' rows unit variance. A constant feature gets a factor of 0.
func standardScale(clips []matrix.Dense) (centre, factor []float32) {
	spread := matrix.Measure(clips...)
	centre, factor = slices.Clone(spread.Origin), make([]float32, len(spread.Origin))
	for j, deviation := range spread.Deviation {
		centre[j] += float32(spread.Shift[j])
		if deviation > classify.LeastSpread {
			factor[j] = float32(1 / deviation)
		}
	}
	return centre, factor
}
