package acoustic

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"soundbite/matrix"
)

// synthesise samples a function of time in seconds.
func synthesise(seconds float64, at func(time float64) float64) []float32 {
	samples := make([]float32, int(seconds*SampleRate))
	for i := range samples {
		samples[i] = float32(at(float64(i) / SampleRate))
	}
	return samples
}

func sine(hz, amplitude float64) func(float64) float64 {
	return func(time float64) float64 { return amplitude * math.Sin(2*math.Pi*hz*time) }
}

func noise(deviation float64) func(float64) float64 {
	random := rand.New(rand.NewPCG(1, 2))
	return func(float64) float64 { return deviation * random.NormFloat64() }
}

// buzz sums the harmonics from the first given to the sixth, each of amplitude 0.1.
func buzz(hz float64, first int) func(float64) float64 {
	return func(time float64) (sum float64) {
		for n := first; n <= 6; n++ {
			sum += 0.1 * math.Cos(2*math.Pi*hz*float64(n)*time)
		}
		return sum
	}
}

// pulses is one second of damped 600 Hz rings that cycle through periods, in samples, and amplitudes.
func pulses(periods []int, amplitudes []float64) []float32 {
	var samples []float32
	for i := 0; len(samples) < SampleRate; i++ {
		ring := sine(600, amplitudes[i%len(amplitudes)])
		pulse := synthesise(0.02, func(time float64) float64 { return ring(time) * math.Exp(-1000*time) })
		samples = append(samples, pulse[:periods[i%len(periods)]]...)
	}
	return samples
}

// babble is a second of voice with a gliding pitch, a pause and a hiss.
func babble() []float32 {
	voice, hiss := buzz(1, 1), noise(0.01)
	return slices.Concat(
		synthesise(0.7, func(time float64) float64 { return voice(120*time+40*time*time)*math.Sin(4*time) + hiss(time) }),
		synthesise(0.1, noise(0.001)),
		synthesise(0.2, noise(0.1)),
	)
}

func track(descriptors matrix.Dense, name string) []float64 {
	column := slices.Index(DescriptorNames(), name)
	return tabulate(descriptors.Rows, func(t float64) float64 { return float64(descriptors.Row(int(t))[column]) })
}

// steady is a descriptor's mean away from the ends of the clip.
func steady(descriptors matrix.Dense, name string) float64 {
	return stat.Mean(track(descriptors.Slice(5, descriptors.Rows-5), name), nil)
}
