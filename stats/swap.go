package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	exactSpeakers = 16
	randomSwaps   = 99_999
	// Sampling stops at enoughAsFar, when p is known to a thirtieth of itself (Besag and Clifford).
	enoughAsFar = 1000
)

// SwapTest is the paired permutation test of two systems' pooled metric, from each speaker's sums under
// a and under b. It returns the share of all ways to swap speakers between the systems that leave these
// as far apart as they are. It tries every way for up to 16 speakers who differ, and a fixed sample for more.
func SwapTest(a, b []Sums, metric func(Sums) float64) float64 {
	var changes []Sums
	for speaker := range a {
		if !slices.Equal(a[speaker], b[speaker]) {
			changes = append(changes, floats.SubTo(slices.Clone(b[speaker]), b[speaker], a[speaker]))
		}
	}
	totalA, totalB := Total(a), Total(b)
	moved, swapped := make(Sums, len(totalA)), make(Sums, len(totalA))
	distance := func(swaps func() uint64) float64 {
		clear(moved)
		for chunk := range slices.Chunk(changes, 64) {
			bits := swaps()
			for i, change := range chunk {
				if bits>>i&1 == 1 {
					floats.Add(moved, change)
				}
			}
		}
		return math.Abs(metric(floats.AddTo(swapped, totalA, moved)) - metric(floats.SubTo(swapped, totalB, moved)))
	}
	// Way 0 swaps nobody, and is the one observed.
	var way uint64
	ways, swaps := uint64(1)<<min(len(changes), exactSpeakers), func() uint64 { return way }
	observed, asFar := distance(swaps)-tie, 1.0
	if len(changes) > exactSpeakers {
		ways, swaps = randomSwaps+1, rand.NewPCG(seed, 0).Uint64
	}
	for way = 1; way < ways; way++ {
		if distance(swaps) >= observed {
			asFar++
		}
		if asFar == enoughAsFar && len(changes) > exactSpeakers {
			return asFar / float64(way+1)
		}
	}
	return asFar / float64(ways)
}

// CrossValidatedUARTest is the SwapTest of RecallSums from folds that were trained on each other's labels, where
// luck counts twice. The difference must also pass a t-test whose error is widened for that.
func CrossValidatedUARTest(a, b []Sums) float64 { return widenedTest(a, b, Sums.UAR, foldWidening) }

// CrossValidatedConcordanceTest is CrossValidatedUARTest for MomentSums. A lucky sample raises the slope that is
// learnt as much as the covariance that is scored, which can double the error of their product.
func CrossValidatedConcordanceTest(a, b []Sums) float64 {
	return widenedTest(a, b, Sums.Concordance, 2)
}

// widenedTest returns the larger p-value of SwapTest and of a t-test on the jackknife's error over speakers.
func widenedTest(a, b []Sums, metric func(Sums) float64, widening float64) float64 {
	swapped := SwapTest(a, b, metric)
	if len(a) < 2 || swapped == 1 {
		return 1
	}
	without := floats.SubTo(make([]float64, len(a)), leaveOneOut(a, metric), leaveOneOut(b, metric))
	t := (metric(Total(a)) - metric(Total(b))) / (widening * jackknifeError(without))
	return max(swapped, fTail(t*t, 1, float64(len(a)-1)))
}
