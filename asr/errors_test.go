package asr

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"soundbite/internal/testenv"
)

func ExampleWordErrors() {
	total := WordErrors("der Apfel ist rot", "der Apfel isst").Add(WordErrors("ja", "ja"))
	fmt.Println(total.Edits, total.Length, total.Rate())
	// Output: 2 5 0.4
}

func TestPublishedWordErrorRate(t *testing.T) {
	pairs, err := os.ReadFile(testenv.Data(t, "librispeech", "test-other.ref-hyp.tsv"))
	require.NoError(t, err)
	var total Errors
	for line := range strings.Lines(string(pairs)) {
		fields := strings.Split(line, "\t")
		total = total.Add(WordErrors(fields[1], fields[2]))
	}
	assert.Equal(t, 52_343, total.Length)
	assert.InDelta(t, 9.6078, 100*total.Rate(), 0.00005)
}

func TestCharacterErrors(t *testing.T) {
	assert.Equal(t, Errors{Edits: 2, Length: 6}, CharacterErrors(" gro\u0308ß  語", "groß語"))
	assert.Equal(t, 2.0, CharacterErrors("", "ab").Rate())
}

// levenshtein is the textbook's table.
func levenshtein(a, b []int) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func TestEditsEqualLevenshteins(t *testing.T) {
	text := rapid.SliceOfN(rapid.IntRange(0, 2), 0, 20)
	for seed := range 3000 {
		a, b := text.Example(2*seed), text.Example(2*seed+1)
		require.Equal(t, levenshtein(a, b), countErrors(a, b).Edits, "%v %v", a, b)
	}
}
