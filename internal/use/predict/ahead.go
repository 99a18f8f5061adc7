package predict

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
)

// reader gives emit each block of a recording.
type reader = func(emit func(block []float32) error) error

// readAhead lets a recording be decoded while its earlier blocks are encoded.
func readAhead(read reader) reader {
	const blocksAhead = 256
	return func(emit func([]float32) error) error {
		blocks, stopped := make(chan []float32, blocksAhead), make(chan struct{})
		var reading errgroup.Group
		reading.Go(func() error {
			defer close(blocks)
			return read(func(block []float32) error {
				select {
				case blocks <- slices.Clone(block):
					return nil
				case <-stopped:
					return context.Canceled
				}
			})
		})
		for block := range blocks {
			if err := emit(block); err != nil {
				close(stopped)
				_ = reading.Wait() // which only repeats that it was stopped
				return err
			}
		}
		return reading.Wait()
	}
}
