package novelty

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

const (
	folds = 5
	// With fewer clips than fewestClips, every clip is familiar.
	fewestClips = 2 * folds
	// The limit admits at least cleanShare of the held-out speakers' clips, and copyShare of their degraded copies.
	cleanShare, copyShare = 0.97, 0.75
	// A few speakers understate how speakers differ, so it is also at least aboveMedian times the median distance.
	aboveMedian = 1.3
)

// example is a training clip.
type example struct {
	row    []float32
	isCopy bool
	// fold is noFold for a copy whose clip's fold is not known.
	fold int
}

const noFold = -1

// Fit describes a model's training clips, each of one row or several. A degraded copy must have its clip's speaker;
// copies may be nil if there are none. Time and memory are bounded, as only a sample of a large corpus is used.
func Fit(
	ctx context.Context, runtime *torch.Runtime, clips []matrix.Dense, speakers []string, copies []bool,
) (Detector, error) {
	if copies == nil {
		copies = make([]bool, len(clips))
	}
	if len(clips) == 0 {
		return Detector{}, nil
	}
	foldOf := assignFolds(speakers, copies)
	examples := lists.Map(sample(len(clips), clips[0].Cols), func(i int) example {
		return example{meanRow(clips[i]), copies[i], foldOf[i]}
	})
	if len(rowsOf(examples, func(e example) bool { return !e.isCopy })) < fewestClips {
		return Detector{}, nil
	}
	var weights matrix.Dense
	var ofClean, ofCopies [folds][]float64
	err := runtime.OnCPU().EachExact(ctx, folds+1, func(fold int) error {
		if fold == folds {
			weights = fitSubspace(rowsOf(examples, func(example) bool { return true }))
		} else {
			ofClean[fold], ofCopies[fold] = heldOutDistances(examples, fold)
		}
		return nil
	})
	if err != nil {
		return Detector{}, err
	}
	clean, degraded := slices.Concat(ofClean[:]...), slices.Concat(ofCopies[:]...)
	limit := max(
		quantile(cleanShare, clean), toleranceLimit(clean), aboveMedian*quantile(0.5, clean),
		quantile(copyShare, degraded),
	)
	return Detector{bySubspace, weights, limit}, nil
}

// assignFolds deals out the speakers. A lone speaker's clips are split in runs, as neighbours may be of one recording.
func assignFolds(speakers []string, copies []bool) []int {
	var originals []int
	for i, isCopy := range copies {
		if !isCopy {
			originals = append(originals, i)
		}
	}
	foldOf := slices.Repeat([]int{noFold}, len(speakers))
	names := lists.Distinct(lists.Pick(speakers, originals))
	if len(names) == 1 {
		for place, i := range originals {
			foldOf[i] = place * folds / len(originals)
		}
		return foldOf
	}
	for i, speaker := range speakers {
		if place, found := slices.BinarySearch(names, speaker); found {
			foldOf[i] = place % folds
		}
	}
	return foldOf
}

// sample returns the positions of as many clips as are worth using.
func sample(clips, width int) []int {
	const fewest, most, mostValues = 256, 4096, 1 << 24
	return rand.New(rand.NewPCG(1, 2)).Perm(clips)[:min(clips, most, max(fewest, mostValues/width))]
}

// heldOutDistances measures a fold's clips against the other folds'.
func heldOutDistances(examples []example, fold int) (clean, degraded []float64) {
	training := rowsOf(examples, func(e example) bool { return e.fold != fold && e.fold != noFold })
	if len(training) < 2 || !slices.ContainsFunc(examples, func(e example) bool { return e.fold == fold }) {
		return nil, nil
	}
	weights := fitSubspace(training)
	for _, e := range examples {
		switch {
		case e.fold != fold:
		case e.isCopy:
			degraded = append(degraded, subspaceDistance(weights, e.row))
		default:
			clean = append(clean, subspaceDistance(weights, e.row))
		}
	}
	return clean, degraded
}

func rowsOf(examples []example, wanted func(example) bool) (rows [][]float32) {
	for _, e := range examples {
		if wanted(e) {
			rows = append(rows, e.row)
		}
	}
	return rows
}

// toleranceLimit returns a distance that, with 90 % confidence, at most 5 % of clips like these exceed. A few clips
// say little of the tail, so a quantile of theirs would often be too low. Instead the logarithms of the furthest
// quarter are taken to fall off exponentially, at the slowest rate that their number leaves plausible.
func toleranceLimit(distances []float64) float64 {
	const tail, beyond, confidence = 0.25, 0.05, 0.9
	start := quantile(1-tail, distances)
	further := lists.Where(distances, func(distance float64) bool { return distance > start })
	if start == 0 || len(further) == 0 {
		return start
	}
	excess := floats.Sum(lists.Map(further, func(distance float64) float64 { return math.Log(distance / start) }))
	scale := excess / distuv.Gamma{Alpha: float64(len(further)), Beta: 1}.Quantile(1-confidence)
	return start * math.Pow(tail/beyond, scale)
}

// quantile is 0 of no values.
func quantile(share float64, values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return stat.Quantile(share, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}
