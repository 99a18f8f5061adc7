package acoustic

import (
	"fmt"
	"slices"
)

const (
	bands      = 26
	cepstra    = 14
	rollOffs   = 4
	fixedBands = 2
)

// The descriptors' columns, in the order of DescriptorNames.
const (
	colLoudness = iota
	colRastaLoudness
	colRMS
	colZeroCrossings
	colRasta
)

const (
	colMFCC       = colRasta + bands
	colBandEnergy = colMFCC + cepstra
	colRollOff    = colBandEnergy + fixedBands
)

const (
	colFlux = colRollOff + rollOffs + iota
	colCentroid
	colEntropy
	colSlope
	colSharpness
	colHarmonicity
	colVariance
	colSkewness
	colKurtosis
	colF0
	colVoicing
	colHNR
	colJitter
	colJitterDelta
	colShimmer
	descriptorCount
)

// DescriptorNames names the 65 columns of [Descriptors].
func DescriptorNames() []string {
	return slices.Concat(
		[]string{"loudness", "rasta_loudness", "rms", "zero_crossing_rate"},
		numbered("rasta_band", bands),
		numbered("mfcc", cepstra),
		[]string{
			"energy_250_650", "energy_1000_4000", "rolloff25", "rolloff50", "rolloff75", "rolloff90",
			"spectral_flux", "spectral_centroid", "spectral_entropy", "spectral_slope", "sharpness", "harmonicity",
			"spectral_variance", "spectral_skewness", "spectral_kurtosis",
			"f0", "voicing", "hnr", "jitter", "jitter_delta", "shimmer",
		},
	)
}

// Groups divides the descriptors' columns by kind: energy, low and high RASTA bands, MFCCs, band
// energies with roll-offs, spectral shape, pitch, and voice quality.
func Groups() [][]int {
	starts := []int{colLoudness, colRasta, colRasta + bands/2, colMFCC, colBandEnergy, colFlux, colF0, colHNR, descriptorCount}
	groups := make([][]int, len(starts)-1)
	for g := range groups {
		for column := starts[g]; column < starts[g+1]; column++ {
			groups[g] = append(groups[g], column)
		}
	}
	return groups
}

// needsVoice reports whether a descriptor is undefined, and stored as 0, in unvoiced frames.
func needsVoice(column int) bool {
	return column >= colF0 && column != colVoicing
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i+1)
	}
	return names
}
