package extract

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/ground/spill"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
	"soundbite/internal/plumbing/progress"
	"soundbite/matrix"
	"soundbite/torch"
)

// Job is a list of clips to extract from. A clip that cannot be used gets a fault, and the others go on.
type Job struct {
	Clips []corpus.Clip
	// Digests identifies each clip's file by its content. It is empty for a file that cannot be read.
	Digests []string
	// Keys identifies each clip: by content, times and channel or, if the file cannot be read, by name.
	Keys []string
	// Order lists the clips by key. Work follows it, so that the manifest's order changes no result.
	Order []int
	// Faults holds each clip's, or nil.
	Faults []error
	// Subject says in a progress bar what the clips are, if they are not the corpus's own.
	Subject string

	runtime *torch.Runtime
	log     progress.Log
	checked checked
	// variants is set if the clips are made, not read.
	variants []Variant
}

// NewJob hashes the clips' files. Log takes progress, and may be nil.
func NewJob(ctx context.Context, runtime *torch.Runtime, log io.Writer, clips []corpus.Clip) (*Job, error) {
	n := len(clips)
	j := &Job{
		Clips: clips, Digests: make([]string, n), Keys: make([]string, n), Order: lists.UpTo(n), Faults: make([]error, n),
		runtime: runtime, log: progress.Log{To: log},
	}
	digests := map[string]func() (string, error){} // segments share their file's
	for _, clip := range clips {
		digests[clip.Path] = sync.OnceValues(func() (string, error) { return audio.Digest(clip.Path) })
	}
	err := parallel.Visit(ctx, runtime.Threads(), j.Order, func(i int) {
		j.Digests[i], j.Faults[i] = digests[clips[i].Path]()
		j.Keys[i] = clips[i].Key(cmp.Or(j.Digests[i], checksum.Of(clips[i].File)))
	})
	slices.SortFunc(j.Order, func(a, b int) int {
		return cmp.Or(cmp.Compare(j.Keys[a], j.Keys[b]), cmp.Compare(clips[a].File, clips[b].File), cmp.Compare(clips[a].Label, clips[b].Label))
	})
	return j, err
}

// Read returns a clip's samples.
func (j *Job) Read(ctx context.Context, clip int) ([]float32, error) {
	if j.variants != nil {
		return j.variants[clip].Make(ctx)
	}
	return audio.Read(ctx, j.segment(clip), encoder.SampleRate)
}

func (j *Job) segment(clip int) audio.Segment {
	segment := j.Clips[clip].Segment
	segment.Digest = j.Digests[clip] // or another content could be cached under the clip's key
	return segment
}

// borrow is Read in memory that does not grow with the clip. The samples are invalid after free.
func (j *Job) borrow(ctx context.Context, clip int) (samples []float32, free func(), err error) {
	if j.variants != nil || 4*encoder.SampleRate*audio.Estimate(j.Clips[clip].Segment) < spill.Threshold {
		samples, err = j.Read(ctx, clip)
		return samples, func() {}, err
	}
	return spill.Collect(func(emit func([]float32) error) error {
		return audio.Stream(ctx, j.segment(clip), encoder.SampleRate, emit)
	})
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
