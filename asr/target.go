package asr

import (
	"slices"

	"soundbite/matrix"
)

// Target returns the tokens of a normalised text, without the characters that have none. Some
// recognisers put a boundary before or after every sentence, and punishing that would teach them to
// run words together: so the target has one wherever the best path has.
func (d *Decoder) Target(text string, scores matrix.Dense) (tokens []int) {
	a := d.alphabet
	path, _ := a.bestPath(scores)
	path = slices.DeleteFunc(path, func(token int) bool { return token == a.Blank })
	if len(path) > 0 && path[0] == a.Boundary {
		text = " " + text
	}
	if len(path) > 0 && path[len(path)-1] == a.Boundary {
		text += " "
	}
	for _, letter := range text {
		if token, found := a.letters[letter]; found {
			tokens = append(tokens, token)
		}
	}
	return slices.CompactFunc(tokens, func(x, y int) bool { return x == a.Boundary && y == a.Boundary })
}
