package extract

import (
	"context"
	"io"
	"math/rand/v2"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
	"soundbite/torch"
)

// Variant is a clip whose samples are made, not read: a degraded copy, a mixture, or audio in memory.
type Variant struct {
	Clip corpus.Clip
	// Key identifies the samples in the cache, and is safe as a file's name.
	Key string
	// Samples is about how many Make returns.
	Samples int
	Make    func(ctx context.Context) ([]float32, error)
}

// NewVariantJob returns a job that works in the order given.
func NewVariantJob(runtime *torch.Runtime, log io.Writer, variants []Variant) *Job {
	j := &Job{Order: lists.UpTo(len(variants)), Faults: make([]error, len(variants)), runtime: runtime, log: progress.Log{To: log}, variants: variants}
	for _, variant := range variants {
		j.Clips, j.Keys = append(j.Clips, variant.Clip), append(j.Keys, variant.Key)
	}
	return j
}

// Alteration makes one version of a clip.
type Alteration func(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error)

// Altered returns a version of one of the job's clips, which its key seeds. Without an alteration it is the clip itself.
func (j *Job) Altered(clip int, key string, alter Alteration) Variant {
	return Variant{
		Clip: j.Clips[clip], Key: key, Samples: int(audio.Estimate(j.Clips[clip].Segment) * encoder.SampleRate),
		Make: func(ctx context.Context) ([]float32, error) {
			samples, err := j.Read(ctx, clip)
			if err != nil || alter == nil {
				return samples, err
			}
			return alter(ctx, rand.New(rand.NewPCG(checksum.Seed(key), 0)), samples)
		},
	}
}
