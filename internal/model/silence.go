package model

import (
	"soundbite/encoder"
	"soundbite/encoder/signal"
	"soundbite/extract"
	"soundbite/internal/ground/activity"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/plumbing/checksum"
	"soundbite/matrix"
	"soundbite/torch"
)

// silenceLeaf is 1 for a clip without signal, and otherwise 0. As a leaf it is cached, and is the same for
// files and for samples in memory.
func silenceLeaf(rule activity.Rule) *extract.Leaf {
	return &extract.Leaf{
		Name: "silence", Key: checksum.Of("silence", rule.Version()), Width: 1,
		Taps: []encoder.Tap{{Name: "silence", Width: 1}}, Pool: extract.Pool{Kind: extract.Frames},
		Source: &extract.Source{
			Location: "the test for silence", Encoder: silenceTest{rule: rule},
			Info: encoder.Info{Family: signal.Family, MinSamples: 1, BatchSamples: 10 * encoder.SampleRate},
		},
	}
}

type silenceTest struct {
	signal.Source
	rule activity.Rule
}

func (t silenceTest) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	for clip, samples := range batch.Clips {
		silent := matrix.New(1, 1)
		if !t.rule.HasSignal(samples) {
			silent.Data[0] = 1
		}
		emit(encoder.Piece{Clip: clip, Tap: batch.Taps[0], Frames: torch.FromMatrix(silent)})
	}
}

// Silent reads each clip's leaf of Encoders.Silence.
func Silent(leaf *extract.Leaf, in feature.Inputs) ([]bool, error) {
	silent := make([]bool, len(in.Clips))
	for row := range silent {
		value, err := in.Load(leaf, row)
		if err != nil {
			return nil, err
		}
		silent[row] = value.Data[0] > 0
	}
	return silent, nil
}

// TeachSilence reports whether a fifth or more of some class's rows have no signal, as may be so of rain. A
// model that is trained on them must answer such clips.
func TeachSilence(silent []bool, labels dataset.Labels, rows []int) bool {
	all, without := map[float64]int{}, map[float64]int{}
	for _, row := range rows {
		class := 0.0 // for all rows of a regression
		if labels.Classes != nil {
			class = labels.Targets[row]
		}
		all[class]++
		if silent[row] {
			without[class]++
		}
	}
	for class, count := range without {
		if 5*count >= all[class] {
			return true
		}
	}
	return false
}
