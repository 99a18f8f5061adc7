package transform

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"soundbite/acoustic"
	"soundbite/expr"
	"soundbite/matrix"
	"soundbite/torch"
)

const (
	maxWords = 1 << 14
	// A block's scores against a codebook should stay in a core's cache.
	cpuBlock = 256
	gpuBlock = 4096
)

// bag is a bag of audio words: for each group of columns, log10(count+1) of how many frames lie
// nearest to each of a set of randomly drawn training frames.
type bag struct {
	onFrames
	words       int
	descriptors bool // whether the input is the acoustic descriptors
}

func parseBag(e expr.Expr) (Transform, error) {
	b := bag{words: 1200, descriptors: e.Args[0].Name == "lld"}
	err := bind(e, "words", map[string]expr.Setting{"words": expr.Number(&b.words, 1, maxWords)})
	return b, err
}

// Fit stores the words as whole frames, and the group of each column.
func (b bag) Fit(ctx context.Context, _ *torch.Runtime, training Training) (State, error) {
	frames, state, err := standardSample(ctx, training, rand.New(rand.NewPCG(training.Seed, 0)))
	if err != nil {
		return nil, err
	}
	groupOf := make([]int, frames.Cols)
	if names := acoustic.DescriptorNames(); b.descriptors && frames.Cols == len(names) || slices.Equal(training.Columns, names) {
		for group, columns := range acoustic.Groups() {
			for _, column := range columns {
				groupOf[column] = group
			}
		}
	}
	state["groups"] = indexRow(groupOf...)
	state["words"] = matrix.Stack(frames.Slice(0, min(b.words, frames.Rows)))
	return state, nil
}

func (b bag) Apply(ctx context.Context, runtime *torch.Runtime, state State, clips Clips) ([]matrix.Dense, error) {
	r := stateReader{state: state}
	scaler := readScaler(&r)
	groupOf := r.indices("groups", scaler.width(), len(acoustic.Groups()))
	words := r.matrix("words", anySize, scaler.width())
	if r.require("words", words.Rows <= b.words); r.err != nil {
		return nil, r.err
	}
	return convertOnDevice(ctx, runtime, clips, scaler.width(), func(store *torch.Store) conversion {
		var books []codebook
		for _, columns := range members(groupOf) {
			books = append(books, newCodebook(store, words, columns))
		}
		return func(clip matrix.Dense) matrix.Dense { return countWords(clip, scaler, words.Rows, books) }
	})
}

func countWords(clip matrix.Dense, scaler scaler, words int, books []codebook) matrix.Dense {
	block := cpuBlock
	if torch.CurrentDevice().IsCUDA() {
		block = gpuBlock
	}
	counts := make([]int, len(books)*words)
	eachBlock(clip, scaler, block, func(frames torch.Tensor) {
		for group, book := range books {
			for _, word := range book.nearest(frames) {
				counts[group*words+word]++
			}
		}
	})
	histogram := matrix.New(1, len(counts))
	for i, count := range counts {
		if count > 0 {
			histogram.Data[i] = float32(math.Log10(float64(count + 1)))
		}
	}
	return histogram
}
