package dataset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/part/degrade"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
)

// Backgrounds stay in memory, so a large corpus gives the start of so many recordings, and so many seconds in all.
const (
	maxBackgrounds       = 240
	maxBackgroundSeconds = 1200.0
)

// Noise is the backgrounds of --noise, which are decoded when they are first needed.
type Noise struct {
	// Key identifies them.
	Key  string
	load func() (degrade.Backgrounds, error)
}

// OpenNoise hashes the plan's backgrounds, if it has any.
func (d *Dataset) OpenNoise(ctx context.Context) (Noise, error) {
	if d.Plan.Noise == "" {
		return Noise{load: func() (degrade.Backgrounds, error) { return nil, nil }}, nil
	}
	recordings, err := corpus.Gather([]string{d.Plan.Noise}, corpus.Options{})
	if err != nil {
		return Noise{}, fmt.Errorf("--noise: %w", err)
	}
	job, err := extract.NewJob(ctx, d.Runtime, nil, recordings.Clips)
	if err := cmp.Or(err, cmp.Or(job.Faults...)); err != nil {
		return Noise{}, fmt.Errorf("--noise: %w", err)
	}
	chosen := job.Order[:min(len(job.Order), maxBackgrounds)]
	return Noise{checksum.Of(lists.Pick(job.Keys, chosen)), sync.OnceValues(func() (degrade.Backgrounds, error) {
		return readBackgrounds(ctx, lists.Pick(job.Clips, chosen))
	})}, nil
}

func readBackgrounds(ctx context.Context, clips []corpus.Clip) (all degrade.Backgrounds, err error) {
	for _, clip := range clips {
		seconds, _ := audio.Duration(ctx, clip.Path) // reading reports the fault
		if end := clip.Start + maxBackgroundSeconds/float64(len(clips)); end < cmp.Or(clip.End, seconds) {
			clip.End = end
		}
		samples, err := audio.Read(ctx, clip.Segment, encoder.SampleRate)
		if err != nil {
			return nil, fmt.Errorf("--noise: %w", err)
		}
		all = append(all, samples)
	}
	if len(all) == 1 { // so that there is a part to hold out
		return slices.Collect(slices.Chunk(all[0], len(all[0])/4+1)), nil
	}
	return all, nil
}

// Split returns the backgrounds to train with, and a quarter that only a stress test hears.
func (n Noise) Split() (training, heldOut degrade.Backgrounds, err error) {
	all, err := n.load()
	return all[:len(all)*3/4], all[len(all)*3/4:], err
}
