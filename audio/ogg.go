package audio

import (
	"bytes"
	"errors"
	"hash/crc32"
	"math/bits"
)

const (
	oggHeaderSize, largestOggPage = 27, 65307
	endOfStream                   = 4 // a flag of the last page
)

var (
	errOggStart   = errors.New("it is cut short or damaged near its start (copy it again)")
	errNoLastPage = errors.New("it is cut short or damaged: the Ogg stream has no last page (copy it again)")
)

// checkOgg checks the pages from which libsndfile takes the length: the first that holds audio, and
// the last. Damage between them shows as too few frames.
func (c container) checkOgg() error {
	for offset, pages := int64(0), 0; offset < c.Size() && pages < maxChunks; pages++ {
		page := c.oggPage(offset)
		if page == nil {
			return errOggStart
		}
		if oggPosition(page) > 0 {
			break
		}
		offset += int64(len(page))
	}
	return c.checkOggEnd()
}

func (c container) checkOggEnd() error {
	start := max(0, c.Size()-largestOggPage)
	tail := c.at(start, int(c.Size()-start))
	for at := len(tail); at > 0; {
		at = bytes.LastIndex(tail[:at], []byte("OggS\x00"))
		page := c.oggPage(start + int64(at))
		if at < 0 || page == nil || !endsOggStream(page) {
			continue
		}
		if bytes.HasPrefix(tail[at+len(page):], []byte("Ogg")) { // The next stream of a chain is cut.
			break
		}
		if !bytes.Equal(oggSerial(page), oggSerial(c.at(0, oggHeaderSize))) { // libsndfile stops after a chain's first stream.
			return errUnknownFormat
		}
		return nil
	}
	return errNoLastPage
}

// oggPage returns the page at an offset, or nil unless it is whole and has the right checksum.
func (c container) oggPage(offset int64) []byte {
	size := c.oggPageSize(offset)
	if page := c.at(offset, size); int64(size) <= c.Size()-offset && isOggPage(page) {
		return page
	}
	return nil
}

func (c container) oggPageSize(offset int64) int {
	segments := c.at(offset+oggHeaderSize, int(c.at(offset, oggHeaderSize)[oggHeaderSize-1]))
	size := oggHeaderSize + len(segments)
	for _, segment := range segments {
		size += int(segment)
	}
	return size
}

// oggPosition is how many frames the stream has had at the end of a page.
func oggPosition(page []byte) int64 { return int64(little.Uint64(page[6:])) }

func oggSerial(page []byte) []byte { return page[14:18] }

func endsOggStream(page []byte) bool { return page[5]&endOfStream != 0 }

func isOggPage(page []byte) bool {
	return bytes.HasPrefix(page, []byte("OggS")) && oggChecksum(page) == little.Uint32(page[22:])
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
