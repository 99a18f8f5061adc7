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
	"soundbite/internal/part/degrade"
	"soundbite/internal/plumbing/checksum"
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

// OpenNoise hashes the backgrounds in a corpus, a folder or a file. Without a path there are none.
func OpenNoise(ctx context.Context, threads int, path string) (Noise, error) {
	if path == "" {
		return Noise{load: func() (degrade.Backgrounds, error) { return nil, nil }}, nil
	}
	recordings, err := corpus.Gather([]string{path}, corpus.Options{})
	if err != nil {
		return Noise{}, fmt.Errorf("--noise: %w", err)
	}
	items, err := Record(ctx, threads, recordings.Clips)
	for _, item := range items {
		err = cmp.Or(err, item.Fault)
	}
	if err != nil {
		return Noise{}, fmt.Errorf("--noise: %w", err)
	}
	chosen := items[:min(len(items), maxBackgrounds)]
	load := func() (degrade.Backgrounds, error) { return readBackgrounds(ctx, chosen.Clips()) }
	return Noise{Key: checksum.Of(chosen.Keys()), load: sync.OnceValues(load)}, nil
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

// forTraining returns three quarters of the backgrounds.
func (n Noise) forTraining() (degrade.Backgrounds, error) {
	all, err := n.load()
	return all[:len(all)*3/4], err
}

// heldOut returns the quarter that only a stress test hears.
func (n Noise) heldOut() (degrade.Backgrounds, error) {
	all, err := n.load()
	return all[len(all)*3/4:], err
}
