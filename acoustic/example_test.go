package acoustic_test

import (
	"fmt"
	"math"
	"slices"

	"soundbite/acoustic"
)

func Example() {
	tone := make([]float32, acoustic.SampleRate)
	for i := range tone {
		tone[i] = float32(0.5 * math.Sin(2*math.Pi*220*float64(i)/acoustic.SampleRate))
	}
	descriptors := acoustic.Descriptors(tone)
	features := acoustic.Functionals(descriptors)

	fmt.Println(descriptors.Rows, descriptors.Cols, len(features))
	fmt.Printf("median F0: %.0f Hz\n", features[slices.Index(acoustic.FeatureNames(), "f0.p50")])
	// Output:
	// 99 65 6373
	// median F0: 220 Hz
}
