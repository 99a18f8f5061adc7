package model

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"soundbite/classify"
	"soundbite/internal/model/feature"
	"soundbite/internal/plumbing/lists"
)

// Adapting takes away a speaker's mean. If all the speaker's clips are of one class, that is the class itself,
// and the answers are spread over all classes at random. Such clips are answered unadapted.

// NoteUnadapted marks those answers.
const NoteUnadapted = "not adapted: the speaker's clips seem to be of one class"

// closeTogether is a share of the training clips' spread of scores.
const closeTogether = 0.35

// seemOfOneClass asks that one class has taken half the way from an equal share to all, and that the scores lie close together.
// The second tells such clips from a speaker whom only adaptation can help, whose scores are shifted but spread as usual.
func (h *Head) seemOfOneClass(unadapted []classify.Outcome) bool {
	equalShare := 1 / float64(len(h.Classes))
	return commonestShare(unadapted) >= (equalShare+1)/2 && scoreSpread(unadapted) < closeTogether*h.ScoreSpread
}

// ofOneClass returns, by clip, the unadapted outcomes of the speakers whose clips are evidently of one class.
// Where voices are clustered, it judges all clips together.
func (h *Head) ofOneClass(ctx context.Context, f fitted, in feature.Inputs) (map[int]classify.Outcome, error) {
	if h.ScoreSpread == 0 {
		return nil, nil
	}
	f.unadapted = true
	features, err := f.features(ctx, in)
	if err != nil {
		return nil, err
	}
	outcomes, err := f.classify(ctx, in.Runtime, features)
	if err != nil {
		return nil, err
	}
	bySpeaker := map[string][]int{}
	for i, clip := range in.Clips {
		if f.set.Adapt() == feature.ByCluster {
			clip.Speaker = ""
		}
		bySpeaker[clip.Speaker] = append(bySpeaker[clip.Speaker], i)
	}
	unadapted := map[int]classify.Outcome{}
	for _, clips := range bySpeaker {
		if h.seemOfOneClass(lists.Pick(outcomes[0], clips)) {
			for _, i := range clips {
				unadapted[i] = outcomes[0][i]
			}
		}
	}
	return unadapted, nil
}

func commonestShare(outcomes []classify.Outcome) float64 {
	counts, most := map[float64]int{}, 0
	for _, outcome := range outcomes {
		counts[outcome.Target]++
		most = max(most, counts[outcome.Target])
	}
	return float64(most) / float64(len(outcomes))
}

// scoreSpread adds up the variance of each class's score.
func scoreSpread(outcomes []classify.Outcome) (spread float64) {
	for class := range outcomes[0].Scores {
		spread += stat.Variance(lists.Map(outcomes, func(o classify.Outcome) float64 { return o.Scores[class] }), nil)
	}
	return spread
}
