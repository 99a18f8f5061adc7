package audio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
)

// isPlaceholder reports whether a header's size is one that programs declare when they write to a pipe.
func isPlaceholder(size int64) bool {
	const smallest, largestIn32Bits = 0x7F000000, 0xFFFFFFFF
	// An empty chunk of AIFF or CAF has a few bytes of its own.
	return size <= 8 || smallest <= size && size <= largestIn32Bits || slices.Contains(unknownSizes, size)
}

func (l live) atRawWAV() bool {
	if !l.ahead().isWAV() {
		return false
	}
	raw, _, _ := l.ahead().rawWAV()
	return raw.Encoding != ""
}

// playWAVs plays a WAV file, and any that are joined to it.
func (l live) playWAVs(ctx context.Context) error {
	for l.atRawWAV() {
		raw, start, size := l.ahead().rawWAV()
		_, _ = l.Discard(int(start)) // The header has been peeked at.
		feed := func(w io.Writer) error { return l.copyWAVData(w, start, size) }
		if err := l.playRaw(ctx, raw, feed); err != nil {
			return err
		}
	}
	if l.ahead().isWAV() {
		return l.play(ctx, Raw{})
	}
	return ctx.Err()
}

// copyWAVData copies the audio, also past a size that understates it. It stops at the end, or at the next file.
func (l live) copyWAVData(w io.Writer, start, size int64) error {
	if isPlaceholder(size) {
		return copying(l.Reader)(w)
	}
	copied, err := io.CopyN(w, l.Reader, size)
	switch {
	case errors.Is(err, io.EOF) && isWhole(start, size, copied):
		return nil
	case errors.Is(err, io.EOF):
		return cutShort(size, copied)
	case err != nil:
		return err
	case l.ahead().isWAV() || startsTrailer(peek(l.Reader, 10), little):
		return l.skipTrailer()
	}
	return l.copyUndeclared(w)
}

func (l live) skipTrailer() error {
	for !l.ahead().isWAV() {
		if _, err := l.Discard(1); err != nil {
			return unlessEOF(err)
		}
	}
	return nil
}

// copyUndeclared copies what follows the declared audio, unless that is the padding that a file may have.
func (l live) copyUndeclared(w io.Writer) error {
	if _, err := l.Peek(longestPadding + 1); err != nil {
		return unlessEOF(err)
	}
	var zeros int64
	for {
		next, err := l.Peek(1)
		if err != nil {
			return unlessEOF(err)
		}
		if next[0] != 0 {
			break
		}
		_, _ = l.Discard(1) // It has been peeked at.
		zeros++
	}
	const block = 1 << 16
	for ; zeros > 0; zeros -= block {
		if _, err := w.Write(bytes.Repeat([]byte{0}, int(min(zeros, block)))); err != nil {
			return err
		}
	}
	return copying(l.Reader)(w)
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
