// Package checksum identifies content quickly. It guards against accidents, not against forgery.
package checksum

import (
	"encoding/hex"
	"fmt"
	"runtime"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"
)

const blockSize = 16 << 20

// Bytes returns a 128-bit checksum, in hex, of a list of parts, which it reads on every core.
func Bytes(parts ...[]byte) string {
	var blocks [][]byte
	for _, part := range parts {
		blocks = append(slices.AppendSeq(blocks, slices.Chunk(part, blockSize)), nil)
	}
	sums := make([]xxh3.Uint128, len(blocks))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, block := range blocks {
		group.Go(func() error {
			sums[i] = xxh3.Hash128(block)
			return nil
		})
	}
	_ = group.Wait() // hashing cannot fail
	return Of(sums)
}

// Of returns a 128-bit checksum, in hex, of plain values such as strings, numbers and slices of them.
func Of(values ...any) string {
	sum := xxh3.Hash128(fmt.Appendf(nil, "%#v", values)).Bytes()
	return hex.EncodeToString(sum[:])
}

// Seed derives the seed of a random generator from plain values.
func Seed(values ...any) uint64 { return xxh3.HashString(Of(values...)) }
