package sources

import (
	"cmp"
	"context"
	"math"
	"slices"

	"soundbite/audio"
	"soundbite/internal/plumbing/parallel"
)

// One clip continues another if the end of each predicts the samples beyond it that the other holds. How well is well
// enough depends on the corpus. So every clip also competes upside down, as a decoy: it has the level and spectrum of
// the real one, but continues nothing. Joins are accepted down to the score at which decoys begin to win.
const (
	// candidates is how many of the most similar clips are tried as a clip's neighbours.
	candidates = 256
	// shortlisted is how many of them are kept for each edge. Their scores are relative to the next best.
	shortlisted = 3
	// falseShare is the most decoys that may be accepted for each real join.
	falseShare = 0.02
)

// join says that one clip follows another.
type join struct {
	before, after int
	decoy         bool
}

type scoredJoin struct {
	join  join
	score float64
}

// findJoins returns the pairs of clips of which one continues the other.
func findJoins(ctx context.Context, clips []Clip, points []point, threads int) ([]Pair, error) {
	shortlists := make([][]scoredJoin, len(points))
	err := parallel.Each(ctx, threads, len(points), func(i int) error {
		shortlists[i] = shortlist(clips, points[i].clip, mostSimilar(clips, points, &points[i]))
		return nil
	})
	if err != nil {
		return nil, err
	}
	scores := map[join]float64{}
	for _, scored := range slices.Concat(shortlists...) {
		scores[scored.join] += scored.score
	}
	var all []scoredJoin
	for join, score := range scores {
		all = append(all, scoredJoin{join, score})
	}
	slices.SortFunc(all, bestFirst)
	return accept(all), nil
}

// bestFirst lets a decoy win a tie.
func bestFirst(a, b scoredJoin) int {
	if a.score == b.score && a.join.decoy != b.join.decoy {
		if a.join.decoy {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(b.score, a.score), a.join.before-b.join.before, a.join.after-b.join.after)
}

// mostSimilar returns the clips that might be next to one in a recording.
func mostSimilar(clips []Clip, points []point, to *point) []int {
	type neighbour struct {
		clip  int
		alike float32
	}
	var kept []neighbour
	bar := float32(-1)
	prune := func() {
		slices.SortFunc(kept, func(a, b neighbour) int { return cmp.Or(cmp.Compare(b.alike, a.alike), a.clip-b.clip) })
		kept = kept[:min(len(kept), candidates)]
	}
	for i := range points {
		other := &points[i]
		if other == to || clips[other.clip].Rate != clips[to.clip].Rate {
			continue
		}
		if alike := dot(to.direction, other.direction); alike > bar {
			kept = append(kept, neighbour{other.clip, alike})
		}
		if len(kept) == 2*candidates {
			prune()
			bar = kept[candidates-1].alike
		}
	}
	prune()
	similar := make([]int, len(kept))
	for i, n := range kept {
		similar[i] = n.clip
	}
	return similar
}

// shortlist returns the joins that best explain a clip's first samples, and those that best explain its last.
func shortlist(clips []Clip, clip int, others []int) []scoredJoin {
	var ofStart, ofEnd []scoredJoin
	own := clips[clip].Signature
	for _, other := range others {
		genuine, decoy := likelihoods(&clips[other].Signature.End, &own.Start)
		ofStart = append(ofStart, scoredJoin{join{other, clip, false}, genuine}, scoredJoin{join{other, clip, true}, decoy})
		genuine, decoy = likelihoods(&clips[other].Signature.Start, &own.End)
		ofEnd = append(ofEnd, scoredJoin{join{clip, other, false}, genuine}, scoredJoin{join{clip, other, true}, decoy})
	}
	if len(ofStart) <= shortlisted {
		return nil
	}
	for _, joins := range [][]scoredJoin{ofStart, ofEnd} {
		slices.SortFunc(joins, bestFirst)
		for i := range shortlisted {
			joins[i].score -= joins[shortlisted].score
		}
	}
	return slices.Concat(ofStart[:shortlisted], ofEnd[:shortlisted])
}

// likelihoods returns the log-likelihood that an edge goes on with the samples of another, and with their negatives.
func likelihoods(from, to *audio.Edge) (genuine, decoy float64) {
	const order, count = audio.PredictorOrder, audio.EdgeSamples
	latestFirst := to.Samples
	slices.Reverse(latestFirst[:])
	var upright, inverted float32
	for t, sample := range to.Samples {
		within := sample - dot(from.Predictor[:min(t, order)], latestFirst[count-t:])
		across := dot(from.Predictor[min(t, order):], from.Samples[:])
		upright += (within - across) * (within - across)
		inverted += (within + across) * (within + across)
	}
	// The errors follow Student's distribution, as their variance is only roughly known.
	const freedom = 8
	variance := float64(from.Variance)
	of := func(squares float32) float64 {
		return -(count*math.Log(variance) + (count+freedom)*math.Log(freedom+float64(squares)/variance)) / 2
	}
	return of(upright), of(inverted)
}

// accept gives each edge the best join that it has, and returns as many of those as are seldom decoys.
func accept(sorted []scoredJoin) []Pair {
	var pairs []Pair
	hasNext, hasPrevious := map[int]bool{}, map[int]bool{}
	decoys, trusted := 0, 0
	for _, scored := range sorted {
		j := scored.join
		isBest := !hasNext[j.before] && !hasPrevious[j.after]
		hasNext[j.before], hasPrevious[j.after] = true, true
		switch {
		case !isBest:
		case j.decoy:
			decoys++
		default:
			pairs = append(pairs, Pair{j.before, j.after})
			if float64(decoys)+0.5 <= falseShare*float64(len(pairs)) { // The half keeps a lucky few from counting.
				trusted = len(pairs)
			}
		}
	}
	return pairs[:trusted]
}
