package audio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
)

// Both decoders take many a cut file for a whole one, so the sizes that headers declare are
// checked here first.

// maxChunks ends the walk through a file that is all empty chunks.
const maxChunks = 10_000

var little, big = binary.LittleEndian, binary.BigEndian

// unknownSizes are what programs that write to a pipe leave in place of the audio's size.
var unknownSizes = []int64{0xFFFFFFFF, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, math.MaxInt64 - 24}

type container struct{ *io.SectionReader }

// at returns n bytes, with zeros for any that lie outside the file.
func (c container) at(offset int64, n int) []byte {
	data := make([]byte, n)
	_, _ = c.ReadAt(data, offset) // The decoder will report an unreadable file.
	return data
}

// checkContainer returns nil for a file that is libsndfile's to decode, errUnknownFormat for one
// that is ffmpeg's, and otherwise what is wrong with it.
func checkContainer(c container) error {
	if c.Size() == 0 {
		return errors.New("the file is empty (copy it again)")
	}
	head := c.at(0, 12)
	switch magic, kind := string(head[:4]), string(head[8:]); {
	case (magic == "RIFF" || magic == "RF64") && kind == "WAVE":
		return c.checkWAV(little)
	case magic == "RIFX":
		return c.checkWAV(big)
	case magic == "FORM":
		return c.checkChunks(12, 8, 2, "SSND", func(h []byte) int64 { return int64(big.Uint32(h[4:])) })
	case magic == "caff":
		return c.checkChunks(8, 12, 1, "data", func(h []byte) int64 { return int64(big.Uint64(h[4:])) })
	case magic == "riff": // Wave64
		return c.checkChunks(40, 24, 8, "data", func(h []byte) int64 { return int64(little.Uint64(h[16:])) - 24 })
	case magic == ".snd":
		return c.holds(int64(big.Uint32(head[4:])), int64(big.Uint32(head[8:])))
	case magic == "NIST":
		return c.checkSphere()
	case magic == "OggS":
		return c.checkOgg()
	case magic == "fLaC": // Decoding counts its frames.
		return nil
	}
	return errUnknownFormat
}

// holds checks that size bytes follow start.
func (c container) holds(start, size int64) error {
	if have := c.Size() - start; have < size && !slices.Contains(unknownSizes, size) {
		return cutShort(size, max(have, 0))
	}
	return nil
}

func cutShort(promised, have int64) error {
	return fmt.Errorf("it is cut short: the header promises %d bytes of audio, and %d are there (copy it again)", promised, have)
}

// find walks chunks from offset on, and returns where the named one's contents start, and their size.
func (c container) find(offset int64, headerSize int, alignment int64, name string, sizeOf func(header []byte) int64) (start, size int64, found bool) {
	for range maxChunks {
		header := c.at(offset, headerSize)
		start, size = offset+int64(headerSize), sizeOf(header)
		if found = string(header[:4]) == name; found || size < 0 || size > c.Size()-start {
			break
		}
		offset = start + (size+alignment-1)/alignment*alignment
	}
	return start, size, found
}

func (c container) checkChunks(offset int64, headerSize int, alignment int64, name string, sizeOf func(header []byte) int64) error {
	if start, size, found := c.find(offset, headerSize, alignment, name, sizeOf); found {
		return c.holds(start, size)
	}
	return nil
}

func (c container) wavChunk(name string, order binary.ByteOrder) (start, size int64, found bool) {
	return c.find(12, 8, 2, name, func(h []byte) int64 { return int64(order.Uint32(h[4:])) })
}

func (c container) checkWAV(order binary.ByteOrder) error {
	start, size, found := c.wavChunk("data", order)
	if !found {
		return errors.New("it is cut short or damaged: the WAV file has no data chunk (copy it again)")
	}
	if sizes, _, found := c.wavChunk("ds64", order); found {
		size = int64(order.Uint64(c.at(sizes+8, 8)))
	}
	if err := c.holds(start, size); err != nil {
		return err
	}
	if string(c.at(8+int64(order.Uint32(c.at(4, 4))), 4)) == "RIFF" {
		return errors.New("it is several WAV files joined, of which decoders read only the first (join them with an audio editor)")
	}
	if err := c.checkTrailer(start, size); err != nil {
		return err
	}
	format, _, _ := c.wavChunk("fmt ", order)
	return checkWAVFormat(c.at(format, 20), c.at(start, int(min(max(size, 0), 1024))), order)
}

var trailer = regexp.MustCompile(`^\x00?(ID3|TAG|[[:alnum:]_][[:alnum:]_ ]{3})`)

// checkTrailer finds audio beyond the declared size, as a recorder leaves it when it is switched off.
func (c container) checkTrailer(start, size int64) error {
	const padding = 4096
	extra := c.Size() - start - size
	if extra <= 0 || size > 0 && extra <= padding || trailer.Match(c.at(start+size, 5)) || size > 0 && c.zerosFrom(start+size) {
		return nil
	}
	return fmt.Errorf("its header declares %d bytes of audio, but %d more follow (repair it: ffmpeg -ignore_length 1 -i IN.wav OUT.wav)", size, extra)
}

func (c container) zerosFrom(offset int64) bool {
	const block = 1 << 16
	for ; offset < c.Size(); offset += block {
		if slices.Max(c.at(offset, block)) != 0 {
			return false
		}
	}
	return true
}

func checkWAVFormat(format, firstSamples []byte, order binary.ByteOrder) error {
	channels, frameBytes, bits := int(order.Uint16(format[2:])), int(order.Uint16(format[12:])), int(order.Uint16(format[14:]))
	switch order.Uint16(format) {
	case wavMP3:
		return errUnknownFormat
	case wavPCM, wavFloat, wavExtensible:
		if frameBytes != channels*((bits+7)/8) {
			return fmt.Errorf("its header puts %d channels of %d bits in %d bytes, which decoders read in different ways (export it again as plain WAV)",
				channels, bits, frameBytes)
		}
	}
	if order.Uint16(format) == wavExtensible && bits == 32 && order.Uint16(format[18:]) == 24 && fillsLowBytes(firstSamples, order) {
		return errors.New("its 24-bit samples lie at the wrong end of 4-byte slots, which decoders read in different ways (export it again as plain WAV)")
	}
	return nil
}

// fillsLowBytes reports whether 4-byte samples use the byte that should be padding, and not the top one.
func fillsLowBytes(samples []byte, order binary.ByteOrder) bool {
	var padding byte
	for ; len(samples) >= 4; samples = samples[4:] {
		sample := order.Uint32(samples)
		if top := sample >> 24; top != 0 && top != 0xFF {
			return false
		}
		padding |= byte(sample)
	}
	return padding != 0
}

var sphereField = regexp.MustCompile(`(?m)^(?:sample_count|sample_n_bytes|channel_count) -i (\d+)`)

func (c container) checkSphere() error {
	const headerSize = 1024
	header := c.at(0, headerSize)
	if bytes.Contains(header, []byte("embedded-")) { // compressed
		return errUnknownFormat
	}
	size := int64(1)
	for _, field := range sphereField.FindAllSubmatch(header, -1) {
		factor, _ := strconv.ParseInt(string(field[1]), 10, 64)
		size *= factor
	}
	return c.holds(headerSize, size)
}
