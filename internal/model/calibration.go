package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
)

// Calibration turns a classifier's scores into probabilities, by temperature scaling. It keeps their order,
// so classes still weigh as they did in training. The zero value leaves outcomes as they are.
type Calibration struct {
	Temperature float64 `json:"temperature"`
	// Logarithm says that the scores are probabilities already, whose logarithms are scaled.
	Logarithm bool `json:"logarithm,omitempty"`
}

// The range of temperatures. At the highest, scores that tell nothing still keep their order in float32.
const minTemperature, maxTemperature = 1e-3, 1e2

// Apply gives an outcome probabilities, and the class of the highest.
func (c Calibration) Apply(outcome classify.Outcome) classify.Outcome {
	if c.Temperature == 0 || outcome.Scores == nil {
		return outcome
	}
	return classify.Outcome{Target: float64(floats.MaxIdx(outcome.Scores)), Scores: lists.Map(c.logProbabilities(nil, outcome.Scores), math.Exp)}
}

// logProbabilities overwrites room, if that is large enough.
func (c Calibration) logProbabilities(room, scores []float64) []float64 {
	logits := append(room[:0], scores...)
	if c.Logarithm {
		for i, p := range scores {
			logits[i] = math.Log(max(p, math.SmallestNonzeroFloat32))
		}
	}
	floats.Scale(1/c.Temperature, logits)
	floats.AddConst(-floats.LogSumExp(logits), logits)
	return logits
}

// Calibrate finds the temperature under which held-out outcomes make their classes likeliest.
func Calibrate(outcomes []classify.Outcome, classes []float64) Calibration {
	if len(outcomes) == 0 {
		return Calibration{Temperature: 1}
	}
	best, loss := fitTemperature(Calibration{}, outcomes, classes)
	if !slices.ContainsFunc(outcomes, func(o classify.Outcome) bool { return floats.Min(o.Scores) < 0 || floats.Max(o.Scores) > 1 }) {
		if other, otherLoss := fitTemperature(Calibration{Logarithm: true}, outcomes, classes); otherLoss < loss {
			return other
		}
	}
	return best
}

func fitTemperature(c Calibration, outcomes []classify.Outcome, classes []float64) (Calibration, float64) {
	// As in Platt's scaling, one clip's worth of doubt keeps faultless outcomes from giving certainty.
	doubt := 1 / float64(len(outcomes)+1)
	loss := func(logTemperature float64) (sum float64) {
		c.Temperature = math.Exp(logTemperature)
		var logs []float64
		for i, outcome := range outcomes {
			logs = c.logProbabilities(logs, outcome.Scores)
			sum -= (1-doubt)*logs[int(classes[i])] + doubt*stat.Mean(logs, nil)
		}
		return sum
	}
	// The loss has one minimum, which a golden-section search closes in on.
	low, high := math.Log(minTemperature), math.Log(maxTemperature)
	left := high - (high-low)/math.Phi
	atLeft := loss(left)
	for range 20 {
		right := low + high - left
		if atRight := loss(right); atRight < atLeft {
			low, left, atLeft = left, right, atRight
		} else {
			low, high = right, low // the bounds swap, so that left stays the probe nearer to low
		}
	}
	c.Temperature = math.Exp(left)
	return c, atLeft
}
