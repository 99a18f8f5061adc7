package linear

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// A linear model's outputs for a vector x are weight·(x-centre) + bias.
const (
	centreKey = "centre" // [1, width]
	weightKey = "weight" // [outputs, width]
	biasKey   = "bias"   // [outputs, 1]
	// trainedKey is [1, classes], with 1 for the classes that had examples. Only they have outputs.
	trainedKey = "trained"
)

// tileRows is the height of both operands of every product in prediction. With one shape and one
// thread, an output is rounded alike whatever is computed beside it.
const tileRows = 64

// readout says how the outputs of a kind become an outcome.
type readout struct {
	// pairwise has one output for each two classes, in place of one for each class.
	pairwise bool
	// vote gives a clip the class of most of its chunks, in place of the one with the best mean score.
	vote bool
}

// trainedClasses returns the classes that a linear model can predict.
func trainedClasses(model *classify.Model) (classes []int) {
	for class, flag := range model.Weights[trainedKey].Data {
		if flag != 0 {
			classes = append(classes, class)
		}
	}
	return classes
}

func (r readout) width(model *classify.Model) (int, error) {
	centre, weight, bias := model.Weights[centreKey], model.Weights[weightKey], model.Weights[biasKey]
	classes := len(trainedClasses(model))
	outputs := max(1, classes)
	if r.pairwise {
		outputs = classes * (classes - 1) / 2
	}
	regression := model.Classes == 0 && !r.vote
	if len(model.Weights[trainedKey].Data) != model.Classes || classes < 2 && !regression ||
		centre.Rows != 1 || weight.Rows != outputs || weight.Cols != centre.Cols || len(bias.Data) != outputs {
		return 0, fmt.Errorf("the %s model's weights are missing or misshapen (train the model again)", model.Kind)
	}
	return centre.Cols, nil
}

func (r readout) predict(ctx context.Context, runtime *torch.Runtime, models []*classify.Model, clips []matrix.Dense) ([][]classify.Outcome, error) {
	const jobClips = 8 * tileRows
	type job struct{ firstModel, endModel, firstClip int }
	var jobs []job
	outcomes := make([][]classify.Outcome, len(models))
	for first, end := 0, 0; first < len(models); first = end {
		centre := models[first].Weights[centreKey].Data
		for ; end < len(models) && slices.Equal(models[end].Weights[centreKey].Data, centre); end++ {
			outcomes[end] = make([]classify.Outcome, len(clips))
		}
		for clip := 0; clip < len(clips); clip += jobClips {
			jobs = append(jobs, job{first, end, clip})
		}
	}
	err := runtime.OnCPU().EachExact(ctx, len(jobs), func(i int) error {
		j := jobs[i]
		some := clips[j.firstClip:min(j.firstClip+jobClips, len(clips))]
		for m, outputs := range linearOutputs(models[j.firstModel:j.endModel], some) {
			model, row := models[j.firstModel+m], 0
			tally := r.newTally(model)
			for c, clip := range some {
				chunks := outputs.Slice(row, row+clip.Rows)
				if row += clip.Rows; !chunks.Finite() {
					return fmt.Errorf("clip %d has features that are too large for the %s model, or not finite", j.firstClip+c+1, model.Kind)
				}
				outcomes[j.firstModel+m][j.firstClip+c] = tally.outcome(chunks)
			}
		}
		return nil
	})
	return outcomes, err
}

// linearOutputs returns the [chunks, outputs] of each of some models that have one centre.
func linearOutputs(models []*classify.Model, clips []matrix.Dense) []matrix.Dense {
	var weights []matrix.Dense
	var biases []float32
	for _, model := range models {
		weights, biases = append(weights, model.Weights[weightKey]), append(biases, model.Weights[biasKey].Data...)
	}
	var weightTiles []torch.Tensor
	eachTile(weights, func(tile matrix.Dense) { weightTiles = append(weightTiles, torch.FromMatrix(tile)) })
	centre, bias := torch.FromMatrix(models[0].Weights[centreKey]), torch.From(biases)
	chunks := lists.Sum(lists.Map(clips, func(clip matrix.Dense) int { return clip.Rows }))
	outputs := lists.Map(weights, func(weight matrix.Dense) matrix.Dense { return matrix.New(chunks, weight.Rows) })
	done := 0
	eachTile(clips, func(tile matrix.Dense) {
		torch.Scoped(func() {
			x := torch.FromMatrix(tile).SubInPlace(centre)
			products := lists.Map(weightTiles, func(weight torch.Tensor) torch.Tensor { return torch.Product(x, weight) })
			strip := torch.Cat(1, products...).Narrow(1, 0, len(biases)).Add(bias).Matrix()
			for row := range min(tileRows, chunks-done) {
				first := 0
				for _, output := range outputs {
					copy(output.Row(done+row), strip.Row(row)[first:])
					first += output.Cols
				}
			}
			done += tileRows
		})
	})
	return outputs
}

// eachTile passes the rows of all parts in whole tiles, the last with spare rows.
func eachTile(parts []matrix.Dense, use func(tile matrix.Dense)) {
	tile, rows := matrix.New(tileRows, parts[0].Cols), 0
	for _, part := range parts {
		for i := range part.Rows {
			copy(tile.Row(rows%tileRows), part.Row(i))
			if rows++; rows%tileRows == 0 {
				use(tile)
			}
		}
	}
	if rows%tileRows != 0 {
		use(tile)
	}
}

// tally turns one model's outputs into outcomes, clip after clip.
type tally struct {
	readout readout
	classes int
	trained []int
	// These have a value for each trained class, or one for regression. Each clip overwrites them.
	scores, means []float64
	votes         []int
}

func (r readout) newTally(model *classify.Model) tally {
	trained := trainedClasses(model)
	size := max(1, len(trained))
	return tally{r, model.Classes, trained, make([]float64, size), make([]float64, size), make([]int, size)}
}

// outcome combines the outputs of a clip's chunks.
func (t tally) outcome(chunks matrix.Dense) classify.Outcome {
	means, votes := t.means, t.votes
	clear(means)
	clear(votes)
	for i := range chunks.Rows {
		t.readout.score(t.scores, chunks.Row(i))
		floats.AddScaled(means, 1/float64(chunks.Rows), t.scores)
		if t.readout.vote {
			votes[floats.MaxIdx(t.scores)]++
		}
	}
	if t.classes == 0 {
		return classify.Outcome{Target: means[0]}
	}
	lowest, best := floats.Min(means), 0
	scores := slices.Repeat([]float64{lowest - max(1, math.Abs(lowest))}, t.classes)
	for i, class := range t.trained {
		scores[class] = means[i]
		if votes[i] > votes[best] || votes[i] == votes[best] && means[i] > means[best] {
			best = i
		}
	}
	return classify.Outcome{Target: float64(t.trained[best]), Scores: scores}
}

// score finds one chunk's score for each trained class. A pairwise score is the number of contests
// won, plus less than a third either way for the summed margins, as in scikit-learn: a tie then does
// not go by the order of the classes.
func (r readout) score(scores []float64, outputs []float32) {
	if !r.pairwise {
		for i, output := range outputs {
			scores[i] = float64(output)
		}
		return
	}
	clear(scores)
	classes := len(scores)
	margins, next := make([]float64, classes), 0
	for first := range classes {
		for second := first + 1; second < classes; second, next = second+1, next+1 {
			margin := float64(outputs[next])
			margins[first], margins[second] = margins[first]+margin, margins[second]-margin
			if margin >= 0 {
				scores[first]++
			} else {
				scores[second]++
			}
		}
	}
	for class, margin := range margins {
		scores[class] += margin / (3 * (math.Abs(margin) + 1))
	}
}
