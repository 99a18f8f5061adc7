package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"soundbite/corpus"
	"soundbite/internal/plumbing/progress"
	"soundbite/matrix"
	"soundbite/torch"
)

// ErrUnusable marks samples that give no features, such as too few.
var ErrUnusable = errors.New("the audio cannot be used")

// Samples returns each clip's rows of each leaf. The clips are at encoder.SampleRate. It touches no file,
// and is safe for concurrent use.
func Samples(ctx context.Context, runtime *torch.Runtime, leaves []*Leaf, clips [][]float32) ([]map[*Leaf]matrix.Dense, error) {
	inputs, rows := make([]Input, len(clips)), make(inMemory, len(clips))
	for i, samples := range clips {
		if !matrix.Vector(samples).Finite() {
			return nil, fmt.Errorf("%w: it has samples that are not finite", ErrUnusable)
		}
		rows[i] = map[*Leaf]matrix.Dense{}
		inputs[i] = Input{
			Clip: corpus.Clip{File: "it"}, Length: max(1, len(samples)),
			Make: func(context.Context) ([]float32, error) { return samples, nil },
		}
	}
	j := NewJob(runtime, progress.Log{}, inputs)
	if err := j.compute(ctx, rows, leaves, j.Order); err != nil {
		return nil, err
	}
	if fault := cmp.Or(j.Faults...); fault != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnusable, fault)
	}
	return rows, nil
}

// inMemory is a destination. It needs no lock, as one worker writes all of a clip.
type inMemory []map[*Leaf]matrix.Dense

func (inMemory) has(*Leaf, int) bool { return false }

func (m inMemory) create(leaf *Leaf, clip int) (entry, error) {
	return &heldRows{into: m[clip], leaf: leaf}, nil
}

type heldRows struct {
	into map[*Leaf]matrix.Dense
	leaf *Leaf
	rows matrix.Dense
}

func (h *heldRows) Append(rows matrix.Dense) error {
	h.rows = matrix.Dense{Rows: h.rows.Rows + rows.Rows, Cols: rows.Cols, Data: append(h.rows.Data, rows.Data...)}
	return nil
}

func (h *heldRows) Commit() error {
	h.into[h.leaf] = h.rows
	return nil
}

func (*heldRows) Discard() {}
