package model

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"soundbite/classify"
	"soundbite/corpus"
	"soundbite/internal/model/dataset"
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

// ofOneClass returns the clips of the speakers who evidently have one class. Where voices are clustered, it judges
// all clips together, as clustering leaves no group of one class beside others.
func (h *Head) ofOneClass(unadapted []classify.Outcome, clips []corpus.Clip, adapt string) (found []int) {
	bySpeaker := map[string][]int{}
	for i, clip := range clips {
		if adapt == feature.ByCluster {
			clip.Speaker = ""
		}
		bySpeaker[clip.Speaker] = append(bySpeaker[clip.Speaker], i)
	}
	for _, own := range bySpeaker {
		if h.seemOfOneClass(lists.Pick(unadapted, own)) {
			found = append(found, own...)
		}
	}
	return found
}

// trainedSpread returns the scoreSpread of the recorded clips among the rows that a system was trained on.
func trainedSpread(ctx context.Context, t trained, rows []int, setting int) (float64, error) {
	outcomes, err := t.Predict(ctx, lists.Where(rows, func(row int) bool { return t.all.Items[row].Kind == dataset.Recorded }))
	if err != nil {
		return 0, err
	}
	return scoreSpread(outcomes[setting]), nil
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
