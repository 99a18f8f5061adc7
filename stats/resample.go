package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	resamples     = 2000
	exactSpeakers = 20
	randomFlips   = 99_999
)

// Interval is a 95% confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Bootstrap returns the percentile interval of a pooled metric when whole speakers are drawn with
// replacement. Drawing clips would be too sure, since one speaker's clips are not independent.
func Bootstrap(speakers []Sums, metric func(Sums) float64, seed uint64) Interval {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, resamples)
	total := make(Sums, len(speakers[0]))
	for i := range values {
		clear(total)
		for range speakers {
			floats.Add(total, speakers[random.IntN(len(speakers))])
		}
		values[i] = metric(total)
	}
	slices.Sort(values)
	return Interval{
		Low:  stat.Quantile(0.025, stat.Empirical, values, nil),
		High: stat.Quantile(0.975, stat.Empirical, values, nil),
	}
}

// SignFlip is the paired permutation test. It returns the share of all ways to flip the signs of
// the speakers' differences whose sum is as far from zero as the observed one. It tries every way
// for up to 20 speakers who differ, and a seeded sample of the ways for more.
func SignFlip(differences []float64, seed uint64) float64 {
	differences = slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	// Sums that tie on paper must tie after rounding too.
	observed := math.Abs(floats.Sum(differences)) - 1e-12*floats.Norm(differences, 1)
	if len(differences) <= exactSpeakers {
		return shareAsFar(differences, 0, observed)
	}
	random := rand.NewPCG(seed, 0)
	asFar := 1.0 // the observed signs are one of the ways
	for range randomFlips {
		if math.Abs(flippedSum(differences, random)) >= observed {
			asFar++
		}
	}
	return asFar / (randomFlips + 1)
}

func shareAsFar(rest []float64, sum, observed float64) float64 {
	if len(rest) > 0 {
		return (shareAsFar(rest[1:], sum+rest[0], observed) + shareAsFar(rest[1:], sum-rest[0], observed)) / 2
	}
	if math.Abs(sum) >= observed {
		return 1
	}
	return 0
}

func flippedSum(differences []float64, random rand.Source) (sum float64) {
	for chunk := range slices.Chunk(differences, 64) {
		signs := random.Uint64()
		for i, difference := range chunk {
			sum += difference * (float64(signs>>i&1)*2 - 1)
		}
	}
	return sum
}
