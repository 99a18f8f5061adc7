package stats

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"
)

// binormal draws speakers of two clips each. A third of them are positive, and score higher by shift.
func binormal(random *rand.Rand, count int, shift float64) (positive []bool, scores []float64, speakers []string) {
	for speaker := range count {
		own := random.NormFloat64() / math.Sqrt2
		if speaker%3 == 0 {
			own += shift
		}
		for range 2 {
			positive, speakers = append(positive, speaker%3 == 0), append(speakers, strconv.Itoa(speaker))
			scores = append(scores, own+random.NormFloat64()/math.Sqrt2)
		}
	}
	return positive, scores, speakers
}

func TestAUCIntervalsCover(t *testing.T) {
	const samples = 1000
	random := rand.New(rand.NewPCG(1, 0))
	for _, shift := range []float64{0, 1, 2.5} {
		for _, speakers := range []int{10, 60} {
			truth, covered := distuv.UnitNormal.CDF(shift/math.Sqrt2), 0.0
			for range samples {
				positive, scores, names := binormal(random, speakers, shift)
				if _, interval := AUC(positive, scores, names, false); interval.Low <= truth && truth <= interval.High {
					covered += 1.0 / samples
				}
			}
			t.Logf("AUC %.2f, %d speakers: %.3f", truth, speakers, covered)
			assert.GreaterOrEqual(t, covered, 0.93, "AUC %.2f, %d speakers", truth, speakers)
		}
	}
}

func TestAWantedSensitivityHoldsOnNewCases(t *testing.T) {
	random, found := rand.New(rand.NewPCG(1, 0)), 0.0
	for range 500 {
		positive, scores, _ := binormal(random, 45, 1)
		found += distuv.UnitNormal.Survival(Threshold(positive, scores, 0.9)-1) / 500
	}
	assert.InDelta(t, 0.91, found, 0.02)
}
