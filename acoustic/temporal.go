package acoustic

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// The functionals in this file describe a contour's course in time.

var extremes = functional{[]string{"range", "min_position", "max_position"}, func(features []float64, c *contour) []float64 {
	return append(features, c.span(), c.position(float64(c.leastAt)), c.position(float64(c.mostAt)))
}}

// movement is the share of time that the contour rises, and that it curves upwards.
var movement = functional{[]string{"rising", "convex"}, func(features []float64, c *contour) []float64 {
	rising, convex, previous := 0, 0, math.Inf(1)
	for t := 1; t < len(c.values); t++ {
		step := c.values[t] - c.values[t-1]
		rising += count(step > 0)
		convex += count(step > previous)
		previous = step
	}
	return append(features, ratio(float64(rising), c.n-1), ratio(float64(convex), max(c.n-2, 0)))
}}

// segmentShare of the range is how far a contour moves from a segment's first value to begin the next.
const segmentShare = 0.25

var segments = functional{[]string{"segment_mean", "segment_max", "segment_min", "segment_std"}, func(features []float64, c *contour) []float64 {
	var lengths tally
	first, level, limit := 0, c.values[0], segmentShare*c.span()
	for t, value := range c.values {
		if math.Abs(value-level) > limit {
			lengths.add(float64(t - first))
			first, level = t, value
		}
	}
	lengths.add(float64(len(c.values) - first))
	return appendLengths(features, lengths)
}}

func appendLengths(features []float64, frames tally) []float64 {
	return append(features, frames.mean()*frameSeconds, frames.most*frameSeconds, frames.least*frameSeconds, frames.deviation()*frameSeconds)
}

const predictionOrder = 5

// prediction fits x[t] = lp1 x[t-1] + ... + lp5 x[t-5] to the centred contour, by the
// Levinson-Durbin recursion. The gain is the RMS of what it leaves unexplained.
var prediction = functional{append([]string{"lp_gain"}, numbered("lp", predictionOrder)...), func(features []float64, c *contour) []float64 {
	var correlation [predictionOrder + 1]float64
	for lag := range min(len(correlation), len(c.centred)) {
		correlation[lag] = floats.Dot(c.centred[lag:], c.centred[:len(c.centred)-lag]) / c.n
	}
	var coefficients [predictionOrder]float64
	unexplained := correlation[0]
	for order := range predictionOrder {
		previous, residual := coefficients, correlation[order+1]
		for i := range order {
			residual -= previous[i] * correlation[order-i]
		}
		reflection := ratio(residual, unexplained)
		for i := range order {
			coefficients[i] -= reflection * previous[order-1-i]
		}
		coefficients[order] = reflection
		unexplained *= max(1-reflection*reflection, 0)
	}
	return append(append(features, math.Sqrt(unexplained)), coefficients[:]...)
}}

// trend fits a line and a parabola a x² + b x + offset over the position x in 0...1, and finds
// the centre of mass of the magnitudes. Errors are mean squares.
var trend = functional{
	[]string{"line_slope", "line_offset", "line_error", "parabola_a", "parabola_b", "parabola_offset", "parabola_error", "centroid"},
	func(features []float64, c *contour) []float64 {
		// On the orthogonal polynomials 1, u and u² - spread, each coefficient is one projection.
		middle, spread := (c.n-1)/2, (c.n*c.n-1)/12
		var linear, quadratic, mass, moment float64
		for t, d := range c.centred {
			u := float64(t) - middle
			linear += d * u
			quadratic += d * (u*u - spread)
			magnitude := math.Abs(c.values[t])
			mass += magnitude
			moment += magnitude * float64(t)
		}
		slope, bend := ratio(linear, c.n*spread), ratio(quadratic, c.n*spread*(c.n*c.n-4)/15)
		lineError := max(0, floats.Dot(c.centred, c.centred)-slope*linear) / c.n
		offset, steps := c.mean-slope*middle, c.n-1
		return append(features,
			slope*steps, offset, lineError,
			bend*steps*steps, (slope-2*bend*middle)*steps, offset+bend*(middle*middle-spread), max(0, lineError-bend*quadratic/c.n),
			c.position(ratio(moment, mass)))
	},
}
