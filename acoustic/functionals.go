package acoustic

import (
	"slices"

	"soundbite/matrix"
)

// A functional appends a few statistics of a contour to a feature vector, one for each name.
type functional struct {
	names    []string
	appendTo func(features []float64, c *contour) []float64
}

var (
	everywhere = []functional{moments, extremes, percentiles, levels, movement, prediction}

	ofSpectral      = slices.Concat(everywhere, []functional{mean, segments, peaks, trend})
	ofSpectralDelta = slices.Concat(everywhere, []functional{positiveMean, segments, peaks})
	ofVoicing       = slices.Concat(everywhere, []functional{mean, positiveMean, trend})

	voicedRunNames = append([]string{"voiced_share"}, segments.names...)
)

// functionalsOf returns what is applied to a descriptor (54 values, or 39 for voicing) and to its
// delta (46, or 39).
func functionalsOf(column int) (plain, delta []functional) {
	if column >= colF0 {
		return ofVoicing, ofVoicing
	}
	return ofSpectral, ofSpectralDelta
}

// FeatureNames names the 6373 values of [Functionals], as DESCRIPTOR.STATISTIC and
// DESCRIPTOR.delta.STATISTIC.
func FeatureNames() []string {
	var all []string
	add := func(prefix string, names []string) {
		for _, name := range names {
			all = append(all, prefix+name)
		}
	}
	for column, descriptor := range DescriptorNames() {
		plain, delta := functionalsOf(column)
		for _, f := range plain {
			add(descriptor+".", f.names)
		}
		for _, f := range delta {
			add(descriptor+".delta.", f.names)
		}
	}
	add("f0.", voicedRunNames)
	return all
}

const featureCount = 6373

// Functionals summarises the result of [Descriptors], or any range of its rows, in 6373 features.
// F0, HNR, jitter and shimmer are summarised over voiced frames only. A statistic that is undefined,
// such as the skewness of a constant, is 0.
func Functionals(descriptors matrix.Dense) []float32 {
	features := make([]float64, 0, featureCount)
	c := newContour(descriptors.Rows)
	values, deltas := make([]float64, 0, descriptors.Rows), make([]float64, 0, descriptors.Rows)
	gather := func(column, first, end int) {
		for t := first; t < end; t++ {
			values = append(values, float64(descriptors.Data[t*descriptorCount+column]))
		}
		deltas = appendDeltas(deltas, values[len(deltas):])
	}
	for column := range descriptorCount {
		values, deltas = values[:0], deltas[:0]
		if needsVoice(column) {
			for first, end := range voicedRuns(descriptors) {
				gather(column, first, end)
			}
		} else {
			gather(column, 0, descriptors.Rows)
		}
		plain, delta := functionalsOf(column)
		features = c.summarise(features, values, plain)
		features = c.summarise(features, deltas, delta)
	}
	features = appendVoicedRuns(features, descriptors)

	narrowed := make([]float32, len(features))
	for i, feature := range features {
		narrowed[i] = float32(feature)
	}
	return narrowed
}

// appendDeltas appends the slope, per frame, of a line fitted to five frames around each value.
func appendDeltas(deltas, values []float64) []float64 {
	last := len(values) - 1
	for t := range values {
		near := values[min(t+1, last)] - values[max(t-1, 0)]
		far := values[min(t+2, last)] - values[max(t-2, 0)]
		deltas = append(deltas, 0.1*near+0.2*far)
	}
	return deltas
}

func appendVoicedRuns(features []float64, descriptors matrix.Dense) []float64 {
	var lengths tally
	for first, end := range voicedRuns(descriptors) {
		lengths.add(float64(end - first))
	}
	return appendLengths(append(features, ratio(lengths.sum, float64(descriptors.Rows))), lengths)
}
