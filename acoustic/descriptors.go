package acoustic

import (
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"

	"soundbite/matrix"
)

// Descriptors returns a clip's [frames, 65] descriptors, each averaged over three frames.
// F0, HNR, jitter and shimmer are 0 in unvoiced frames.
func Descriptors(samples []float32) matrix.Dense {
	return DescriptorsInto(make([]float32, Frames(len(samples))*descriptorCount), samples)
}

// DescriptorsInto is [Descriptors] in memory of the caller's, which must hold 65 zeros for each frame.
func DescriptorsInto(zeros, samples []float32) matrix.Dense {
	descriptors := matrix.Dense{Rows: Frames(len(samples)), Cols: descriptorCount, Data: zeros}
	describeSpectra(samples, descriptors)
	describePitch(samples, descriptors)
	matcher := &cycleMatcher{samples: samples}
	for first, end := range voicedRuns(descriptors) {
		describeVoiceQuality(matcher, descriptors, first, end)
	}
	smooth(descriptors)
	return descriptors
}

// describeSpectra fills the columns that are measured on 20 ms frames.
func describeSpectra(samples []float32, descriptors matrix.Dense) {
	var (
		ear   auditoryModel
		shape spectralShape
	)
	spectrum := newAnalyser(frameWindow)
	frame := make([]float64, frameLength)
	for t := range descriptors.Rows {
		row := descriptors.Row(t)
		centre(excerpt(frame, samples, t*frameStep))
		row[colRMS] = float32(math.Sqrt(floats.Dot(frame, frame) / frameLength))
		row[colZeroCrossings] = float32(zeroCrossingRate(frame))
		power := spectrum.power(frame)
		ear.describe(power, row)
		shape.describe(power, row)
	}
}

// zeroCrossingRate returns the share of neighbouring samples that differ in sign.
func zeroCrossingRate(frame []float64) float64 {
	crossings := 0
	for i := 1; i < len(frame); i++ {
		crossings += count(frame[i-1] < 0) ^ count(frame[i] < 0)
	}
	return float64(crossings) / float64(len(frame)-1)
}

// voicedRuns yields the first frame and the end of each run of voiced frames.
func voicedRuns(descriptors matrix.Dense) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for t := 0; t < descriptors.Rows; t++ {
			first := t
			for t < descriptors.Rows && voiced(descriptors.Row(t)) {
				t++
			}
			if t > first && !yield(first, t) {
				return
			}
		}
	}
}

func voiced(row []float32) bool {
	return row[colF0] > 0
}

// smooth averages each frame with its neighbours, in place. A frame stands in for a neighbour that
// lies outside the clip or, for descriptors that need a voice, across a change of voicing.
func smooth(descriptors matrix.Dense) {
	var before, now [descriptorCount]float32
	for t := range descriptors.Rows {
		row, after := descriptors.Row(t), descriptors.Row(min(t+1, descriptors.Rows-1))
		copy(now[:], row)
		if t == 0 {
			before = now
		}
		changeBefore, changeAfter := voiced(before[:]) != voiced(row), voiced(after) != voiced(row)
		for column, value := range now {
			left, right := before[column], after[column]
			if changeBefore && needsVoice(column) {
				left = value
			}
			if changeAfter && needsVoice(column) {
				right = value
			}
			row[column] = (left + value + right) / 3
		}
		before = now
	}
}
