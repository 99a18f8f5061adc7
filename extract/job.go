package extract

import (
	"context"
	"slices"
	"sync"

	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
	"soundbite/internal/plumbing/progress"
	"soundbite/matrix"
	"soundbite/torch"
)

// Job is a list of clips to extract from. A clip that cannot be used gets a fault, and the others go on.
type Job struct {
	Clips []Input
	// Order is that of the work. Files go by key, so that the manifest's order changes no result, and clips that
	// are made go as they were given.
	Order []int
	// Faults holds each clip's, or nil.
	Faults []error
	// Subject says in a progress bar what the clips are, if they are not the corpus's own.
	Subject string

	runtime *torch.Runtime
	log     progress.Log
	checked checked
}

// NewJob returns a job that tells a log of its progress.
func NewJob(runtime *torch.Runtime, log progress.Log, clips []Input) *Job {
	order := lists.UpTo(len(clips))
	if !slices.ContainsFunc(clips, func(clip Input) bool { return clip.Make != nil }) {
		slices.SortStableFunc(order, func(a, b int) int { return Compare(clips[a], clips[b]) })
	}
	faults := lists.Map(clips, func(clip Input) error { return clip.Fault })
	return &Job{Clips: clips, Order: order, Faults: faults, runtime: runtime, log: log}
}

// Usable returns those of the clips that have no fault.
func (j *Job) Usable(clips []int) []int {
	return slices.DeleteFunc(slices.Clone(clips), func(clip int) bool { return j.Faults[clip] != nil })
}

// destination is where leaves go.
type destination interface {
	has(leaf *Leaf, clip int) bool
	create(leaf *Leaf, clip int) (entry, error)
}

// entry takes one clip's rows of one leaf.
type entry interface {
	Append(rows matrix.Dense) error
	Commit() error
	Discard()
}

// missing returns the leaves that each of the clips lacks, if it lacks any.
func (j *Job) missing(ctx context.Context, in destination, leaves []*Leaf, clips []int) (map[int][]*Leaf, error) {
	var lock sync.Mutex
	lacking := map[int][]*Leaf{}
	return lacking, parallel.Visit(ctx, j.runtime.Threads(), j.Usable(clips), func(clip int) {
		for _, leaf := range leaves {
			if !in.has(leaf, clip) {
				lock.Lock()
				lacking[clip] = append(lacking[clip], leaf)
				lock.Unlock()
			}
		}
	})
}

// compute makes one pass over the audio for each group of leaves.
func (j *Job) compute(ctx context.Context, into destination, leaves []*Leaf, clips []int) error {
	for _, group := range byPass(leaves) {
		lacking, err := j.missing(ctx, into, group, clips)
		if err == nil && len(lacking) > 0 {
			p := &pass{Job: j, source: group[0].Source, leaves: group, lacking: lacking, into: into}
			err = p.run(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// byPass groups the leaves that one call of an encoder can yield.
func byPass(leaves []*Leaf) (groups [][]*Leaf) {
	for _, leaf := range leaves {
		i := slices.IndexFunc(groups, func(group []*Leaf) bool {
			return group[0].Source == leaf.Source && group[0].KeepPadding == leaf.KeepPadding &&
				group[0].ClipLength == leaf.ClipLength && group[0].Pauses == leaf.Pauses
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], leaf)
	}
	return groups
}
