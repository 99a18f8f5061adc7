package experiment

import (
	"context"
	"slices"

	"soundbite/acoustic"
	"soundbite/audio"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/use/report"
)

const (
	maxSpectrograms    = 12
	spectrogramSeconds = 8
	listeningSeconds   = 60
)

// spectrograms shows the start of each class's first clip. With imported features there may be no audio to show.
func spectrograms(ctx context.Context, recorded dataset.Items, classes []string) (all []report.Spectrogram) {
	listed := recorded.OfKind(dataset.Recorded)
	for _, class := range classes[:min(len(classes), maxSpectrograms)] {
		first := slices.IndexFunc(listed, func(row int) bool { return recorded[row].Label == class })
		if first < 0 { // a class of altered items alone
			continue
		}
		if samples := beginning(ctx, recorded[listed[first]].Segment, spectrogramSeconds); len(samples) >= acoustic.MinSamples {
			all = append(all, report.Spectrogram{Class: class, Decibels: acoustic.Spectrogram(samples)})
		}
	}
	return all
}

// listener reads the clips that the report plays.
func listener(ctx context.Context, recorded dataset.Items) report.Listener {
	return func(row prediction.Row) []float32 {
		i := slices.IndexFunc(recorded, func(item dataset.Item) bool {
			return item.Speaker == row.Speaker && model.Unpredicted(item.Clip).Clip() == row.Clip()
		})
		if i < 0 {
			return nil
		}
		return beginning(ctx, recorded[i].Segment, listeningSeconds)
	}
}

// beginning returns nil if the segment cannot be read, as imported features need no audio.
func beginning(ctx context.Context, segment audio.Segment, seconds float64) []float32 {
	if segment.End == 0 {
		segment.End, _ = audio.Duration(ctx, segment.Path)
	}
	segment.End = min(segment.End, segment.Start+seconds)
	samples, _ := audio.Read(ctx, segment, acoustic.SampleRate)
	return samples
}
