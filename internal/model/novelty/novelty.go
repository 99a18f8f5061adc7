// Package novelty lets a model tell the clips that are unlike all that it was trained on.
//
// Such a clip lies far off the 24 principal axes of the training clips' standardised features, in the half of the
// features that those explain best. The limit is set so that, with 90 % confidence, at most 5 % of held-out
// speakers' clips pass it, and it is wider for a model of few clips. An adapted model judges clips unadapted.
package novelty

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// Note marks the prediction for an unfamiliar clip.
const Note = "unlike the training clips"

// maxDeviations bounds what one feature adds to a distance, so that a few wild ones do not decide it.
const maxDeviations = 5

// The kinds of detector, by the names under which their weights are stored.
const (
	// bySubspace is the kind that [Fit] makes. Its weights are a row of centres, a row of factors, and the axes.
	bySubspace = "subspace"
	// bySpread is the kind in models of format 2. Its weights are a row of means and a row of standard deviations.
	bySpread = "spread"
)

// Detector describes the features of a model's training clips. To the zero value, every clip is familiar.
type Detector struct {
	kind    string
	weights matrix.Dense
	// limit is the greatest familiar distance.
	limit float64
}

// Verdict is what a detector makes of a clip.
type Verdict struct {
	// Distance is from the training clips, as a multiple of the greatest that is familiar.
	Distance float64
	tempers  bool
}

// Judge takes a clip's features, in one row or several.
func (d Detector) Judge(clip matrix.Dense) Verdict {
	switch {
	case d.limit == 0 || clip.Cols != d.weights.Cols:
		return Verdict{}
	case d.kind == bySpread: // Those models keep the probabilities that they always gave.
		return Verdict{Distance: spreadDistance(d.weights, clip) / d.limit}
	}
	return Verdict{Distance: subspaceDistance(d.weights, meanRow(clip)) / d.limit, tempers: true}
}

// Unfamiliar reports whether the clip's prediction should carry the [Note].
func (v Verdict) Unfamiliar() bool { return v.Distance > 1 }

// Temper returns a familiar clip's probabilities themselves. It mixes those of an unfamiliar one with the
// probabilities at which the model is undecided, the more the further out it lies, so that the decision stays.
// Mixed with equal ones, none reaches 0.9.
func (v Verdict) Temper(probabilities, undecided []float64) []float64 {
	const mostTrust, leastTrust, steepness = 0.75, 0.1, 4
	if !v.tempers || !v.Unfamiliar() || probabilities == nil {
		return probabilities
	}
	trust := max(leastTrust, mostTrust/math.Pow(v.Distance, steepness))
	tempered := floats.ScaleTo(make([]float64, len(probabilities)), trust, probabilities)
	floats.AddScaled(tempered, 1-trust, undecided)
	return tempered
}

// Stored returns all that [Restore] needs. For the zero Detector that is nil and 0.
func (d Detector) Stored() (weights map[string]matrix.Dense, limit float64) {
	if d.limit == 0 {
		return nil, 0
	}
	return map[string]matrix.Dense{d.kind: d.weights}, d.limit
}

// Restore is the inverse of [Detector.Stored], for either kind.
func Restore(weights map[string]matrix.Dense, limit float64) (Detector, error) {
	switch spread, subspace := weights[bySpread], weights[bySubspace]; {
	case limit == 0:
		return Detector{}, nil
	case limit > 0 && spread.Whole() && spread.Rows == 2:
		return Detector{bySpread, spread, limit}, nil
	case limit > 0 && subspace.Whole() && subspace.Rows >= firstAxis && subspace.Finite():
		return Detector{bySubspace, subspace, limit}, nil
	}
	return Detector{}, errors.New("its description of the training clips is damaged")
}

func meanRow(clip matrix.Dense) []float32 {
	if clip.Rows == 1 {
		return clip.Data
	}
	return lists.Map(matrix.Measure(clip).Mean, func(mean float64) float32 { return float32(mean) })
}
