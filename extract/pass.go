package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"soundbite/encoder"
	"soundbite/encoder/signal"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
	"soundbite/torch"
)

const (
	// A GPU takes one core's batch for every batchMemory bytes that it has free, up to maxBatchScale.
	batchMemory   = 2 << 30
	maxBatchScale = 16
	// maxHalvings leaves a single window of any encoder.
	maxHalvings = 5
)

// pass runs one source over clips.
type pass struct {
	*Job
	source *Source
	// leaves are all of the source, and alike in KeepPadding and ClipLength. Lacking holds those to write, by clip.
	leaves  []*Leaf
	lacking map[int][]*Leaf
	into    destination

	bar *progress.Bar
	// writing finishes batches while the workers, and above all a GPU, go on to the next.
	writing *errgroup.Group
	// tooLarge is the samples of the last batch that did not fit on a device.
	tooLarge atomic.Int64
	// halvings is the encoder.Batch's. It rises when a clip does not fit alone.
	halvings atomic.Int32
}

func (p *pass) run(ctx context.Context) error {
	runtime := p.runtime
	if p.source.Info.Family == signal.Family {
		runtime = runtime.OnCPU()
	}
	devices, err := runtime.Workers()
	if err != nil {
		return err
	}
	scale, err := batchScale(runtime, devices)
	if err != nil {
		return err
	}
	lengths, err := p.estimate(ctx)
	if err != nil {
		return err
	}
	batches := p.plan(lengths, scale*p.source.Info.BatchSamples, len(devices))
	p.tooLarge.Store(math.MaxInt64)
	names := torch.DeviceList(slices.Compact(slices.Clone(devices)))
	p.bar = p.log.Start(fmt.Sprintf("Extracting%s with %s on %s", strings.TrimRight(" "+p.Subject, " "), filepath.Base(p.source.Location), names), len(p.lacking))
	defer p.bar.Close()
	return p.work(ctx, runtime, min(len(devices), len(batches)), batches)
}

// work has as many workers as the whole corpus would, since the cores that each has change its rounding.
func (p *pass) work(ctx context.Context, runtime *torch.Runtime, workers int, batches []batch) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	p.writing, ctx = errgroup.WithContext(ctx)
	p.writing.SetLimit(spareBatches)
	decoded := make(chan batch)
	var feeding sync.WaitGroup
	feeding.Go(func() { p.feed(ctx, batches, decoded) })
	err := runtime.Each(ctx, workers, func(int) error {
		for batch := range decoded {
			if err := p.encodeWithin(ctx, batch); err != nil {
				stop(err) // at once, as Each waits for the other workers
			}
			batch.free()
		}
		return nil
	})
	if err != nil {
		stop(err)
	}
	feeding.Wait()
	err = context.Cause(ctx) // before Wait ends ctx
	return cmp.Or(err, p.writing.Wait())
}

// batchScale returns how many of one core's batches every device can take at once.
func batchScale(runtime *torch.Runtime, devices []torch.Device) (int, error) {
	if slices.ContainsFunc(devices, func(device torch.Device) bool { return !device.IsCUDA() }) {
		return 1, nil
	}
	scale := maxBatchScale
	err := runtime.Run(func() error {
		for _, device := range devices {
			scale = min(scale, device.FreeMemory()/batchMemory)
		}
		return nil
	})
	return max(1, scale), err
}

// encodeWithin halves a batch until it fits the device's memory, and then the encoder's passes over a single clip.
func (p *pass) encodeWithin(ctx context.Context, b batch) error {
	if len(b) == 1 || b.samples() < p.tooLarge.Load() {
		halvings := p.halvings.Load()
		err := torch.Try(func() error {
			torch.Scoped(func() { p.encode(ctx, b) })
			return nil
		})
		switch {
		case err == nil:
			p.bar.Add(b.lacking())
			return nil
		case !errors.Is(err, torch.ErrOutOfMemory):
			return err
		case len(b) == 1 && halvings < maxHalvings:
			p.halvings.CompareAndSwap(halvings, halvings+1)
			return p.encodeWithin(ctx, b)
		case len(b) == 1:
			return fmt.Errorf("%s alone does not fit on %s (free the GPU, or pass --device cpu): %w",
				p.Clips[b[0].clip].File, torch.CurrentDevice(), err)
		}
		p.tooLarge.Store(b.samples())
	}
	if err := p.encodeWithin(ctx, b[:len(b)/2]); err != nil {
		return err
	}
	return p.encodeWithin(ctx, b[len(b)/2:])
}

// encode asks for the taps of every leaf, lacking or not, as the deepest changes the rounding of the others.
func (p *pass) encode(ctx context.Context, b batch) {
	input := encoder.Batch{KeepPadding: p.leaves[0].KeepPadding, Averaged: averaged(p.leaves, b)}
	for _, t := range b {
		input.Clips = append(input.Clips, t.samples)
	}
	for _, leaf := range p.leaves {
		for _, tap := range leaf.Taps {
			input.Taps = lists.AppendNew(input.Taps, tap.Name)
		}
	}
	input.Halvings = int(p.halvings.Load())
	pooler := newPooler(p.Job, p.into, b)
	defer pooler.close()
	p.leaves[0].encoder().Encode(input, func(piece encoder.Piece) {
		if err := ctx.Err(); err != nil {
			torch.Abort(err)
		}
		torch.Scoped(func() { pooler.take(piece) })
	})
	p.writing.Go(pooler.finish())
}
