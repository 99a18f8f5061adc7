package model

import (
	"context"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"soundbite/encoder"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// A boundary is sought so far on each side of where the windows put it, with probes so long and so far apart.
// All are shares of a window.
const boundaryReach, probeLength, probeHop = 2. / 3, 1. / 6, 1. / 20

// keptWindows of audio before the undecided windows hold all that a boundary may still need.
const keptWindows = 2

// locateBoundary returns the time at which one stretch gives way to the next. Scores of short probes are not those
// of whole windows, so it looks for the step in them, and not for where they cross.
func (p Predictor) locateBoundary(ctx context.Context, audio *cutter, rule eventRule, before, after stretch) (float64, error) {
	// A recording's first moments have a single window, and must hold as long as any other stretch.
	if before.Start == audio.clip.Start && before.End-before.Start < p.Windows.Length.Seconds()/2 {
		return before.Start, nil
	}
	share := func(part float64) time.Duration {
		return time.Duration(part * float64(p.Windows.Length)).Round(time.Millisecond)
	}
	inClip := func(seconds float64) time.Duration {
		return (dataset.Duration(seconds) - dataset.Duration(audio.clip.Start)).Truncate(encoder.SampleTime)
	}
	length, hop := max(share(probeLength), recipe.MinWindow), share(probeHop)
	first := max(inClip(before.Start), inClip(after.Start)-share(boundaryReach))
	last := min(inClip(after.End), inClip(after.Start)+share(boundaryReach), audio.heard)

	var probes []Audio
	for start := first; start+length <= last; start += hop {
		probes = append(probes, Audio{Samples: audio.between(start, start+length)})
	}
	if len(probes) < 2 {
		return after.Start, nil
	}
	rows, err := p.predictWindows(ctx, probes)
	if err != nil {
		return 0, err
	}
	step, found := findStep(lists.Map(rows, func(row prediction.Row) float64 {
		return rule.evidence(row, after.Predicted, before.Predicted) - rule.evidence(row, before.Predicted, after.Predicted)
	}))
	if !found {
		return after.Start, nil
	}
	// It lies midway between the centres of the probes on its two sides.
	return dataset.After(audio.clip.Start, first+time.Duration(step)*hop+(length-hop)/2), nil
}

// evidence returns how much a probe speaks for a class, against that on the boundary's other side. A short probe
// of an event often scores low, but seldom as low as what is no event. So it is a logarithm, and the event's alone.
func (r eventRule) evidence(probe prediction.Row, class, against string) float64 {
	const floor = 1e-3
	switch {
	case class == "" || r.isEvent(against) && !r.isEvent(class):
		return 0
	case probe.Scores == nil:
		return math.Log(floor)
	}
	return math.Log(floor + max(0, r.score(class, probe.Scores)))
}

// findStep returns how many values come before the rise that fits them best, by least squares.
func findStep(values []float64) (step int, found bool) {
	total, n := floats.Sum(values), float64(len(values))
	var before, best float64
	for i, value := range values[:len(values)-1] {
		before += value
		k := float64(i + 1)
		rise := (total-before)/(n-k) - before/k
		if fit := rise * math.Sqrt(k*(n-k)); fit > best {
			step, best = i+1, fit
		}
	}
	return step, step > 0
}
