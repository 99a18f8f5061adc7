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

var errJoined = errors.New(
	"it is several files joined, of which decoders read only the first (join them with an audio editor)")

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
	start, size, found := c.audioChunk()
	if found {
		if err := c.checkExtent(start, size); err != nil {
			return err
		}
	}
	switch magic := string(c.at(0, 4)); {
	case c.isWAV() && !found:
		return errors.New("it is cut short or damaged: the WAV file has no data chunk (copy it again)")
	case c.isWAV():
		return c.checkWAV(start, size)
	case magic == "NIST":
		return c.checkSphere()
	case magic == "OggS":
		return c.checkOgg()
	case slices.Contains([]string{"FORM", "caff", "riff", ".snd", "fLaC"}, magic): // Decoding counts a FLAC's frames.
		return nil
	}
	return errUnknownFormat
}

func (c container) isWAV() bool {
	head := string(c.at(0, 12))
	return slices.Contains([]string{"RIFF", "RIFX", "RF64"}, head[:4]) && head[8:] == "WAVE"
}

func (c container) wavOrder() binary.ByteOrder {
	if string(c.at(0, 4)) == "RIFX" {
		return big
	}
	return little
}

// audioChunk returns where the audio starts and the size that the header declares, in the formats that do.
func (c container) audioChunk() (start, size int64, found bool) {
	if c.isWAV() {
		start, size, found = c.wavChunk("data")
		if string(c.at(12, 4)) == "ds64" {
			size = int64(little.Uint64(c.at(28, 8)))
		}
		return start, size, found
	}
	switch head := c.at(0, 12); string(head[:4]) {
	case "FORM":
		return c.find(12, 8, 2, "SSND", func(h []byte) int64 { return int64(big.Uint32(h[4:])) })
	case "caff":
		return c.find(8, 12, 1, "data", func(h []byte) int64 { return int64(big.Uint64(h[4:])) })
	case "riff": // Wave64
		return c.find(40, 24, 8, "data", func(h []byte) int64 { return int64(little.Uint64(h[16:])) - 24 })
	case ".snd":
		return int64(big.Uint32(head[4:])), int64(big.Uint32(head[8:])), true
	}
	return 0, 0, false
}

// checkExtent checks that the declared audio is there, and that no second file follows it.
func (c container) checkExtent(start, size int64) error {
	if err := c.holds(start, size); err != nil {
		return err
	}
	if size < 0 || size > c.Size()-start {
		return nil
	}
	next := start + size
	if c.isWAV() { // Its tags may follow the audio.
		next = 8 + int64(c.wavOrder().Uint32(c.at(4, 4)))
	}
	if bytes.Equal(c.at(next, 4), c.at(0, 4)) || bytes.Equal(c.at(start+size+size%2, 4), c.at(0, 4)) {
		return errJoined
	}
	return nil
}

// hasSecondFLAC looks for the start of another file. No header says where the first one's bytes end.
func (c container) hasSecondFLAC() bool {
	const block, signature = 1 << 16, "fLaC\x00\x00\x00\x22"
	data := make([]byte, block+len(signature))
	for offset := int64(len(signature)); offset < c.Size(); offset += block {
		n, _ := c.ReadAt(data, offset) // The decoder will report an unreadable file.
		if bytes.Contains(data[:n], []byte(signature)) {
			return true
		}
	}
	return false
}

// holds checks that size bytes follow start.
func (c container) holds(start, size int64) error {
	if have := c.Size() - start; !isWhole(start, size, have) && !slices.Contains(unknownSizes, size) {
		return cutShort(size, max(have, 0))
	}
	return nil
}

// isWhole allows for the phones that count the header in the size of the audio.
func isWhole(start, size, have int64) bool {
	const longestPlainHeader = 128
	return have >= size || have > 0 && size-have <= min(start, longestPlainHeader)
}

func cutShort(promised, have int64) error {
	return fmt.Errorf("it is cut short: the header promises %d bytes of audio, and %d are there (copy it again)",
		promised, have)
}

// find walks chunks from offset on, and returns where the named one's contents start, and their size.
func (c container) find(offset int64, headerSize int, alignment int64, name string,
	sizeOf func(header []byte) int64) (start, size int64, found bool) {
	for range maxChunks {
		header := c.at(offset, headerSize)
		start, size = offset+int64(headerSize), sizeOf(header)
		found = string(header[:4]) == name
		if found || size < 0 || size > c.Size()-start {
			break
		}
		offset = start + (size+alignment-1)/alignment*alignment
	}
	return start, size, found
}

func (c container) wavChunk(name string) (start, size int64, found bool) {
	order := c.wavOrder()
	return c.find(12, 8, 2, name, func(h []byte) int64 { return int64(order.Uint32(h[4:])) })
}

func (c container) checkWAV(start, size int64) error {
	if err := c.checkTrailer(start, size); err != nil {
		return err
	}
	format, _, _ := c.wavChunk("fmt ")
	return checkWAVFormat(c.at(format, 20), c.at(start, int(min(max(size, 0), 1024))), c.wavOrder())
}

// longestPadding is how many bytes of any kind may follow a WAV file's audio.
const longestPadding = 4096

var (
	id3Tag    = regexp.MustCompile(`^(ID3[\x02-\x04]|TAG)`)
	chunkName = regexp.MustCompile(`^[[:alnum:]_][[:alnum:]_ ]{3}`)
)

// startsTrailer reports whether ten bytes start a tag or a chunk, perhaps after a byte of padding.
// Samples often spell a name, but seldom a small size too.
func startsTrailer(head []byte, order binary.ByteOrder) bool {
	const largestChunk = 1 << 26
	head = bytes.TrimPrefix(head, []byte{0})
	return id3Tag.Match(head) || chunkName.Match(head) && order.Uint32(head[4:]) < largestChunk
}

// checkTrailer finds audio beyond the declared size, as a recorder leaves it when it is switched off.
func (c container) checkTrailer(start, size int64) error {
	extra := c.Size() - start - size
	if extra <= 0 || startsTrailer(c.at(start+size, 10), c.wavOrder()) {
		return nil
	}
	if size > 0 && (extra <= longestPadding || c.zerosFrom(start+size)) {
		return nil
	}
	return fmt.Errorf("its header declares %d bytes of audio, but %d more follow "+
		"(repair it: ffmpeg -ignore_length 1 -i IN.wav OUT.wav)", size, extra)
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
			return fmt.Errorf("its header puts %d channels of %d bits in %d bytes, which decoders read in different ways "+
				"(export it again as plain WAV)",
				channels, bits, frameBytes)
		}
	}
	padded := order.Uint16(format) == wavExtensible && bits == 32 && order.Uint16(format[18:]) == 24
	if padded && fillsLowBytes(firstSamples, order) {
		return errors.New("its 24-bit samples lie at the wrong end of 4-byte slots, which decoders read in different ways " +
			"(export it again as plain WAV)")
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
