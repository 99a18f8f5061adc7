package run

import (
	"context"
	"fmt"
	"slices"

	"soundbite/extract"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
	"soundbite/internal/part/degrade"
	"soundbite/internal/plumbing/lists"
)

// trainingClips lists the job's clips that any fold may train on.
func (e *experiment) trainingClips() []int {
	return slices.DeleteFunc(slices.Clone(e.Job.Order), func(clip int) bool { return !isTrainedOn(e.Job.Clips[clip]) })
}

// measureClips completes the plan with the length of the training clips, unless it needs none.
func (e *experiment) measureClips(ctx context.Context) error {
	if e.Plan.WholeClips || e.Plan.ClipLength != "" || e.Plan.DryRun {
		return nil
	}
	length, err := e.TypicalLength(ctx, e.trainingClips())
	e.Plan.ClipLength = length.String()
	return err
}

// planDegraded plans the copies to train on, and the conditions of a stress test.
func (e *experiment) planDegraded(noise dataset.Noise) error {
	var leaves []*extract.Leaf
	for _, system := range slices.Concat(e.systems...) {
		if system.Set.OfAudioAlone() {
			leaves = lists.AppendNew(leaves, system.Leaves()...)
		} else if e.Plan.Stress {
			return recipe.Usage(fmt.Errorf("%s reads a table or a manifest's text, which cannot be degraded (leave out --stress)", system.Set.Name))
		}
	}
	e.augmented = e.Copies(e.trainingClips(), *e.Plan.Augment*min(len(leaves), 1), noise, leaves)
	if e.Plan.Stress {
		for _, condition := range degrade.Conditions {
			e.stressed = append(e.stressed, e.Under(condition, noise, leaves))
		}
	}
	return nil
}
