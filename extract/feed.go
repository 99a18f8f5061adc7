package extract

import (
	"context"
	"fmt"
	"slices"

	"soundbite/encoder"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
)

// spareBatches may be computed again whole, beside one for each worker, to mend damaged entries exactly.
const spareBatches = 4

// task is a clip of a batch, and the leaves that it lacks. One that lacks none is only there for its batch-mates.
type task struct {
	clip    int
	leaves  []*Leaf
	samples []float32
	// free, if set, ends the loan of the samples.
	free func()
}

func (t task) lacks() bool { return len(t.leaves) > 0 }

// batch is the work of one call of an encoder.
type batch []task

func (b batch) samples() (samples int64) {
	for _, t := range b {
		samples += int64(len(t.samples))
	}
	return samples
}

func (b batch) free() {
	for _, t := range b {
		if t.free != nil {
			t.free()
		}
	}
}

// lacking counts the clips that there is something to write for.
func (b batch) lacking() int {
	return len(slices.DeleteFunc(slices.Clone(b), func(t task) bool { return !t.lacks() }))
}

// estimate returns about how many samples each clip has.
func (j *Job) estimate(ctx context.Context) ([]int, error) {
	lengths := make([]int, len(j.Clips))
	return lengths, parallel.Visit(ctx, j.runtime.Threads(), j.Order, func(clip int) {
		lengths[clip] = j.Clips[clip].estimate()
	})
}

// plan returns batches of about size samples.
//
// The other clips in a batch change the last bits of a clip's features. To give the same bytes as an unbroken
// run, a resumed run or a shard therefore cuts its batches from the whole corpus, and computes a half-cached
// batch again. A killed run leaves only a few of those. If there are many, clips have been added to the corpus,
// and it is cheaper to batch just the clips that lack something.
func (p *pass) plan(lengths []int, size, workers int) []batch {
	batches, halfDone := p.divide(p.Order, lengths, size), 0
	for _, b := range batches {
		if lacking := b.lacking(); lacking > 0 && lacking < len(b) {
			halfDone++
		}
	}
	if halfDone <= workers+spareBatches {
		return batches
	}
	return p.divide(slices.DeleteFunc(slices.Clone(p.Order), func(clip int) bool { return p.lacking[clip] == nil }), lengths, size)
}

// divide makes batches that shrink towards the end, so that workers finish together.
func (p *pass) divide(clips, lengths []int, size int) (batches []batch) {
	samples, left := 0, lists.Sum(lists.Pick(lengths, clips))
	for _, clip := range clips {
		if len(batches) == 0 || samples >= min(size, left) {
			batches, samples = append(batches, nil), 0
		}
		last := &batches[len(batches)-1]
		*last = append(*last, task{clip: clip, leaves: p.lacking[clip]})
		samples, left = samples+lengths[clip], left-lengths[clip]
	}
	return batches
}

// feed decodes batches ahead of the workers, one on each core, until all are sent or ctx ends.
func (p *pass) feed(ctx context.Context, batches []batch, to chan<- batch) {
	defer close(to)
	_ = parallel.Visit(ctx, p.runtime.Threads(), batches, func(planned batch) { // the workers report ctx's end
		decoded := p.decode(ctx, planned)
		p.bar.Add(planned.lacking() - decoded.lacking())
		if len(decoded) == 0 {
			return
		}
		select {
		case to <- decoded:
		case <-ctx.Done():
			decoded.free()
		}
	})
}

// decode returns a batch's usable clips with their samples, or nothing if none of those lacks a leaf.
func (p *pass) decode(ctx context.Context, planned batch) batch {
	b := slices.Clone(planned) // so that the samples go when the batch is done
	read := func(lacks bool) (usable bool) {
		for i, t := range b {
			if t.lacks() == lacks && p.Faults[t.clip] == nil {
				b[i].samples, b[i].free = p.read(ctx, t.clip, p.leaves[0])
				usable = usable || b[i].samples != nil
			}
		}
		return usable
	}
	if !read(true) {
		return nil
	}
	read(false)
	return slices.DeleteFunc(b, func(t task) bool { return t.samples == nil })
}

// read returns a clip's samples as a leaf takes them, or nil after noting its fault.
func (j *Job) read(ctx context.Context, i int, leaf *Leaf) (samples []float32, free func()) {
	const perMillisecond = encoder.SampleRate / 1000
	source := leaf.Source
	samples, free, err := j.Clips[i].borrow(ctx)
	if err == nil && len(samples) < source.Info.MinSamples {
		err = fmt.Errorf("%s has %.4g ms of audio (%d samples); %s needs %.4g ms (%d)", j.Clips[i].File,
			float64(len(samples))/perMillisecond, len(samples), source.Location,
			float64(source.Info.MinSamples)/perMillisecond, source.Info.MinSamples)
	}
	if err == nil {
		return leaf.prepare(samples, free)
	}
	free()
	if ctx.Err() == nil { // an interruption is no fault of the clip's
		j.Faults[i] = err
	}
	return nil, func() {}
}
