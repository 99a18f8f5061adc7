package extract

import (
	"context"
	"io"

	"soundbite/corpus"
	"soundbite/internal/lists"
	"soundbite/internal/progress"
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
