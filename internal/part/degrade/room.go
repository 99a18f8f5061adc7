package degrade

import (
	"math"
	"math/rand/v2"
)

// Room returns the samples as a microphone hears them in a random room, at their own level and length.
func Room(random *rand.Rand, samples []float32) []float32 {
	return reverberate(samples, randomResponse(random))
}

func reverberate(samples, response []float32) []float32 {
	return AtLevel(convolve(samples, response), Level(samples))
}

// randomResponse is a statistical model of a room: the direct sound, a few early reflections, and a tail
// of noise whose high frequencies die sooner. The tail's strength stands for the distance.
func randomResponse(random *rand.Rand) []float32 {
	decay := uniform(random, 0.25, 1)
	length := min(count(decay), maxResponse)
	crossover := logUniform(random, 1000, 5000)
	tail := fade(filter(white(random, length), lowPass(crossover, butterworth)), decay)
	add(tail, fade(filter(white(random, length), highPass(crossover)), decay*uniform(random, 0.5, 1)), 0)

	gap := count(uniform(random, 0.002, 0.02))
	clear(tail[:gap])
	response := AtLevel(tail, uniform(random, -3, 14)-10*math.Log10(float64(length)))
	for range 4 + random.IntN(12) {
		delay := logUniform(random, 0.001, 0.06)
		response[count(delay)] += float32(uniform(random, -0.3, 0.8) * amplitude(-60*delay/decay))
	}
	response[0] = 1
	return colour(random, response, 4)
}

// fade lowers the samples in place by 60 dB in every so many seconds.
func fade(samples []float32, seconds float64) []float32 {
	gain, step := 1.0, amplitude(-60/(seconds*rate))
	for i := range samples {
		samples[i] *= float32(gain)
		gain *= step
	}
	return samples
}

// shoeboxResponse is Allen and Berkley's image method, in an office of random size with a reverberation
// time of so many seconds by Sabine's formula. The speaker and the microphone are in opposite halves.
func shoeboxResponse(random *rand.Rand, seconds float64) []float32 {
	const speedOfSound = 343
	size := [3]float64{uniform(random, 5, 8), uniform(random, 4, 6), uniform(random, 2.6, 3.4)}
	absorption := 0.161 / (2 * (1/size[0] + 1/size[1] + 1/size[2]) * seconds)
	reflection, reach := math.Sqrt(1-absorption), seconds*speedOfSound

	type image struct{ offset, gain float64 }
	var images [3][]image
	for axis, side := range size {
		speaker, microphone := side*uniform(random, 0.25, 0.45), side*uniform(random, 0.55, 0.75)
		for n := -math.Ceil(reach / side / 2); n <= reach/side/2+1; n++ {
			images[axis] = append(images[axis],
				image{2*n*side + speaker - microphone, math.Pow(reflection, math.Abs(2*n))},
				image{2*n*side - speaker - microphone, math.Pow(reflection, math.Abs(2*n-1))})
		}
	}
	response := make([]float32, count(seconds))
	for _, x := range images[0] {
		for _, y := range images[1] {
			for _, z := range images[2] {
				distance := math.Sqrt(x.offset*x.offset + y.offset*y.offset + z.offset*z.offset)
				if at := count(distance / speedOfSound); at < len(response) {
					response[at] += float32(x.gain * y.gain * z.gain / distance)
				}
			}
		}
	}
	return filter(response, highPass(100)) // images are all positive, and pile up at 0 Hz
}
