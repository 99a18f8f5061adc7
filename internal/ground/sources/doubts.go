package sources

import (
	"cmp"
	"maps"
	"slices"

	"soundbite/internal/plumbing/lists"
)

// A recording changes as it goes on, and can change more than two recordings of one room differ. No clustering then
// finds the recordings exactly, and to join all sources that might be one would leave a single source. So such pairs
// stay apart, and are listed.
const (
	// mostDoubts is how many of the most similar sources are suspected of being the rest of a source's recording.
	mostDoubts = 3
	// A corpus was cut up if most of its clips are in sources of at least this many.
	fewestPieces = 4
)

// doubts returns the pairs of sources that might be parts of one recording, the most similar first.
func doubts(sources []*group) []Pair {
	if !wereCutUp(sources) {
		return nil
	}
	similarities, least := map[Pair]float64{}, usualSimilarity(sources)/2
	for _, source := range sources {
		for _, other := range nearestSources(source, sources) {
			across := similarity(source.direction, other.direction)
			if across > least && !distinguishable(source, other, widestDrift) {
				a, b := source.parts[0], other.parts[0]
				similarities[Pair{min(a, b), max(a, b)}] = across
			}
		}
	}
	return slices.SortedFunc(maps.Keys(similarities), func(a, b Pair) int {
		return cmp.Or(cmp.Compare(similarities[b], similarities[a]), slices.Compare(a[:], b[:]))
	})
}

// usualSimilarity is that of two clips of different sources. Directions are taken from the corpus's mean and so add
// up to about nothing, which makes it negative, and the more so the fewer sources there are.
func usualSimilarity(sources []*group) float64 {
	var within, pairsWithin, clips float64
	for _, source := range sources {
		within += source.count * source.count * similarity(source.direction, source.direction)
		pairsWithin += source.count * source.count
		clips += source.count
	}
	return -within / max(1, clips*clips-pairsWithin)
}

func wereCutUp(sources []*group) bool {
	var pieces, all float64
	for _, source := range sources {
		all += source.count
		if source.count >= fewestPieces && source.isCut() {
			pieces += source.count
		}
	}
	return 2*pieces > all
}

func nearestSources(to *group, sources []*group) (nearest []*group) {
	others := lists.Where(sources, func(other *group) bool { return other != to })
	for range min(mostDoubts, len(others)) {
		at, _ := nearestTo(to, others)
		nearest = append(nearest, others[at])
		others = slices.Delete(others, at, at+1)
	}
	return nearest
}
