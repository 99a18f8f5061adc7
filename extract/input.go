package extract

import (
	"cmp"
	"context"
	"sync"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/ground/spill"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
)

// Input is a clip, and the way to its samples.
type Input struct {
	corpus.Clip
	// Key identifies the samples in the cache, and is safe as a file's name.
	Key string
	// Fault says why the clip's file cannot be read, if it cannot.
	Fault error

	// Make is nil for a clip that is read from its file.
	Make func(ctx context.Context) ([]float32, error)
	// Length is about how many samples Make returns. Without it, that is as many as the clip's file gives.
	Length int
}

// Identify gives each clip a key: by its file's content, its times and its channel or, if the file cannot be
// read, by its name.
func Identify(ctx context.Context, threads int, clips []corpus.Clip) ([]Input, error) {
	digests := map[string]func() (string, error){} // segments share their file's
	for _, clip := range clips {
		digests[clip.Path] = sync.OnceValues(func() (string, error) { return audio.Digest(clip.Path) })
	}
	inputs := make([]Input, len(clips))
	return inputs, parallel.Visit(ctx, threads, lists.UpTo(len(clips)), func(i int) {
		input := Input{Clip: clips[i]}
		// Reading checks the digest, or another content could be cached under the clip's key.
		input.Digest, input.Fault = digests[input.Path]()
		input.Key = input.Segment.Key(cmp.Or(input.Digest, checksum.Of(input.File)))
		inputs[i] = input
	})
}

// Compare orders inputs by their content, and so in a way that no manifest's order changes.
func Compare(a, b Input) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.File, b.File), cmp.Compare(a.Label, b.Label))
}

// Samples returns the input's, at encoder.SampleRate.
func (in Input) Samples(ctx context.Context) ([]float32, error) {
	if in.Make != nil {
		return in.Make(ctx)
	}
	return audio.Read(ctx, in.Segment, encoder.SampleRate)
}

// estimate returns about how many samples there are, without decoding them.
func (in Input) estimate() int {
	if in.Length > 0 {
		return in.Length
	}
	return int(audio.Estimate(in.Segment) * encoder.SampleRate)
}

// borrow is Samples in memory that does not grow with a file. The samples are invalid after free.
func (in Input) borrow(ctx context.Context) (samples []float32, free func(), err error) {
	const sampleBytes = 4
	if in.Make != nil || sampleBytes*in.estimate() < spill.Threshold {
		samples, err = in.Samples(ctx)
		return samples, func() {}, err
	}
	return spill.Collect(func(emit func([]float32) error) error {
		return audio.Stream(ctx, in.Segment, encoder.SampleRate, emit)
	})
}
