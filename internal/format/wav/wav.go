// Package wav writes audio for reports, simulations and tests. Package audio reads it.
package wav

import (
	"encoding/binary"
	"slices"
)

// Encode returns a mono file. It keeps floats, which may pass full scale.
func Encode(samples []float32, rate uint32) []byte {
	const floatFormat = 3
	return encode(floatFormat, samples, rate)
}

// Encode16 returns a mono file of 16-bit samples, which every browser plays.
func Encode16(samples []int16, rate uint32) []byte {
	const integerFormat = 1
	return encode(integerFormat, samples, rate)
}

func encode[T float32 | int16](kind uint16, samples []T, rate uint32) []byte {
	const channels = 1
	sampleBytes := uint16(binary.Size(T(0)))
	format := struct {
		Format, Channels uint16
		Rate, ByteRate   uint32
		FrameBytes, Bits uint16
	}{kind, channels, rate, rate * uint32(sampleBytes), sampleBytes, 8 * sampleBytes}
	return chunk("RIFF", slices.Concat([]byte("WAVE"), chunk("fmt ", format), chunk("data", samples)))
}

func chunk(name string, content any) []byte {
	header := binary.LittleEndian.AppendUint32([]byte(name), uint32(binary.Size(content)))
	whole, _ := binary.Append(header, binary.LittleEndian, content) // fails only for content of no fixed size
	return whole
}
