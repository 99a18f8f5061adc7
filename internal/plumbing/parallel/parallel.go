// Package parallel shares work that needs no libtorch among goroutines. Tensor work goes through torch.Runtime.
package parallel

import (
	"cmp"
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each runs jobs 0 to count-1 in about that order, so many at once. It starts none after the first
// error or the end of ctx, and returns that error once the running ones are done.
func Each(ctx context.Context, workers, count int, job func(i int) error) error {
	group, running := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(workers, count) {
		group.Go(func() (err error) {
			for err == nil && running.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= count {
					break
				}
				err = job(i)
			}
			return err
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// Visit is Each for work on items that cannot fail.
func Visit[T any](ctx context.Context, workers int, items []T, work func(T)) error {
	return Each(ctx, workers, len(items), func(i int) error {
		work(items[i])
		return nil
	})
}
