package torch

import (
	"context"
	"slices"
)

// CatPieces computes the rows of a result in so many pieces, each in a scope of its own.
//
// A worker that has several cores gives each piece one of them. Libraries cut a sum among an operator's threads, so
// only then is the rounding the same as on a worker with a single core.
func CatPieces(count int, piece func(i int) Tensor) Tensor {
	w, pieces := current(), make([]Tensor, count)
	if w.threads == 1 || w.grad || w.device.IsCUDA() {
		return Compute(func() Tensor {
			for i := range pieces {
				pieces[i] = Compute(func() Tensor { return piece(i) })
			}
			return Cat(0, pieces...)
		})
	}
	var store Store
	defer store.Free()
	runtime, devices := &Runtime{precision: w.precision, threads: 1}, slices.Repeat([]Device{w.device}, min(count, w.threads))
	err := runtime.share(context.Background(), devices, 1, count, func(i int) error {
		pieces[i] = store.Keep(Call("aten::alias", piece(i)))
		return nil
	})
	if err != nil {
		Abort(err)
	}
	return Cat(0, pieces...)
}
