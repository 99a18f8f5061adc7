package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"soundbite/acoustic"
	"soundbite/audio"
	"soundbite/internal/format/timeline"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
	"soundbite/matrix"
)

const (
	timelineColumns = 1600
	mostLanes       = 40
)

// DrawTimeline shows stretches above a recording's spectrogram, in a lane for each tier and class.
// Neither its memory nor the chart grows with the recording's length.
func DrawTimeline(ctx context.Context, part audio.Segment, stretches []timeline.Stretch) (figure.Chart, error) {
	seconds, err := audio.Duration(ctx, part.Path)
	if err != nil {
		return nil, err
	}
	part.End = min(cmp.Or(part.End, seconds), seconds)
	if !(part.Start >= 0 && (part.End-part.Start)*acoustic.SampleRate > acoustic.MinSamples) {
		return nil, fmt.Errorf("%s lasts %.3f s, and has nothing to draw from %g s to %g s",
			part.Path, seconds, part.Start, part.End)
	}
	chart := figure.Timeline{Start: part.Start, End: part.End, Top: spectrogramTop, Lanes: lanes(stretches, part)}
	if len(chart.Lanes) > mostLanes {
		return nil, fmt.Errorf("there are %d different labels, and a figure holds %d "+
			"(draw a shorter time, or choose a tier)", len(chart.Lanes), mostLanes)
	}
	decibels, err := pooledSpectrogram(ctx, part)
	if err != nil {
		return nil, err
	}
	chart.PNG = heatImage(decibels, timelineColumns)
	return chart, nil
}

// lanes puts the tiers of a class side by side, in one colour.
func lanes(stretches []timeline.Stretch, part audio.Segment) (all []figure.Lane) {
	byLane := map[[2]string][][2]float64{}
	for _, s := range stretches {
		if lane := [2]string{s.Class, s.Tier}; s.End > part.Start && s.Start < part.End {
			byLane[lane] = append(byLane[lane], [2]float64{s.Start, s.End})
		}
	}
	var classes []string
	byName := func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }
	for _, lane := range slices.SortedFunc(maps.Keys(byLane), byName) {
		classes = lists.AppendNew(classes, lane[0])
		slices.SortFunc(byLane[lane], func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
		name := wording.Remarked(lane[0], lane[1])
		all = append(all, figure.Lane{Name: name, Series: len(classes) - 1, Stretches: byLane[lane]})
	}
	return all
}

// pooledSpectrogram reads a recording in pieces, and keeps the loudest value in each column.
func pooledSpectrogram(ctx context.Context, part audio.Segment) (pooled matrix.Dense, err error) {
	const pieceSeconds = 30
	length := part.End - part.Start
	pieces, columns := int(length/pieceSeconds)+1, min(timelineColumns, acoustic.Frames(int(length*acoustic.SampleRate)))
	for i := range pieces {
		piece := part
		piece.Start, piece.End = part.Start+length*float64(i)/float64(pieces), part.Start+length*float64(i+1)/float64(pieces)
		samples, err := audio.Read(ctx, piece, acoustic.SampleRate)
		if err != nil {
			return pooled, err
		}
		frames := acoustic.Spectrogram(samples)
		if i == 0 {
			lowest := slices.Repeat([]float32{-math.MaxFloat32}, columns*frames.Cols)
			pooled = matrix.Dense{Rows: columns, Cols: frames.Cols, Data: lowest}
		}
		for frame := range frames.Rows {
			column := pooled.Row((i*frames.Rows + frame) * columns / (pieces * frames.Rows))
			for bin, level := range frames.Row(frame) {
				column[bin] = max(column[bin], level)
			}
		}
	}
	return pooled, nil
}
