package audio

import (
	"bytes"
	"errors"
	"hash/crc32"
	"math/bits"
)

const oggHeaderSize, largestOggPage = 27, 65307

// checkOgg checks the pages from which libsndfile takes the length: the first that holds audio, and
// the last. Damage between them shows as too few frames.
func (c container) checkOgg() error {
	for offset, pages := int64(0), 0; offset < c.Size() && pages < maxChunks; pages++ {
		page := c.oggPage(offset)
		if page == nil {
			return errors.New("it is cut short or damaged near its start (copy it again)")
		}
		if position := int64(little.Uint64(page[6:])); position > 0 {
			break
		}
		offset += int64(len(page))
	}
	return c.checkOggEnd()
}

func (c container) checkOggEnd() error {
	const endOfStream = 4
	start := max(0, c.Size()-largestOggPage)
	tail := c.at(start, int(c.Size()-start))
	for at := len(tail); at > 0; {
		at = bytes.LastIndex(tail[:at], []byte("OggS\x00"))
		page := c.oggPage(start + int64(at))
		if at < 0 || page == nil || page[5]&endOfStream == 0 {
			continue
		}
		if bytes.HasPrefix(tail[at+len(page):], []byte("Ogg")) { // The next stream of a chain is cut.
			break
		}
		if !bytes.Equal(page[14:18], c.at(14, 4)) { // libsndfile stops after a chain's first stream.
			return errUnknownFormat
		}
		return nil
	}
	return errors.New("it is cut short or damaged: the Ogg stream has no last page (copy it again)")
}

// oggPage returns the page at an offset, or nil unless it is whole and has the right checksum.
func (c container) oggPage(offset int64) []byte {
	header := c.at(offset, oggHeaderSize+255)
	size := oggHeaderSize + int(header[oggHeaderSize-1])
	for _, segment := range header[oggHeaderSize:size] {
		size += int(segment)
	}
	if !bytes.HasPrefix(header, []byte("OggS")) || int64(size) > c.Size()-offset {
		return nil
	}
	page := c.at(offset, size)
	if oggChecksum(page) != little.Uint32(page[22:]) {
		return nil
	}
	return page
}

// oggChecksum is the usual CRC-32 with the bits in the other order, and no inversions.
func oggChecksum(page []byte) uint32 {
	mirrored := make([]byte, len(page))
	for i, b := range page {
		mirrored[i] = bits.Reverse8(b)
	}
	clear(mirrored[22:26])
	return bits.Reverse32(^crc32.Update(^uint32(0), crc32.IEEETable, mirrored))
}
