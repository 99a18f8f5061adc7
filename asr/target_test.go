package asr

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTargetsKeepTheRecognisersHabitAtTheEnds(t *testing.T) {
	tokens := ctc("ab")
	decoder := mustDecoder(t, tokens, Options{})
	for heard, want := range map[string][]int{"a|b": {2, 1, 3}, "a|b|_": {2, 1, 3, 1}, "_|b": {1, 2, 1, 3}, "_": {2, 1, 3}} {
		assert.Equal(t, want, decoder.Target("a 7 b", saying(tokens, heard)), heard)
	}
}
