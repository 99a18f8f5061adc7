package asr

import "strings"

// Errors counts how a transcript differs from its reference. Sum the counts of a corpus before
// taking their rate: the mean of the clips' rates is another figure.
type Errors struct {
	// Edits is the fewest substitutions, deletions and insertions that turn one into the other.
	Edits int
	// Length is the length of the reference.
	Length int
}

// Add returns the sum of two counts.
func (e Errors) Add(other Errors) Errors {
	return Errors{Edits: e.Edits + other.Edits, Length: e.Length + other.Length}
}

// Rate returns the edits as a share of the reference's length, or their number if it is empty.
func (e Errors) Rate() float64 { return float64(e.Edits) / float64(max(e.Length, 1)) }

// WordErrors compares the words between white space, exactly as they are written.
func WordErrors(reference, hypothesis string) Errors {
	return countErrors(strings.Fields(reference), strings.Fields(hypothesis))
}

// CharacterErrors compares characters, with one space between words counting as one.
func CharacterErrors(reference, hypothesis string) Errors {
	return countErrors([]rune(tidy(reference)), []rune(tidy(hypothesis)))
}

// countErrors finds the edit distance by Ukkonen's diagonals, so that the time for a long transcript
// grows with the square of its errors and not of its length.
func countErrors[T comparable](a, b []T) Errors {
	// reach[origin+k] is the longest prefix a[:i] that the edits so far can turn into b[:i+k].
	const unreached = -2
	origin, goal := len(a)+1, len(b)-len(a)
	reach := make([]int, len(a)+len(b)+3)
	for k := range reach {
		reach[k] = unreached
	}
	reach[origin] = -1
	for edits := 0; ; edits++ {
		first := max(-edits, -len(a))
		below := reach[origin+first-1]
		for k := first; k <= min(edits, len(b)); k++ {
			i := min(max(below, reach[origin+k]+1, reach[origin+k+1]+1), len(a), len(b)-k)
			for i < len(a) && i+k < len(b) && a[i] == b[i+k] {
				i++
			}
			below, reach[origin+k] = reach[origin+k], i
		}
		if reach[origin+goal] == len(a) {
			return Errors{Edits: edits, Length: len(a)}
		}
	}
}
