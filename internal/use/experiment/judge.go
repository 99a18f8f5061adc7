package experiment

import (
	"cmp"
	"context"
	"slices"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/part/degrade"
	"soundbite/internal/plumbing/lists"
)

// verdict is an evaluation's scores, and the predictions that they rest on.
type verdict struct {
	run *record.Run
	// headline holds the predictions of the systems that the folds chose, and ofSystem returns one system's.
	headline prediction.Table
	ofSystem func(system int) prediction.Table
	// decisions has a row for each unit, if any were asked for.
	decisions prediction.Table
}

// judge scores a sweep, and asks what else could explain its headline. All but the spread is of the first seed.
func judge(ctx context.Context, d design, s sweep) (verdict, error) {
	best, by := s.best(0), lists.Map(d.plan.By, d.corpus.Key)
	v := verdict{
		run:      &record.Run{Version: record.Version, Adapted: d.plan.Adapt, MappedScale: d.plan.OnMappedScale()},
		headline: best.predictions(dataset.Recorded),
		ofSystem: func(system int) prediction.Table { return s.always(0, system).predictions(dataset.Recorded) },
	}
	run := v.run
	run.Headline, run.Systems, run.Optimistic = scoreSystems(s, by)
	run.AboveChance, run.TestAboveChance = mainAndTest(audit.AboveChance(v.headline))
	run.Shortcuts, run.Covariates = confounds(d, best, run.Headline.Score != nil)
	v.decisions, run.Decisions, run.TestDecisions = decide(best, v.headline)
	run.Stress = scoreKinds(best, lists.Map(degrade.Conditions, func(c degrade.Condition) string { return string(c) }))
	run.Mixtures = scoreKinds(best, dataset.MixtureKinds)

	if err := describeFeatures(ctx, best, run); err != nil {
		d.notes.Add("The report describes no features, as they could not be fitted on all speakers together: %v.", err)
	}
	noteTunings(s)
	run.Notes = d.notes.All
	run.Skipped = lists.Map(s.task.features.Skipped, func(skipped dataset.Skipped) record.Skipped { return record.Skipped(skipped) })
	run.HoldOut(d.heldOut)
	return v, ctx.Err()
}

// scoreSystems scores each member of the sweep, and the folds' choice among them. In a sweep of several, it
// also names the member that does best on the held-out speakers themselves.
func scoreSystems(s sweep, by []string) (headline record.System, members []record.System, optimistic string) {
	several := len(s.systems[0]) > 1
	for i, system := range s.systems[0] {
		bySeed := lists.Map(lists.UpTo(len(s.systems)), func(seed int) selection { return s.always(seed, i) })
		members = append(members, named(system, summarise(bySeed, by, several)))
	}
	if !several {
		return members[0], members, ""
	}
	headline = summarise(lists.Map(lists.UpTo(len(s.systems)), s.best), by, several)
	headline.Name = "selected"
	if headline.Main() != nil {
		optimistic = slices.MaxFunc(members, func(a, b record.System) int { return cmp.Compare(a.Main().Value, b.Main().Value) }).Name
	}
	return headline, members, optimistic
}

func summarise(bySeed []selection, by []string, several bool) (summary record.System) {
	for seed, selected := range bySeed {
		heldOut, test := score.Of(selected.predictions(dataset.Recorded), by)
		if seed == 0 {
			summary.Score, summary.Test = heldOut, test
		}
		if main := cmp.Or(heldOut, test); main != nil && len(bySeed) > 1 {
			summary.Seeds = append(summary.Seeds, main.Value)
		}
	}
	first := bySeed[0]
	for f, fold := range first.task.folds {
		system, result := first.systems[f], first.results[f]
		if setting := system.Classifier.Settings()[result.Setting]; setting != "" || several {
			summary.Choices = append(summary.Choices, record.Choice{Fold: fold.Name, System: system.Name, Setting: setting})
		}
		if result.Losses != nil {
			summary.Losses = append(summary.Losses, result.Losses)
		}
	}
	return summary
}

func named(s model.System, summary record.System) record.System {
	summary.Name, summary.Features, summary.Pool, summary.Classifier = s.Name, s.Set.Name, s.Pool, s.Call.String()
	if leaf := s.Set.Leaf(); leaf != nil && leaf.Fusion == nil {
		summary.Tap = s.Set.Name
	}
	return summary
}

// scoreKinds scores the held-out items of each kind that there is.
func scoreKinds(s selection, kinds []string) (scores []score.Group) {
	for _, kind := range kinds {
		if len(s.task.features.Items.OfKind(kind)) == 0 {
			continue
		}
		heldOut, test := score.Of(s.predictions(kind), nil)
		if main := cmp.Or(heldOut, test); main != nil {
			scores = append(scores, main.Named(kind))
		}
	}
	return scores
}

// noteTunings tells what each fold's fine-tuning kept. That some kept the frozen encoder goes into the results too.
func noteTunings(s sweep) {
	notes := s.task.notes
	for i, result := range s.results[0] {
		frozen := 0
		for f, tuning := range result.Tunings {
			notes.Log.Note("Fold %s keeps %s.", s.task.folds[f].Name, tuning.Summary)
			if tuning.Frozen {
				frozen++
			}
		}
		if frozen > 0 {
			notes.Add("%s did not help in %d of %d folds, which keep the frozen encoder, and so give the predictions of ridge.",
				s.systems[0][i].Call, frozen, len(result.Tunings))
		}
	}
}

// mainAndTest makes the test partition's the main one, if the held-out speakers have none.
func mainAndTest[T any](heldOut, test *T) (main, other *T) {
	if heldOut == nil {
		return test, nil
	}
	return heldOut, test
}
