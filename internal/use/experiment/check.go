package experiment

import (
	"errors"
	"fmt"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/judge/score"
	"soundbite/internal/judge/split"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
)

// The checks here need no audio, so they come before any is read.

// checkClips refuses labels and clips that the plan cannot use.
func checkClips(plan recipe.Plan, c *corpus.Corpus) error {
	if err := score.CheckLabels(lists.Map(c.Clips, func(clip corpus.Clip) string { return clip.Label })); err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	if plan.Submission == "" {
		return nil
	}
	test := lists.Where(c.Clips, dataset.IsTest)
	if len(test) == 0 {
		return errors.New("--submission holds the test partition, and this run predicts none (pass --split partition, or --test CORPUS)")
	}
	return prediction.CheckSubmittable(lists.Map(test, model.Unpredicted))
}

// checkSystems compiles the plan's systems, and refuses those that the corpus cannot feed.
func checkSystems(plan recipe.Plan, planner *feature.Planner, c *corpus.Corpus, notes *progress.Notes) error {
	systems, err := model.Systems(planner, plan.AllGrids(), plan.Regress)
	if err != nil {
		return err
	}
	for _, note := range planner.Notes {
		notes.Add("%s", note)
	}
	for _, system := range systems {
		if err := system.Set.Require(c); err != nil {
			return err
		}
		if !system.Set.OfAudioAlone() && (plan.Stress || plan.Overlay != "") {
			return recipe.Usage(fmt.Errorf(
				"--features %s reads a table or a manifest's text, which altered clips lack (leave out --stress and --overlay)", system.Set.Name))
		}
		if !system.Set.OfAudioAlone() && *plan.Augment > 0 {
			notes.Add("Systems that read a table or a manifest's text are trained without degraded copies, which have neither.")
		}
	}
	// The folds would show this too, but only once all audio has been surveyed.
	if len(systems) > 1 && split.CountSpeakers(c.Clips) < 2 && plan.Overlay == "" && !strings.HasPrefix(plan.Split, split.Time) {
		return errors.New("choosing among systems needs two training speakers or more (run each system by itself)")
	}
	if plan.Adapt == feature.BySpeaker {
		return feature.CheckSpeakers(c.Clips)
	}
	if plan.Adapt == feature.ByCluster { // which reads the speakers of the training clips alone
		return feature.CheckSpeakers(lists.Where(c.Clips, dataset.IsTrainedOn))
	}
	return nil
}
