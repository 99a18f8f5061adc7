// Package sources finds the clips that evidently come from one recording, from their audio alone.
//
// Clips that continue one another are joined first (joins.go). These groups are then clustered by their ambience
// (space.go, merge.go). A cluster is one source if its clips are more alike than the corpus at large, and differ little
// more than the two halves of one clip do (group.go).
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

// Find returns for each clip the position of the first clip of its source. The known pairs share a source in any case.
// The order of the clips matters only to ties and rounding.
func Find(ctx context.Context, clips []Clip, known []Pair, threads int) ([]int, error) {
	sources := partition(lists.UpTo(len(clips)))
	for _, pair := range known {
		sources.join(pair[0], pair[1])
	}
	points, err := place(clips)
	if err != nil {
		return nil, err
	}
	joins, err := findJoins(ctx, clips, points, threads)
	if err != nil {
		return nil, err
	}
	for _, pair := range joins {
		sources.join(pair[0], pair[1])
	}
	err = merge(ctx, groupsOf(points, sources), sources)
	return lists.Map(lists.UpTo(len(clips)), sources.first), err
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
