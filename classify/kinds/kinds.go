// Package kinds lists every classifier. Its conformance suite runs on each of them.
package kinds

import (
	"maps"

	"soundbite/classify"
	"soundbite/classify/linear"
	"soundbite/classify/rnn"
)

// All holds the kinds that --classifier takes. Read it through its methods.
var All = join(linear.Kinds, rnn.Kinds)

// Register adds a program's own classifier to All. Recipes then take its name, and its models are
// stored and opened like any other. It is safe for concurrent use.
func Register(name string, kind classify.Kind) error { return All.Add(name, kind) }

func join(families ...classify.Kinds) classify.Kinds {
	all := classify.Kinds{}
	for _, family := range families {
		maps.Copy(all, family)
	}
	return all
}
