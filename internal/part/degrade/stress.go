package degrade

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"

	"soundbite/internal/format/wav"
	"soundbite/internal/ground/native"
)

// Condition is a kind of recording that a model should survive.
type Condition string

// The conditions, named as users see them.
const (
	Pauses    Condition = "pauses"
	Telephone Condition = "telephone"
	Noisy     Condition = "noise"
	Echoing   Condition = "room"
	Long      Condition = "long"
)

// Conditions lists them all.
var Conditions = []Condition{Pauses, Telephone, Noisy, Echoing, Long}

// Apply returns a clip as recorded under the condition.
func (c Condition) Apply(ctx context.Context, random *rand.Rand, samples []float32, noise Backgrounds) ([]float32, error) {
	switch {
	case c == Pauses:
		return withPauses(random, samples), nil
	case c == Telephone:
		return telephone(ctx, samples)
	case c == Noisy && len(noise) > 0:
		return Mix(samples, noise.excerpt(random, len(samples)), 15), nil
	case c == Noisy:
		return Mix(samples, machinery(random, len(samples)), 15), nil
	case c == Echoing:
		return reverberate(slices.Concat(samples, make([]float32, count(0.3))), shoeboxResponse(random, 0.6)), nil
	case c == Long:
		return slices.Repeat(samples, 5), nil
	}
	return nil, fmt.Errorf("unknown condition %q", c)
}

// withPauses puts 3 s before and after a clip and 2 s in its middle, with faint noise throughout.
func withPauses(random *rand.Rand, samples []float32) []float32 {
	edge, middle := make([]float32, count(3)), len(samples)/2
	paused := slices.Concat(edge, samples[:middle], make([]float32, count(2)), samples[middle:], edge)
	add(paused, AtLevel(pink(random, len(paused)), Level(samples)), -uniform(random, 30, 45))
	return paused
}

// pink is noise of equal power in every octave, by Voss's method.
func pink(random *rand.Rand, length int) []float32 {
	noise := make([]float32, length)
	for hold := 1; hold <= 256; hold *= 2 {
		for held := range slices.Chunk(noise, hold) {
			value := random.Float32() - 0.5
			for i := range held {
				held[i] += value
			}
		}
	}
	return noise
}

// machinery is pink noise that throbs, under the whine of a motor.
func machinery(random *rand.Rand, length int) []float32 {
	noise, whine := pink(random, length), make([]float32, length)
	throb, pitch := 2*math.Pi*logUniform(random, 0.5, 12)/rate, 2*math.Pi*logUniform(random, 90, 900)/rate
	for i := range noise {
		noise[i] *= float32(1 + 0.6*math.Sin(throb*float64(i)))
		whine[i] = float32(math.Sin(pitch*float64(i) + 2*math.Sin(pitch*float64(i))))
	}
	return Mix(noise, whine, uniform(random, 0, 10))
}

// telephone passes a clip through the band of 300 to 3400 Hz and G.723.1 at 6.3 kbit/s. One run of ffmpeg
// both encodes and decodes, as starting it costs more than either.
func telephone(ctx context.Context, samples []float32) ([]float32, error) {
	const lineLevel = -26 // the codec takes 16-bit samples, which a quiet clip would not fill
	program, err := native.Find("ffmpeg")
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, program, "-nostdin", "-loglevel", "error", "-f", "wav", "-i", "pipe:0",
		"-map", "0:a", "-filter:a", "highpass=300,lowpass=3400", "-ar", "8000", "-codec:a", "g723_1", "-f", "null", "-",
		"-dec", "0:0", "-filter_complex", fmt.Sprintf("[dec:0]aresample=%d[heard]", rate), "-map", "[heard]", "-f", "f32le", "pipe:1")
	var log bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(wav.Encode(AtLevel(samples, lineLevel), rate)), &log
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("ffmpeg cannot imitate a telephone, for which it must be version 7 or later: %w: %s", err, bytes.TrimSpace(log.Bytes()))
	}
	heard := make([]float32, len(samples))
	_, err = binary.Decode(output, binary.LittleEndian, heard[:min(len(heard), len(output)/4)])
	return AtLevel(heard, Level(samples)), err
}
