package audio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// Ordinary MP3 and AMR files hold things that ffmpeg takes for damage. They are removed on the way
// to it, so that whatever it still complains of can be refused.

// smallBuffer holds the largest frame of either format.
const smallBuffer = 1 << 14

var (
	errHole     = errors.New("it is damaged: zeros have replaced some of the MP3's frames (copy it again)")
	errAMRFrame = errors.New("it is cut short or damaged: an AMR frame is incomplete or of no known type (copy it again)")
)

// mended returns ffmpeg's name for the format and a feeder, or nil if the format needs no mending.
// It passes over ID3 tags at the start, and their padding.
func mended(r *bufio.Reader, live *damage) (format string, feed feeder) {
	m := mp3{Reader: r, live: live}
	for m.skipTag() {
		for next, _ := m.Peek(1); bytes.Equal(next, []byte{0}); next, _ = m.Peek(1) {
			m.skip(1)
		}
	}
	switch head := peek(r, 5); {
	case string(head) == "#!AMR":
		return "amr", func(w io.Writer) error { return mendAMR(w, r, live) }
	case mp3FrameSize(head) > 0:
		return "mp3", m.mend
	}
	return "", nil
}

// peek returns the next n bytes, with zeros for any that lie beyond the end.
func peek(r *bufio.Reader, n int) []byte {
	data, _ := r.Peek(n) // Reading them will report the error.
	return append(data[:len(data):len(data)], make([]byte, n-len(data))...)
}

type mp3 struct {
	*bufio.Reader
	live *damage // nil for a file
	// offset counts bytes, and promised is the offset that the last Xing header says the audio reaches.
	offset, promised int
}

// mend copies the frames, without the tags and zeros that follow them and lie between joined files.
func (m *mp3) mend(w io.Writer) error {
	for partStart, padded := 0, false; ; {
		size := mp3FrameSize(peek(m.Reader, 4))
		frame, err := m.Peek(max(1, size))
		switch {
		case size > 0 && err == nil:
			if declared, found := xingBytes(frame); found {
				// Some encoders count the tag in front, so it is allowed for.
				m.promised = max(m.promised, partStart+declared)
			} else if padded && m.live.excuse(errHole) != nil {
				return errHole
			}
			if _, err := w.Write(frame); err != nil {
				return err
			}
			m.skip(size)
			partStart, padded = m.offset, false
		case len(frame) > 0 && frame[0] == 0:
			_, _ = m.Discard(1) // It has been peeked at.
			padded = true
		case m.skipTag():
			padded = false
		default:
			return m.copyRest(w, padded)
		}
	}
}

// copyRest is for the end, or something for ffmpeg to judge.
func (m *mp3) copyRest(w io.Writer, padded bool) error {
	rest, err := io.Copy(w, m.Reader)
	switch missing := m.promised - m.offset - int(rest); {
	case err != nil:
		return err
	case missing > 0:
		return m.live.excuse(fmt.Errorf(
			"it is cut short or damaged: %d bytes of the audio that its header promises are missing (copy it again)", missing))
	case padded && rest > 0 && m.promised == 0:
		return m.live.excuse(errHole)
	}
	return nil
}

func (m *mp3) skip(size int) {
	skipped, _ := m.Discard(size) // Fewer bytes show as the end.
	m.offset += skipped
}

func (m *mp3) skipTag() bool {
	switch string(peek(m.Reader, 3)) {
	case "ID3":
		const hasFooter = 0x10
		h := peek(m.Reader, 10)
		m.skip(10 + 10*int(h[5]&hasFooter/hasFooter) + (int(h[6])<<21 | int(h[7])<<14 | int(h[8])<<7 | int(h[9])))
	case "TAG":
		m.skip(128)
	case "APE":
		m.skip(32 + int(little.Uint32(peek(m.Reader, 16)[12:])))
	default:
		return false
	}
	return true
}

// mp3FrameSize returns the bytes in the frame of layer III that starts with a header, or 0.
func mp3FrameSize(h []byte) int {
	version, padding := h[1]>>3&3, int(h[2]>>1&1)
	rate := [4]int{44100, 48000, 32000}[h[2]>>2&3] >> [4]int{2, 32, 1, 0}[version]
	samples, kilobits := 576, [16]int{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}[h[2]>>4]
	if version == 3 { // MPEG-1
		samples, kilobits = 1152, [16]int{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}[h[2]>>4]
	}
	if h[0] != 0xFF || h[1]&0xE6 != 0xE2 || rate == 0 || kilobits == 0 {
		return 0
	}
	return samples*kilobits*125/rate + padding
}

// xingBytes returns the size that a file's first frame gives for it. Without that, a cut cannot be seen.
func xingBytes(frame []byte) (size int, found bool) {
	const hasFramesAndBytes = 3
	for _, offset := range []int{13, 21, 36} { // by MPEG version and number of channels
		h := frame[min(offset, len(frame)):]
		isXing := len(h) >= 16 && (string(h[:4]) == "Xing" || string(h[:4]) == "Info")
		if isXing && big.Uint32(h[4:])&hasFramesAndBytes == hasFramesAndBytes {
			return int(big.Uint32(h[12:])), true
		}
	}
	return 0, false
}

// amrKinds gives the bytes in each type of frame, of which the first few are speech, and a frame that decodes to silence.
var amrKinds = map[string]struct {
	sizes   [16]int
	speech  byte
	silence []byte
}{
	"#!AMR\n":    {[16]int{13, 14, 16, 18, 20, 21, 27, 32, 6, 7, 6, 6, 15: 1}, 8, []byte{0x04, 12: 0}},
	"#!AMR-WB\n": {[16]int{18, 24, 33, 37, 41, 47, 51, 59, 61, 6, 14: 1, 15: 1}, 9, []byte{0x7C}},
}

// mendAMR puts silence in place of the frames that telephones send in pauses, which ffmpeg cannot decode.
func mendAMR(w io.Writer, r *bufio.Reader, live *damage) error {
	line, _ := r.ReadSlice('\n') // Any error leaves it unknown.
	magic := string(line)
	kind, known := amrKinds[magic]
	if !known {
		return errors.New("it is damaged, or is AMR of several channels (convert it to WAV)")
	}
	for frame := []byte(magic); ; {
		if _, err := w.Write(frame); err != nil {
			return err
		}
		if string(peek(r, len(magic))) == magic { // of a file that was joined on
			_, _ = r.Discard(len(magic))
		}
		header, err := r.Peek(1)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		frameType, intact := header[0]>>3&15, header[0]&4 != 0
		frame = make([]byte, kind.sizes[frameType])
		if len(frame) == 0 && live.excuse(errAMRFrame) == nil {
			_, _ = r.Discard(1) // It has been peeked at.
			continue
		}
		if _, err := io.ReadFull(r, frame); err != nil || len(frame) == 0 {
			return errAMRFrame
		}
		if frameType >= kind.speech || !intact {
			frame = kind.silence
		}
	}
}
