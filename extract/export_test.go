package extract

import (
	"context"
	"math"

	"soundbite/internal/plumbing/lists"
)

const (
	MaxWaiting = maxWaiting
)

// FillAsOneBatch encodes some clips together, in the order given.
func (j *Job) FillAsOneBatch(ctx context.Context, dir string, leaves []*Leaf, clips []int) error {
	p := &pass{Job: j, source: leaves[0].Source, leaves: leaves, bar: j.log.Start("", 0), into: j.cached(dir)}
	p.tooLarge.Store(math.MaxInt64)
	return p.work(ctx, j.runtime, 1, []batch{lists.Map(clips, func(clip int) task { return task{clip: clip, leaves: leaves} })})
}
