// Package checksum identifies content quickly. It guards against accidents, not against forgery.
//
// Model files hold these checksums, and seeds derive from them, so the text that is hashed is a stored
// format. It is written out here, and depends on the name of no Go type or field.
package checksum

import (
	"context"
	"encoding/hex"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"soundbite/internal/plumbing/parallel"
)

const blockSize = 16 << 20

// Bytes returns a 128-bit checksum, in hex, of a list of parts, which it reads on every core.
func Bytes(parts ...[]byte) string {
	var blocks [][]byte
	for _, part := range parts {
		blocks = append(slices.AppendSeq(blocks, slices.Chunk(part, blockSize)), nil)
	}
	sums := make([]string, len(blocks))
	_ = parallel.Each(context.Background(), runtime.GOMAXPROCS(0), len(blocks), func(i int) error { // hashing cannot fail
		sum := xxh3.Hash128(blocks[i])
		sums[i] = string(Record("xxh3.Uint128", "Hi", sum.Hi, "Lo", sum.Lo))
		return nil
	})
	return Of(braced("[]xxh3.Uint128", sums))
}

// Of returns a 128-bit checksum, in hex, of strings, numbers, booleans, Records and slices of them.
func Of(values ...any) string {
	sum := xxh3.HashString128(spell(reflect.ValueOf(values))).Bytes()
	return hex.EncodeToString(sum[:])
}

// Seed derives the seed of a random generator from what Of takes.
func Seed(values ...any) uint64 { return xxh3.HashString(Of(values...)) }

// Text is hashed as it stands.
type Text string

// Record is a named group of values. Fields holds each one's key and then the value.
func Record(name string, fields ...any) Text {
	var parts []string
	for field := range slices.Chunk(fields, 2) {
		parts = append(parts, field[0].(string)+":"+spell(reflect.ValueOf(field[1])))
	}
	return braced(name, parts)
}

func braced(name string, parts []string) Text {
	return Text(name + "{" + strings.Join(parts, ", ") + "}")
}

func spell(v reflect.Value) string {
	switch {
	case v.Kind() == reflect.Interface:
		return spell(v.Elem())
	case v.Type() == reflect.TypeFor[Text]():
		return v.String()
	case v.Kind() == reflect.String:
		return strconv.Quote(v.String())
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return "0x" + strconv.FormatUint(v.Uint(), 16)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.Kind() == reflect.Slice:
		return spellSlice(v)
	}
	panic(fmt.Sprintf("checksum: %s is not a plain value; write it as a Record", v.Type()))
}

func spellSlice(v reflect.Value) string {
	name := "[]" + strings.Replace(v.Type().Elem().Kind().String(), "interface", "interface {}", 1)
	if v.IsNil() {
		return name + "(nil)"
	}
	parts := make([]string, v.Len())
	for i := range parts {
		parts[i] = spell(v.Index(i))
	}
	return string(braced(name, parts))
}
