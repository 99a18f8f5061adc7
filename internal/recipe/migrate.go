package recipe

import (
	"cmp"
	"slices"

	"soundbite/expr"
	"soundbite/internal/lists"
)

// classifiersOfVersion1 holds, by kind, the settings that were its defaults in version 1 and no longer are.
var classifiersOfVersion1 = map[string][]expr.Expr{}

// migrated spells out what a recipe of version 1 left to its defaults. One without a version takes today's.
func (r Recipe) migrated() Recipe {
	if r.Version != 1 {
		return r
	}
	r.Version, r.Augment, r.WholeClips, r.RawScores = version, new(0), true, true
	r.Precision = cmp.Or(r.Precision, "float32")
	r.Classifier = migratedClassifiers(either(r.Classifier, []string{defaultClassifier}))
	for i, grid := range r.Grids {
		r.Grids[i].Classifier = migratedClassifiers(grid.Classifier)
	}
	return r
}

func migratedClassifiers(list []string) []string {
	calls, err := Items(list)
	if err != nil {
		return list // for Resolve to refuse
	}
	return lists.Map(calls, func(call expr.Expr) string {
		for _, setting := range classifiersOfVersion1[call.Name] {
			if !slices.ContainsFunc(call.Args, func(arg expr.Expr) bool { return arg.Key == setting.Key }) {
				call.Args = append(call.Args, setting)
			}
		}
		return call.String()
	})
}

// SeedName is what a classifier adds to the seed of a fit. It leaves out what migration spells out, so
// that an old recipe draws the numbers that it drew.
func SeedName(call expr.Expr) string {
	call.Args = slices.DeleteFunc(slices.Clone(call.Args), func(arg expr.Expr) bool {
		return slices.ContainsFunc(classifiersOfVersion1[call.Name], func(setting expr.Expr) bool { return setting.String() == arg.String() })
	})
	return call.String()
}
