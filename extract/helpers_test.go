package extract_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/ground/cache"
	"soundbite/internal/model/feature"
	"soundbite/internal/plumbing/progress"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

const (
	second = encoder.SampleRate
	hop    = second / 100
)

// twoThreads is for tests that count on the size of batches, which a GPU would raise.
var twoThreads = torch.Config{Device: "cpu", Threads: 2}

// fake is an encoder whose frames are samples of the clip. It cuts its pieces at random.
type fake struct {
	// before is called with each batch, one at a time, and may fail it.
	before func(encoder.Batch) error
	// surplus is how many more frames it promises than it gives.
	surplus int

	lock    sync.Mutex
	batches []encoder.Batch
}

func (*fake) Info() encoder.Info {
	const step = 10 * time.Millisecond
	return encoder.Info{
		Family: "fake", MinSamples: hop, BatchSamples: 4 * second,
		Taps:     []encoder.Tap{{Name: "x", Width: 3, Step: step}, {Name: "y", Width: 5, Step: step}, {Name: encoder.Scores, Width: 2, Step: step}},
		Alphabet: &encoder.Alphabet{Tokens: []string{"<pad>", "|"}, Boundary: 1},
	}
}

func (f *fake) Frames(_ string, samples int, keepPadding bool) int {
	if keepPadding {
		samples += hop
	}
	return samples/hop + f.surplus
}

func (*fake) Close() error { return nil }

// fakeFrames puts x far from 0, where a careless variance loses its digits.
func fakeFrames(samples []float32, tap string) matrix.Dense {
	frames := matrix.New(len(samples)/hop, map[string]int{"x": 3, "y": 5, encoder.Scores: 2}[tap])
	for row := range frames.Rows {
		copy(frames.Row(row), samples[row*hop+10*frames.Cols:])
		if tap == "x" {
			frames.Row(row)[0] += 100
		}
	}
	return frames
}

func (f *fake) admit(batch encoder.Batch) error {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.before != nil {
		if err := f.before(batch); err != nil {
			return err
		}
	}
	f.batches = append(f.batches, batch)
	return nil
}

func (f *fake) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	failure := f.admit(batch)
	for clip, samples := range batch.Clips {
		if batch.KeepPadding {
			samples = slices.Concat(samples, make([]float32, hop))
		}
		cuts := rand.New(rand.NewPCG(uint64(len(samples)), 0))
		for first, end := 0, 0; first < len(samples)/hop; first = end {
			end = min(len(samples)/hop, first+1+cuts.IntN(1+cuts.IntN(150)))
			for _, tap := range batch.Taps {
				torch.Scoped(func() {
					emit(encoder.Piece{Clip: clip, Tap: tap, First: first, Frames: torch.FromMatrix(fakeFrames(samples[first*hop:end*hop], tap))})
				})
				if failure != nil && clip == len(batch.Clips)-1 { // late, with work half done
					torch.Abort(failure)
				}
			}
		}
	}
}

// encoded returns how many clips have been encoded since it was last called.
func (f *fake) encoded() (clips int) {
	for _, batch := range f.batches {
		clips += len(batch.Clips)
	}
	f.batches = nil
	return clips
}

// leavesOf compiles features under each of some poolings.
func leavesOf(t *testing.T, planner feature.Planner, e encoder.Encoder, features string, pools ...string) []*extract.Leaf {
	var err error
	planner.Sources, err = feature.NewSources([]string{"the encoder"}, func(string) (encoder.Encoder, error) { return e, nil })
	require.NoError(t, err)
	for _, text := range pools {
		pool, err := extract.ParsePool(text)
		require.NoError(t, err)
		_, err = planner.Compile(features, pool)
		require.NoError(t, err)
	}
	return planner.Leaves
}

// saved writes signals as 0.wav and so on.
func saved(t *testing.T, signals ...[]float32) (clips []corpus.Clip) {
	dir := t.TempDir()
	for i, samples := range signals {
		name := fmt.Sprintf("%d.wav", i)
		clips = append(clips, corpus.Clip{File: name, Segment: audio.Segment{Path: testenv.WriteWAV(t, filepath.Join(dir, name), samples)}})
	}
	return clips
}

// noises returns signals of about a second.
func noises(count int) (signals [][]float32) {
	for i := range count {
		signals = append(signals, testenv.Noise(uint64(i), second+37*i))
	}
	return signals
}

// bench is a cache and a machine. Its test fails if tensors leak.
type bench struct {
	*testing.T
	cache   cache.Cache
	runtime *torch.Runtime
}

func newBench(t *testing.T) bench { return bench{t, cache.Cache{Dir: t.TempDir()}, tensors.Runtime(t)} }

func (b bench) emptied() bench {
	b.cache.Dir = b.TempDir()
	return b
}

func (b bench) on(config torch.Config) bench {
	var err error
	b.runtime, err = torch.NewRuntime(config)
	require.NoError(b, err)
	return b
}

func (b bench) job(clips []corpus.Clip) *extract.Job {
	inputs, err := extract.Identify(b.Context(), 2, clips)
	job := extract.NewJob(b.runtime, progress.Log{}, inputs)
	require.NoError(b, err)
	return job
}

func (b bench) try(ctx context.Context, clips []corpus.Clip, leaves []*extract.Leaf) error {
	job := b.job(clips)
	return job.Fill(ctx, b.cache.Dir, leaves, job.Order)
}

// fill returns the rows by clip and leaf, which are empty where the cache has none, and each clip's fault.
func (b bench) fill(clips []corpus.Clip, leaves []*extract.Leaf) ([][]matrix.Dense, []error) {
	job := b.job(clips)
	require.NoError(b, job.Fill(b.Context(), b.cache.Dir, leaves, job.Order))
	rows := make([][]matrix.Dense, len(clips))
	for clip, input := range job.Clips {
		key := input.Key
		for _, leaf := range leaves {
			entry, _ := b.cache.Read(leaf.Key, key)
			rows[clip] = append(rows[clip], entry)
		}
	}
	return rows, job.Faults
}

// rows is fill for clips that must all be sound.
func (b bench) rows(clips []corpus.Clip, leaves []*extract.Leaf) [][]matrix.Dense {
	rows, faults := b.fill(clips, leaves)
	require.Equal(b, make([]error, len(clips)), faults)
	return rows
}

func (b bench) entries(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(b.cache.Dir, "*", "*", pattern))
	require.NoError(b, err)
	return paths
}
