package extract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/encoder/signal"
	"soundbite/feature"
	"soundbite/internal/progress"
	"soundbite/torch"
)

const (
	// bulkSeconds is the length of corpus from which preparing weights for throughput pays.
	bulkSeconds = 40
	// A GPU takes one core's batch for every batchMemory bytes that it has free, up to maxBatchScale.
	batchMemory   = 2 << 30
	maxBatchScale = 16
)

// pass runs one source over clips.
type pass struct {
	*Job
	source      *feature.Source
	keepPadding bool
	into        destination

	bar  *progress.Bar
	bulk bool
	// batchSamples falls when a device runs out of memory.
	batchSamples atomic.Int64
}

func (p *pass) run(ctx context.Context, tasks []task) error {
	runtime := p.runtime
	if p.source.Info.Family == signal.Family {
		runtime = runtime.OnCPU()
	}
	devices, err := runtime.Workers()
	if err != nil {
		return err
	}
	if err := runtime.Run(func() error { p.sizeBatches(devices); return nil }); err != nil {
		return err
	}
	p.bulk = p.isBulk()
	p.bar = p.log.Start(fmt.Sprintf("Extracting with %s on %s", p.source.Location, describe(devices)), len(tasks))
	defer p.bar.Close()

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	workers, batches := min(len(devices), len(tasks)), make(chan []task)
	var feeding sync.WaitGroup
	feeding.Go(func() { p.feed(ctx, tasks, workers, batches) })
	err = runtime.Each(ctx, workers, func(int) error {
		for batch := range batches {
			if err := p.encodeWithin(ctx, batch); err != nil {
				stop(err) // at once, as Each waits for the other workers
			}
		}
		return nil
	})
	if err != nil {
		stop(err)
	}
	feeding.Wait()
	return context.Cause(ctx)
}

func describe(devices []torch.Device) string {
	var names []string
	for _, device := range devices {
		names = append(names, string(device))
	}
	return strings.Join(slices.Compact(names), ",")
}

// isBulk looks at the whole corpus, not at what is left to do, so that a resumed run or a shard
// computes as an undisturbed run would.
func (j *Job) isBulk() bool {
	seconds := 0.0
	for _, i := range j.Order {
		if seconds += audio.Estimate(j.Clips[i].Segment); seconds >= bulkSeconds {
			return true
		}
	}
	return false
}

func (p *pass) sizeBatches(devices []torch.Device) {
	scale := maxBatchScale
	for _, device := range devices {
		if device.IsCUDA() {
			scale = min(scale, device.FreeMemory()/batchMemory)
		} else {
			scale = 1
		}
	}
	p.batchSamples.Store(int64(max(1, scale) * p.source.Info.BatchSamples))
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
		return fmt.Errorf("%s alone does not fit on %s (free the GPU, or pass --device cpu): %w",
			p.Clips[batch[0].clip].File, torch.CurrentDevice(), err)
	}
	p.batchSamples.Store(min(p.batchSamples.Load(), samplesOf(batch)/2))
	if err := p.encodeWithin(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return p.encodeWithin(ctx, batch[len(batch)/2:])
}

func (p *pass) encode(ctx context.Context, tasks []task) {
	batch := encoder.Batch{Bulk: p.bulk, KeepPadding: p.keepPadding}
	for _, t := range tasks {
		batch.Clips = append(batch.Clips, t.samples)
		for _, leaf := range t.leaves {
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
	pooler.finish()
}
