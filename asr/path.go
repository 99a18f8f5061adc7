package asr

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/matrix"
)

// A path has one token a frame. Its score is the sum of its tokens' scores and, in ASG, of the
// transitions between them.

// bestPath returns the path with the highest score. The lowest token wins a tie.
func (a *alphabet) bestPath(scores matrix.Dense) (path []int, score float64) {
	if a.isASG() {
		return viterbi(scores, a.Transitions)
	}
	path = make([]int, scores.Rows)
	for t := range path {
		best := slices.Max(scores.Row(t))
		path[t] = slices.Index(scores.Row(t), best)
		score += float64(best)
	}
	return path, score
}

func viterbi(scores, transitions matrix.Dense) (path []int, score float64) {
	size := scores.Cols
	best, next := widen(nil, scores.Row(0)), make([]float64, size)
	sources := make([]uint16, scores.Rows*size)
	for t := 1; t < scores.Rows; t++ {
		for to, emission := range scores.Row(t) {
			source, top := 0, math.Inf(-1)
			for from, transition := range transitions.Row(to) {
				if score := best[from] + float64(transition); score > top {
					source, top = from, score
				}
			}
			sources[t*size+to], next[to] = uint16(source), top+float64(emission)
		}
		best, next = next, best
	}
	path = make([]int, scores.Rows)
	for t, token := scores.Rows-1, floats.MaxIdx(best); t >= 0; t-- {
		path[t], token = token, int(sources[t*size+token])
	}
	return path, floats.Max(best)
}

// allPaths returns the logarithm of the summed exponentials of every path's score, which turns a
// score into a log probability.
func (a *alphabet) allPaths(scores matrix.Dense) (total float64) {
	size := scores.Cols
	transitions := widen(nil, a.Transitions.Data)
	var transitionScale float64
	if a.isASG() {
		transitionScale = softmax(transitions)
	}
	var before, now []float64 // the share of the paths so far that end in each token
	for t := range scores.Rows {
		now = widen(now, scores.Row(t))
		if a.isASG() && t > 0 {
			for to := range now {
				arriving := floats.Dot(transitions[to*size:(to+1)*size], before)
				now[to] += transitionScale + math.Log(max(arriving, math.SmallestNonzeroFloat64))
			}
		}
		total += softmax(now)
		before, now = now, before
	}
	return total
}

// softmax turns scores into shares, in place, and returns the logarithm of their summed exponentials.
func softmax(scores []float64) float64 {
	top := floats.Max(scores)
	for i, score := range scores {
		scores[i] = math.Exp(score - top)
	}
	sum := floats.Sum(scores)
	floats.Scale(1/sum, scores)
	return top + math.Log(sum)
}

// widen converts values, reusing a buffer.
func widen(buffer []float64, values []float32) []float64 {
	buffer = buffer[:0]
	for _, value := range values {
		buffer = append(buffer, float64(value))
	}
	return buffer
}
