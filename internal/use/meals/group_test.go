package meals

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// spans returns the start and end of each meal, with the default limits.
func spans(bites ...[]bite) (found [][2]float64) {
	for _, meal := range group(slices.Concat(bites...), 0.5, DefaultMaxGap.Seconds(), DefaultMinDuration.Seconds()) {
		found = append(found, [2]float64{meal[0].start, meal[len(meal)-1].end})
	}
	return found
}

// every returns bites of some seconds, so many seconds apart, from a start to an end.
func every(apart, seconds, start, end, score float64) (bites []bite) {
	for ; start+seconds <= end; start += apart {
		bites = append(bites, bite{start, start + seconds, score})
	}
	return bites
}

func TestAMealOutlastsItsPausesButNotTheGap(t *testing.T) {
	assert.Equal(t, [][2]float64{{0, 260}}, spans(every(200, 60, 0, 60, 1), every(200, 100, 160, 260, 1)))
	assert.Equal(t, [][2]float64{{0, 60}, {200, 260}}, spans(every(200, 60, 0, 260, 1)))
	assert.Equal(t, [][2]float64{{0, 369}}, spans(every(40, 9, 0, 400, 0.95)), "a mouthful now and then")
}

func TestStrayAlarmsNeitherMakeAMealNorStretchOrJoinAny(t *testing.T) {
	stray := func(start, end float64) []bite { return every(21, 3, start, end, 0.8) }
	assert.Empty(t, spans(stray(0, 3600)))
	assert.Empty(t, spans(every(100, 15, 0, 15, 1)))
	assert.Equal(t, [][2]float64{{300, 600}, {900, 1200}},
		spans(stray(0, 290), every(300, 300, 300, 600, 1), stray(615, 890), every(300, 300, 900, 1200, 1), stray(1215, 2000)))
}

// In company a detector hears little more than half of the eating, and elsewhere one window in twenty is a false alarm.
func TestAMealInCompanyIsFoundWithin15Seconds(t *testing.T) {
	const trials, start, end = 200, 1200, 1500
	near, falseMeals := 0, 0
	for seed := range uint64(trials) {
		random := rand.New(rand.NewPCG(seed, 0))
		var bites []bite
		for at := 0.0; at < 3600; at += 3 {
			rate, score := 0.05, 0.5+0.3*random.Float64()
			if at >= start && at < end {
				rate, score = 0.6, 0.7+0.3*random.Float64()
			}
			switch last := len(bites) - 1; {
			case random.Float64() >= rate:
			case last >= 0 && bites[last].end == at:
				bites[last].end += 3
			default:
				bites = append(bites, bite{at, at + 3, score})
			}
		}
		found := spans(bites)
		require.NotEmpty(t, found)
		falseMeals += len(found) - 1
		if max(found[0][0]-start, start-found[0][0], found[0][1]-end, end-found[0][1]) <= 15 {
			near++
		}
	}
	assert.GreaterOrEqual(t, near, trials*9/10)
	assert.Zero(t, falseMeals)
}
