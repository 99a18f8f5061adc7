package transform

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"soundbite/acoustic"
	"soundbite/expr"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

const (
	maxWords = 1 << 14
	bagBlock = 256
	// maxScores bounds those of a block of frames against a codebook.
	maxScores = 1 << 25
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
	return convertOnDevice(ctx, runtime, clips, scaler.width(), len(acoustic.Groups())*words.Rows, func(store *torch.Store) conversion {
		var books []codebook
		for _, columns := range members(groupOf) {
			books = append(books, newCodebook(store, words, columns))
		}
		return func(clips []matrix.Dense) []matrix.Dense { return countWords(clips, scaler, words.Rows, books) }
	})
}

func countWords(clips []matrix.Dense, scaler scaler, words int, books []codebook) []matrix.Dense {
	counts := make([]int, len(clips)*len(books)*words)
	eachBlock(clips, scaler, min(blockFrames(bagBlock), maxScores/words), func(frames torch.Tensor, spans []span) {
		nearest := torch.Values[int](torch.Stack(0, lists.Map(books, func(book codebook) torch.Tensor { return book.nearest(frames) })...))
		for group, rows := range slices.Collect(slices.Chunk(nearest, frames.Size(0))) {
			for _, s := range spans {
				for _, row := range rows[s.first : s.first+s.count] {
					counts[(s.clip*len(books)+group)*words+books[group].words[row]]++
				}
			}
		}
	})
	histograms := matrix.New(len(clips), len(books)*words)
	for i, count := range counts {
		if count > 0 {
			histograms.Data[i] = float32(math.Log10(float64(count + 1)))
		}
	}
	return rowsOf(histograms)
}
