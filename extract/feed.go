package extract

import (
	"context"
	"fmt"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/feature"
)

// feed decodes the tasks' clips ahead of the workers, and sends them in batches. It returns when all
// is sent or ctx ends, and no clip is being decoded any more.
func (p *pass) feed(ctx context.Context, tasks []task, workers int, batches chan<- []task) {
	defer close(batches)
	var batch []task
	left := len(tasks)
	for decoded := range p.decodeAhead(ctx, tasks) {
		t := <-decoded
		left--
		if t.samples == nil {
			p.bar.Add(1)
		} else {
			batch = append(batch, t)
		}
		// Batches shrink towards the end, so that the workers finish together.
		fairShare := len(batch)*(workers-1) >= left
		if len(batch) > 0 && (fairShare || samplesOf(batch) >= p.batchSamples.Load()) {
			send(ctx, batches, batch)
			batch = nil
		}
	}
}

// decodeAhead reads a clip on each core, and hands on a promise of each in order.
func (p *pass) decodeAhead(ctx context.Context, tasks []task) <-chan chan task {
	promises := make(chan chan task, p.runtime.Threads())
	go func() {
		defer close(promises)
		for _, t := range tasks {
			promise := make(chan task, 1)
			if !send(ctx, promises, promise) {
				return
			}
			go func() {
				t.samples = p.read(ctx, t.clip, p.source)
				promise <- t
			}()
		}
	}()
	return promises
}

// send reports whether the value went before ctx ended.
func send[T any](ctx context.Context, to chan<- T, value T) bool {
	if ctx.Err() != nil {
		return false
	}
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

func samplesOf(batch []task) (samples int64) {
	for _, t := range batch {
		samples += int64(len(t.samples))
	}
	return samples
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
	if err == nil {
		return samples
	}
	if ctx.Err() == nil { // an interruption is no fault of the clip's
		j.Faults[i] = err
	}
	return nil
}
