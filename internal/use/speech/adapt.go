package speech

import (
	"context"
	"slices"

	"soundbite/asr"
	"soundbite/corpus"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/finetune"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
	"soundbite/matrix"
	"soundbite/torch"
)

// adaptation fine-tunes a recogniser's top on parts of a study.
type adaptation struct {
	study
	recogniser *recogniser
	inputs     feature.Inputs
	top        *finetune.Top
}

// byCondition adapts to each condition and to all, and scores each result and the recogniser as it came.
func (a adaptation) byCondition(ctx context.Context) (*ConditionMatrix, error) {
	m := &ConditionMatrix{Conditions: a.conditions(a.test), TestSpeakers: a.speakers(a.test), Rows: []ConditionRow{{Training: Unadapted}}}
	sets := [][]int{nil}
	for _, condition := range a.conditions(a.training) {
		set := a.where(a.training, func(clip corpus.Clip) bool { return clip.Label == condition })
		m.Rows, sets = append(m.Rows, ConditionRow{Training: condition, Clips: len(set)}), append(sets, set)
	}
	m.Rows, sets = append(m.Rows, ConditionRow{Training: AllConditions, Clips: len(a.training)}), append(sets, a.training)

	bar := a.recogniser.store.Log.Start("Adapting", len(sets)-1)
	defer bar.Close()
	return m, a.inputs.Runtime.Each(ctx, len(sets), func(job int) (err error) {
		i := len(sets) - 1 - job // the longest job first
		var result finetune.Result
		if i > 0 {
			if result, err = a.tune(ctx, sets[i], bar); err != nil {
				return err
			}
			a.recogniser.store.Log.Note("Training on %s keeps %s.", m.Rows[i].Training, result)
		}
		m.Rows[i].Errors = make([]asr.Errors, len(m.Conditions))
		return a.hear(ctx, result.Weights, a.test, func(row int, text string, scores matrix.Dense) {
			counts := &m.Rows[i].Errors[slices.Index(m.Conditions, a.clips[row].Label)]
			*counts = counts.Add(asr.WordErrors(text, a.recogniser.decoder.Decode(scores).Text))
		})
	})
}

// hear passes on each row's normalised text, and its scores under some weights.
func (a adaptation) hear(ctx context.Context, weights finetune.Weights, rows []int, visit func(row int, text string, scores matrix.Dense)) error {
	tuned, err := weights.In(a.recogniser.network.Encoder)
	if err != nil {
		return err
	}
	defer tuned.Close()
	for i := 0; i < len(rows) && ctx.Err() == nil; i++ {
		input, err := a.load(rows[i])
		if err != nil {
			return err
		}
		visit(rows[i], a.recogniser.decoder.Normalise(a.clips[rows[i]].Text), a.top.Apply(tuned, input)[a.top.Leaves[0]])
	}
	return ctx.Err()
}

func (a adaptation) load(row int) (matrix.Dense, error) { return a.inputs.Load(a.top.Input, row) }

func (a adaptation) tune(ctx context.Context, rows []int, bar *progress.Bar) (finetune.Result, error) {
	targets := map[int][]int{}
	err := a.hear(ctx, nil, rows, func(row int, text string, scores matrix.Dense) {
		targets[row] = a.recogniser.decoder.Target(text, scores)
	})
	if err != nil {
		return finetune.Result{}, err
	}
	job := finetune.Job{Load: a.load, Seed: a.seed, Report: progress.InParts(bar.AddParts)}
	job.Train, job.Stop = a.holdOut(rows, a.draw(a.speakers(rows), stopShare))
	job.Loss = func(batch finetune.Batch) torch.Tensor {
		return ctcLoss(batch.Outputs[a.top.Leaves[0]], lists.Map(batch.Rows, func(row int) []int { return targets[row] }), a.recogniser.alphabet.Blank)
	}
	texts := lists.Map(rows, func(row int) string { return a.clips[row].Text })
	job.Checkpoint = a.top.Checkpoint(a.recogniser.store.Dir, a.seed, lists.Pick(a.inputs.Keys, rows), texts, lists.Pick(a.inputs.Keys, job.Stop))
	return a.top.Train(ctx, job)
}

// ctcLoss adds up each clip's loss per token. A text too long for its frames adds nothing.
func ctcLoss(scores finetune.Output, targets [][]int, blank int) torch.Tensor {
	const meanReduction, zeroInfinity = 1, true
	total := torch.Zeros(1)
	for i, clip := range torch.CallAll("aten::split_with_sizes", scores.Rows.LogSoftmax(-1), scores.Frames) {
		total = total.Add(torch.Call("aten::ctc_loss.IntList", clip.Unsqueeze(1), torch.From(targets[i]),
			scores.Frames[i:i+1], []int{len(targets[i])}, blank, meanReduction, zeroInfinity))
	}
	return total
}
