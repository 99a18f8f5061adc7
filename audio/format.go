package audio

import (
	"bytes"
	"cmp"
	"fmt"
)

// The tags by which a WAV file names its encoding.
const wavPCM, wavFloat, wavALaw, wavMuLaw, wavMP3, wavExtensible = 1, 3, 6, 7, 0x55, 0xFFFE

// codec names the encoding of a file that libsndfile decodes or, of the rarer formats, the container.
func (c container) codec() string {
	switch magic := string(c.at(0, 4)); magic {
	case "RIFF", "RF64":
		_, tag := c.wavFormat()
		names := map[int]string{wavPCM: "pcm", wavFloat: "pcm", wavALaw: "alaw", wavMuLaw: "mulaw"}
		return cmp.Or(names[tag], fmt.Sprintf("wav %#x", tag))
	case "OggS":
		if bytes.Contains(c.oggPage(0), []byte("OpusHead")) {
			return "opus"
		}
		return "vorbis"
	default:
		names := map[string]string{"fLaC": "flac", "FORM": "aiff", "caff": "caf", ".snd": "au", "NIST": "sphere"}
		return cmp.Or(names[magic], "pcm")
	}
}

func (c container) wavFormat() (chunk []byte, tag int) {
	start, _, _ := c.wavChunk("fmt ")
	chunk = c.at(start, 26)
	tag = int(little.Uint16(chunk))
	if tag == wavExtensible {
		tag = int(little.Uint16(chunk[24:]))
	}
	return chunk, tag
}

// rawWAV describes the samples of a WAV file and says where they lie. Their encoding is empty if [Raw] has no name for it.
func (c container) rawWAV() (raw Raw, start, size int64) {
	chunk, tag := c.wavFormat()
	start, size, found := c.audioChunk()
	if !found || c.wavOrder() != little || checkWAVFormat(chunk, nil, little) != nil {
		return Raw{}, 0, 0
	}
	encodings := map[[2]int]string{
		{wavPCM, 16}: "s16le", {wavPCM, 24}: "s24le", {wavPCM, 32}: "s32le", {wavFloat, 32}: "f32le", {wavFloat, 64}: "f64le",
		{wavALaw, 8}: "alaw", {wavMuLaw, 8}: "mulaw",
	}
	bits := int(little.Uint16(chunk[14:]))
	return Raw{encodings[[2]int{tag, bits}], int(little.Uint32(chunk[4:])), int(little.Uint16(chunk[2:]))}, start, size
}

// fragmented reports whether an MP4 file is of the kind that is made to be streamed. Any other may
// keep its index at the end.
func (c container) fragmented() bool {
	for offset := int64(0); ; {
		box := c.at(offset, 8)
		size := int64(big.Uint32(box))
		if name := string(box[4:]); name == "moov" || name == "mdat" || size < 8 {
			return name == "moov" && bytes.Contains(c.at(offset, int(min(size, headerBytes/2))), []byte("mvex"))
		}
		offset += size
	}
}
