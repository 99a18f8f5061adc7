// Package wav writes audio for simulations and tests. Package audio reads it.
package wav

import (
	"encoding/binary"
	"slices"
)

// Encode returns a mono file. It keeps floats, which may pass full scale.
func Encode(samples []float32, rate uint32) []byte {
	const floatFormat, channels, sampleBytes = 3, 1, 4
	format := struct {
		Format, Channels uint16
		Rate, ByteRate   uint32
		FrameBytes, Bits uint16
	}{floatFormat, channels, rate, rate * sampleBytes, sampleBytes, 8 * sampleBytes}
	return chunk("RIFF", slices.Concat([]byte("WAVE"), chunk("fmt ", format), chunk("data", samples)))
}

func chunk(name string, content any) []byte {
	header := binary.LittleEndian.AppendUint32([]byte(name), uint32(binary.Size(content)))
	whole, _ := binary.Append(header, binary.LittleEndian, content) // fails only for content of no fixed size
	return whole
}
