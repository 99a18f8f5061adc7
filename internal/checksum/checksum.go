// Package checksum identifies content quickly. It guards against accidents, not against forgery.
package checksum

import (
	"context"
	"encoding/hex"
	"fmt"
	"runtime"
	"slices"

	"github.com/zeebo/xxh3"

	"soundbite/internal/parallel"
)

const blockSize = 16 << 20

// Bytes returns a 128-bit checksum, in hex, of a list of parts, which it reads on every core.
func Bytes(parts ...[]byte) string {
	var blocks [][]byte
	for _, part := range parts {
		blocks = append(slices.AppendSeq(blocks, slices.Chunk(part, blockSize)), nil)
	}
	sums := make([]xxh3.Uint128, len(blocks))
	_ = parallel.Each(context.Background(), runtime.GOMAXPROCS(0), len(blocks), func(i int) error { // hashing cannot fail
		sums[i] = xxh3.Hash128(blocks[i])
		return nil
	})
	return Of(sums)
}

// Of returns a 128-bit checksum, in hex, of plain values such as strings, numbers and slices of them.
func Of(values ...any) string {
	sum := xxh3.Hash128(fmt.Appendf(nil, "%#v", values)).Bytes()
	return hex.EncodeToString(sum[:])
}

// Seed derives the seed of a random generator from plain values.
func Seed(values ...any) uint64 { return xxh3.HashString(Of(values...)) }
