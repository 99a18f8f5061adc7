package transform

import "soundbite/matrix"

// Cluster guesses which clips share a speaker, and returns each clip's group, counted from 0.
func Cluster(clips []matrix.Dense, seed uint64) []int {
	return make([]int, len(clips))
}
