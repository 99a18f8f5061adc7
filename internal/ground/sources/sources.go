// Package sources finds the clips that evidently come from one recording, from their audio alone.
//
// Clips that continue one another are joined first (joins.go). These groups are then clustered by their ambience
// (space.go, merge.go). A cluster is one source if its clips are more alike than the corpus at large, and differ little
// more than the two halves of one clip do (group.go). Sources that might yet be one are listed (doubts.go).
//
// A join shows only if the clips were cut without a gap, a lossy codec or a change of level. Ambience is a clip's
// spectrum at its quietest and at its loudest. Clips that begin and end in pauses, as separate recordings do, must
// be much more alike. A recording can change more than two recordings of one room differ, which is why there are
// doubts.
package sources

import (
	"context"

	"soundbite/audio"
	"soundbite/internal/plumbing/lists"
)

// Clip is what is known of one.
type Clip struct {
	// Signature is zero for a clip that is silent, unreadable or too short. Only known pairs join such a clip.
	Signature *audio.Signature
	Seconds   float64
	Rate      int
	// Segment is set if the clip is one of several in its file. How it was cut then says nothing of the file.
	Segment bool
}

// Pair holds the positions of two clips.
type Pair [2]int

// Found names each source by the position of its first clip.
type Found struct {
	// Firsts holds each clip's source.
	Firsts []int
	// Doubts pairs the sources that might be parts of one recording, the likeliest first.
	Doubts []Pair
}

// Find returns the sources of some clips. The known pairs share a source in any case.
// The order of the clips matters only to ties and rounding.
func Find(ctx context.Context, clips []Clip, known []Pair, threads int) (Found, error) {
	sources := partition(lists.UpTo(len(clips)))
	for _, pair := range known {
		sources.join(pair[0], pair[1])
	}
	points, err := place(clips)
	if err != nil {
		return Found{}, err
	}
	joins, err := findJoins(ctx, clips, points, threads)
	if err != nil {
		return Found{}, err
	}
	for _, pair := range joins {
		sources.join(pair[0], pair[1])
	}
	if err := merge(ctx, groupsOf(points, sources), sources); err != nil {
		return Found{}, err
	}
	return Found{Firsts: lists.Map(lists.UpTo(len(clips)), sources.first), Doubts: doubts(groupsOf(points, sources))}, nil
}

// partition is a disjoint-set forest, in which each set's root is its first member.
type partition []int

func (p partition) first(i int) int {
	for p[i] != i {
		p[i], i = p[p[i]], p[p[i]]
	}
	return i
}

func (p partition) join(i, j int) {
	i, j = p.first(i), p.first(j)
	p[max(i, j)] = min(i, j)
}
