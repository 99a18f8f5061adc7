package find

import (
	"cmp"
	"math"
	"slices"
)

// maxGap is how many seconds of something else a stretch may bridge, as between two chews.
const maxGap = 1.5

// best takes the spans from the best down, and fits a stretch to each that no earlier stretch overlaps.
func best(passages []passage, top int) (matches []Match) {
	type span struct {
		passage, first int
		score          float32
	}
	var spans []span
	taken := make([][]bool, len(passages))
	for i, p := range passages {
		taken[i] = make([]bool, len(p.steps))
		for first, score := range p.spans {
			spans = append(spans, span{i, first, score})
		}
	}
	slices.SortFunc(spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.passage, b.passage), cmp.Compare(a.first, b.first))
	})
	for _, s := range spans {
		p, taken := passages[s.passage], taken[s.passage]
		first, end := s.first, s.first+len(p.steps)-len(p.spans)+1
		if slices.Contains(taken[first:end], true) {
			continue
		}
		first, end = p.fit(first, end, taken)
		for step := first; step < end; step++ {
			taken[step] = true
		}
		matches = append(matches, Match{
			File: p.clip.File, Path: p.clip.Path, Channel: p.clip.Channel,
			Start: toMillisecond(p.edges[first]), End: toMillisecond(p.edges[end]), Score: s.score,
		})
		if len(matches) == top {
			break
		}
	}
	return matches
}

// fit returns the steps around a span's best one that are, on the whole, over half as similar as the span's are.
// The recordings at large have a similarity of about 0, and a span that is no better stays as it is.
func (p passage) fit(first, end int, taken []bool) (int, int) {
	var sum float64
	for _, similarity := range p.steps[first:end] {
		sum += float64(similarity)
	}
	half := sum / float64(end-first) / 2
	if half <= 0 {
		return first, end
	}
	peak := first + slices.Index(p.steps[first:end], slices.Max(p.steps[first:end]))
	return p.furthest(peak, -1, half, taken), p.furthest(peak, +1, half, taken) + 1
}

// furthest walks away from a step, and returns the one up to which most similarity lies above a threshold.
func (p passage) furthest(from, direction int, threshold float64, taken []bool) int {
	furthest, gain, most := from, 0.0, 0.0
	for step := from + direction; step >= 0 && step < len(p.steps) && !taken[step]; step += direction {
		gain += (float64(p.steps[step]) - threshold) * (p.edges[step+1] - p.edges[step])
		if gain > most {
			furthest, most = step, gain
		}
		if gain < most-maxGap*threshold {
			break
		}
	}
	return furthest
}

func toMillisecond(seconds float64) float64 { return math.Round(1e3*seconds) / 1e3 }
