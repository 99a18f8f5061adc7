package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/encoder/signal"
	"soundbite/feature"
	"soundbite/internal/progress"
	"soundbite/torch"
)

const (
	// bulkSeconds is the length of corpus from which preparing weights for throughput pays.
	bulkSeconds = 120
	// A GPU takes one core's batch for every batchMemory bytes that it has free, up to maxBatchScale.
	batchMemory   = 2 << 30
	maxBatchScale = 16
)

// pass runs one source over clips.
type pass struct {
	*Job
	source *feature.Source
	into   destination
	bar    *progress.Bar
	bulk   bool
	// batchSamples falls when a device runs out of memory.
	batchSamples atomic.Int64
}

func (j *Job) runPass(ctx context.Context, source *feature.Source, tasks []task, into destination) error {
	runtime := j.runtime
	if source.Info.Family == signal.Family {
		runtime = runtime.OnCPU()
	}
	devices, err := runtime.Workers()
	if err != nil {
		return err
	}
	p := &pass{Job: j, source: source, into: into, bulk: j.isBulk(ctx)}
	if err := runtime.Run(func() error { return p.sizeBatches(devices) }); err != nil {
		return err
	}
	p.bar = j.log.Start(fmt.Sprintf("Extracting with %s on %s", source.Location, devices[0]), len(tasks))
	defer p.bar.Close()

	workers := min(len(devices), len(tasks))
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var group errgroup.Group
	decoded, batches := make(chan chan task, runtime.Threads()), make(chan []task)
	group.Go(func() error { return p.decode(ctx, &group, tasks, decoded) })
	group.Go(func() error { return p.batch(ctx, decoded, batches, len(tasks), workers) })
	err = runtime.Each(ctx, workers, func(int) error {
		for batch := range batches {
			if err := p.encodeWithin(ctx, batch); err != nil {
				stop(err)
			}
		}
		return nil
	})
	if err != nil {
		stop(err)
	}
	return cmp.Or(context.Cause(ctx), group.Wait())
}

// isBulk looks at the whole corpus, not at what is left to do, so that a resumed run or a shard
// computes as an undisturbed run would.
func (j *Job) isBulk(ctx context.Context) bool {
	total := 0.0
	for _, i := range j.Order {
		clip := j.Clips[i]
		if clip.End == 0 {
			clip.End, _ = audio.Duration(ctx, clip.Path) // decoding reports the fault
		}
		if total += max(0, clip.End-clip.Start); total >= bulkSeconds {
			return true
		}
	}
	return false
}

func (p *pass) sizeBatches(devices []torch.Device) error {
	scale := maxBatchScale
	for _, device := range devices {
		if device.IsCUDA() {
			scale = min(scale, device.FreeMemory()/batchMemory)
		} else {
			scale = 1
		}
	}
	p.batchSamples.Store(int64(max(1, scale) * p.source.Info.BatchSamples))
	return nil
}

// decode reads several clips at once, and hands on a promise of each in order.
func (p *pass) decode(ctx context.Context, group *errgroup.Group, tasks []task, decoded chan<- chan task) error {
	defer close(decoded)
	for _, t := range tasks {
		promise := make(chan task, 1)
		if err := send(ctx, decoded, promise); err != nil {
			return err
		}
		group.Go(func() error {
			t.samples = p.read(ctx, t.clip, p.source)
			promise <- t
			return nil
		})
	}
	return nil
}

// read returns a clip's samples, or nil after noting its fault.
func (j *Job) read(ctx context.Context, i int, source *feature.Source) []float32 {
	const perMillisecond = encoder.SampleRate / 1000
	samples, err := audio.Read(ctx, j.Clips[i].Segment, encoder.SampleRate)
	if err == nil && len(samples) < source.Info.MinSamples {
		err = fmt.Errorf("%s has %.4g ms of audio (%d samples); %s needs %.4g ms (%d)", j.Clips[i].File,
			float64(len(samples))/perMillisecond, len(samples), source.Location,
			float64(source.Info.MinSamples)/perMillisecond, source.Info.MinSamples)
	}
	if err != nil {
		j.Faults[i] = err
		return nil
	}
	return samples
}

// batch groups clips in their order. Batches shrink towards the end, so that the workers finish together.
func (p *pass) batch(ctx context.Context, decoded <-chan chan task, batches chan<- []task, left, workers int) error {
	defer close(batches)
	var batch []task
	samples := 0
	for promise := range decoded {
		t := <-promise
		if left--; t.samples == nil {
			p.bar.Add(1)
		} else {
			batch, samples = append(batch, t), samples+len(t.samples)
		}
		fairShare := len(batch)*(workers-1) >= left
		if len(batch) > 0 && (fairShare || samples >= int(p.batchSamples.Load())) {
			if err := send(ctx, batches, batch); err != nil {
				return err
			}
			batch, samples = nil, 0
		}
	}
	return nil
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// encodeWithin halves a batch until it fits the device's memory.
func (p *pass) encodeWithin(ctx context.Context, batch []task) error {
	err := torch.Try(func() error {
		torch.Scoped(func() { p.encode(ctx, batch) })
		return nil
	})
	switch {
	case err == nil:
		p.bar.Add(len(batch))
		return nil
	case !errors.Is(err, torch.ErrOutOfMemory):
		return err
	case len(batch) == 1:
		return fmt.Errorf("%s alone does not fit on %s (free the GPU, or pass --device cpu): %w", p.Clips[batch[0].clip].File, torch.CurrentDevice(), err)
	}
	p.batchSamples.Store(p.batchSamples.Load() / 2)
	if err := p.encodeWithin(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return p.encodeWithin(ctx, batch[len(batch)/2:])
}

func (p *pass) encode(ctx context.Context, tasks []task) {
	batch := encoder.Batch{Bulk: p.bulk}
	for _, t := range tasks {
		batch.Clips = append(batch.Clips, t.samples)
		for _, leaf := range t.leaves {
			batch.KeepPadding = leaf.KeepPadding
			for _, tap := range leaf.Taps {
				if !slices.Contains(batch.Taps, tap.Name) {
					batch.Taps = append(batch.Taps, tap.Name)
				}
			}
		}
	}
	pooler := newPooler(p.Job, p.into, tasks)
	defer pooler.close()
	p.source.Encoder.Encode(batch, func(piece encoder.Piece) {
		if err := ctx.Err(); err != nil {
			torch.Abort(err)
		}
		torch.Scoped(func() { pooler.take(piece) })
	})
	pooler.download()
}
