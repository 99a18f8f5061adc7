package audio_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/internal/ground/native"
)

const rate = 16000

// sweep rises from a frequency by 300 Hz a second, so that no two stretches are alike.
func sweep(frequency, seconds float64, rate int) []float32 {
	samples := make([]float32, int(seconds*float64(rate)))
	for i := range samples {
		t := float64(i) / float64(rate)
		samples[i] = float32(0.5 * math.Sin(2*math.Pi*(frequency+150*t)*t))
	}
	return samples
}

func scaled(samples []float32, gain float32) []float32 {
	result := make([]float32, len(samples))
	for i, sample := range samples {
		result[i] = gain * sample
	}
	return result
}

// floatWAV returns a file whose 44-byte header ends with the size of its data.
func floatWAV(rate int, channels ...[]float32) []byte {
	var frames []float32
	for i := range channels[0] {
		for _, channel := range channels {
			frames = append(frames, channel[i])
		}
	}
	size, frameSize := uint32(4*len(frames)), 4*len(channels)
	var data []byte
	for _, field := range []any{
		[]byte("RIFF"), 36 + size, []byte("WAVEfmt "), uint32(16), uint16(3), uint16(len(channels)),
		uint32(rate), uint32(rate * frameSize), uint16(frameSize), uint16(32), []byte("data"), size, frames,
	} {
		data, _ = binary.Append(data, binary.LittleEndian, field)
	}
	return data
}

func save(t testing.TB, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func load(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func ffmpeg(t testing.TB, input, options, output string) []byte {
	program, err := native.Find("ffmpeg")
	require.NoError(t, err)
	arguments := append([]string{"-v", "error", "-i", input}, strings.Fields(options)...)
	command := exec.CommandContext(t.Context(), program, append(arguments, output)...)
	var log bytes.Buffer
	command.Stderr = &log
	data, err := command.Output()
	require.NoError(t, err, log.String())
	return data
}

// encode has ffmpeg write a file. It does so through a pipe, and so without lengths, if the options name the format.
func encode(t testing.TB, input, name, options string) string {
	if strings.Contains(options, "-f ") {
		return save(t, name, ffmpeg(t, input, options, "pipe:1"))
	}
	path := filepath.Join(t.TempDir(), name)
	ffmpeg(t, input, options, path)
	return path
}

func read(t testing.TB, path string, start, end float64) []float32 {
	samples, err := audio.Read(t.Context(), audio.Segment{Path: path, Start: start, End: end}, rate)
	require.NoError(t, err)
	return samples
}

func refusal(t testing.TB, path string) string {
	_, err := audio.Read(t.Context(), audio.Segment{Path: path}, rate)
	require.ErrorContains(t, err, path+": ")
	return err.Error()
}
