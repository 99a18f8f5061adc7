// Package kinds lists every classifier. Its conformance suite runs on each of them.
package kinds

import (
	"maps"

	"soundbite/classify"
	"soundbite/classify/linear"
	"soundbite/classify/rnn"
)

// All holds the kinds that --classifier takes.
var All = join(linear.Kinds, rnn.Kinds)

func join(families ...classify.Kinds) classify.Kinds {
	all := classify.Kinds{}
	for _, family := range families {
		maps.Copy(all, family)
	}
	return all
}
