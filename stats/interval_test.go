package stats

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// population draws the sums of its speaker number i.
type population func(random *rand.Rand, i int) Sums

// coverage returns the share of samples whose interval holds the whole population's metric, and their mean width.
func coverage(draw population, speakers int, metric func(Sums) float64, interval func([]Sums, bool) Interval) (covered, width float64) {
	const samples = 1000
	random := rand.New(rand.NewPCG(1, 0))
	all := make([]Sums, samples*speakers)
	for i := range all {
		all[i] = draw(random, i%speakers)
	}
	truth := metric(Total(all))
	for i := range samples {
		found := interval(all[i*speakers:][:speakers], false)
		if width += (found.High - found.Low) / samples; found.Low <= truth && truth <= found.High {
			covered += 1.0 / samples
		}
	}
	return covered, width
}

// recalls makes speakers whose log-odds of being right are normal. clips gives a speaker's count in each class.
func recalls(mean, spread float64, clips func(random *rand.Rand, i int) []int) population {
	return func(random *rand.Rand, i int) Sums {
		counts, skill := clips(random, i), 1/(1+math.Exp(-mean-spread*random.NormFloat64()))
		sums := make(Sums, 2*len(counts))
		for class, count := range counts {
			for range count {
				if sums[len(counts)+class]++; random.Float64() < skill {
					sums[class]++
				}
			}
		}
		return sums
	}
}

func TestUARIntervalsCover(t *testing.T) {
	designs := map[string]func(*rand.Rand, int) []int{
		"every class":   func(*rand.Rand, int) []int { return []int{10, 10, 10} },
		"uneven":        func(r *rand.Rand, _ int) []int { n := 1 + r.IntN(5); return []int{n * n, n} },
		"one class":     func(_ *rand.Rand, i int) []int { return []int{10 * (i % 2), 10 * (1 - i%2)} },
		"one rare":      func(_ *rand.Rand, i int) []int { return []int{5 * min(1, i%4), 5 * (1 - min(1, i%4))} },
		"one clip each": func(_ *rand.Rand, i int) []int { return []int{i % 2, 1 - i%2} },
	}
	for name, design := range designs {
		for _, skill := range [][2]float64{{0, 0}, {1, 1}, {2.5, 1}, {2, 3}} {
			for _, speakers := range []int{4, 10} {
				covered, width := coverage(recalls(skill[0], skill[1], design), speakers, Sums.UAR, UARInterval)
				t.Logf("%s, skill %v, %d speakers: %.3f, width %.2f", name, skill, speakers, covered, width)
				assert.GreaterOrEqual(t, covered, 0.93, "%s, skill %v, %d speakers", name, skill, speakers)
			}
		}
	}
}

func TestConcordanceIntervalsCover(t *testing.T) {
	// The spreads of labels and of errors, between speakers and within one.
	for _, spread := range [][4]float64{{0, 1, 0, 1}, {0.3, 1, 0.5, 0.5}, {1, 0, 0.5, 0.5}, {1, 0, 0.2, 0.2}, {1, 0.5, 1, 1}} {
		draw := func(random *rand.Rand, _ int) Sums {
			level, bias := spread[0]*random.NormFloat64(), spread[2]*random.NormFloat64()
			truth, predicted := make([]float64, 10), make([]float64, 10)
			for i := range truth {
				truth[i] = level + spread[1]*random.NormFloat64()
				predicted[i] = 0.7*truth[i] + bias + spread[3]*random.NormFloat64()
			}
			return MomentSums(truth, predicted, 0)
		}
		for _, speakers := range []int{4, 10, 40} {
			covered, width := coverage(draw, speakers, Sums.Concordance, ConcordanceInterval)
			t.Logf("spreads %v, %d speakers: %.3f, width %.2f", spread, speakers, covered, width)
			assert.GreaterOrEqual(t, covered, 0.93, "spreads %v, %d speakers", spread, speakers)
		}
	}
}
