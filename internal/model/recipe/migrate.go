package recipe

import (
	"cmp"
	"slices"

	"soundbite/encoder/whisper"
	"soundbite/expr"
	"soundbite/internal/ground/activity"
	"soundbite/internal/model/models"
	"soundbite/internal/plumbing/lists"
)

// version1Settings holds, by classifier, the defaults of version 1 that are not today's.
var version1Settings = map[string]string{
	"svm": "balanced=false," + version1Grids["svm"], "smo": "balanced=false,c=0.1", "pls": "balanced=false", "svr": "c=0.1,epsilon=0.1",
	"rnn1": "balanced=false", "rnn2": "balanced=false", "cnnrnn": "balanced=false",
}

// version1Grids holds what c=tune stood for.
var version1Grids = map[string]string{"svm": "c=list(0.0078125,0.015625,0.03125,0.0625,0.125,0.25,0.5,1,2)", "svr": "c=1e-4..10"}

// migrated spells out what an earlier version left to its defaults. A recipe without a version takes today's.
func (r Recipe) migrated() Recipe {
	switch r.Version {
	case 1:
		return r.fromVersion1()
	case 2:
		return r.fromVersion2()
	}
	return r
}

func (r Recipe) fromVersion2() Recipe {
	r.Version, r.Pauses, r.Balance = version, cmp.Or(r.Pauses, string(activity.ByLoudness)), cmp.Or(r.Balance, "eager")
	if r.Overlay != "" {
		r.System = r.withPenalty("alpha=tune")
	}
	return r
}

func (r Recipe) fromVersion1() Recipe {
	r.Version, r.Augment, r.WholeClips, r.RawScores = version, new(0), true, true
	r.Precision, r.Balance = cmp.Or(r.Precision, "float32"), cmp.Or(r.Balance, "never")
	r.Encoder = lists.Map(either(r.Encoder, []string{DefaultEncoder}), func(spec string) string { return models.InForm(spec, whisper.Trimmed) })
	r.Classifier = migratedClassifiers(either(r.Classifier, []string{DefaultClassifier}))
	for i, grid := range r.Grids {
		r.Grids[i].Classifier = migratedClassifiers(grid.Classifier)
		r.Grids[i].Pool = migratedPool(r.AllGrids()[i])
	}
	if len(r.Grids) == 0 {
		r.Pool = migratedPool(r.Grid)
	}
	return r
}

// migratedPool gives a whole grid chunks of 5 s if it names no pooling and has a network that reads features.
func migratedPool(grid Grid) []string {
	calls, _ := Calls(grid.Classifier) // the plan refuses a faulty list
	if slices.ContainsFunc(calls, func(call expr.Expr) bool { return call.Name == "rnn1" || call.Name == "rnn2" }) {
		return either(grid.Pool, []string{"chunks"})
	}
	return grid.Pool
}

func migratedClassifiers(list []string) []string {
	calls, err := Calls(list)
	if err != nil {
		return list // for the plan to refuse
	}
	return withSettings(lists.Map(calls, func(call expr.Expr) string {
		for i, arg := range call.Args {
			if grid, changed := version1Grids[call.Name]; changed && arg.String() == "c=tune" {
				call.Args[i] = settings(grid)[0]
			}
		}
		return call.String()
	}), version1Settings)
}

// withSettings adds to each classifier those of its kind's settings that it does not name.
func withSettings(list []string, byKind map[string]string) []string {
	calls, err := Calls(list)
	if err != nil {
		return list // for the plan to refuse
	}
	return lists.Map(calls, func(call expr.Expr) string {
		for _, setting := range settings(byKind[call.Name]) {
			if !slices.ContainsFunc(call.Args, func(arg expr.Expr) bool { return arg.Key == setting.Key }) {
				call.Args = append(call.Args, setting)
			}
		}
		return call.String()
	})
}

func settings(text string) []expr.Expr {
	parsed, _ := expr.Parse(text) // only the empty text fails, and holds none
	return parsed
}

// SeedName is what a classifier adds to the seed of a fit. It leaves out the settings that migration
// appends, so that an old recipe draws the numbers that it drew.
func SeedName(call expr.Expr) string {
	for _, setting := range slices.Backward(settings(version1Settings[call.Name])) {
		if last := len(call.Args) - 1; last >= 0 && call.Args[last].String() == setting.String() {
			call.Args = call.Args[:last]
		}
	}
	return call.String()
}
