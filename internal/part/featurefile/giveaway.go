package featurefile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"soundbite/corpus"
)

// CheckForLabel refuses a feature that is the clips' label under another name: one that equals it,
// or one that has a single value in each class.
func (t *Table) CheckForLabel(clips []corpus.Clip) error {
	const tooManyForChance = 8
	equals, follows := slices.Repeat([]bool{true}, len(t.Columns)), slices.Repeat([]bool{true}, len(t.Columns))
	first, repeated := map[string][]float32{}, map[string][]float32{}
	count := 0
	for _, clip := range clips {
		if clip.Label == "" {
			continue
		}
		rows, err := t.Lookup(clip)
		if err != nil || rows.Rows == 0 { // Loading the values reports the fault.
			continue
		}
		row, number := rows.Row(0), asNumber(clip.Label)
		if first[clip.Label] == nil {
			first[clip.Label] = slices.Clone(row)
		} else {
			repeated[clip.Label] = first[clip.Label]
		}
		for i, value := range row {
			equals[i], follows[i] = equals[i] && value == number, follows[i] && value == first[clip.Label][i]
		}
		if count++; !slices.Contains(equals, true) && !slices.Contains(follows, true) {
			return nil
		}
	}
	for i, name := range t.Columns {
		if equals[i] && count >= tooManyForChance && varies(first, i) || follows[i] && count-len(first) >= tooManyForChance && varies(repeated, i) {
			return fmt.Errorf("%s: column %s is the label under another name, so it cannot be a feature (remove it, or call it label)", t.path, name)
		}
	}
	return nil
}

// asNumber gives NaN, which equals nothing, for a word.
func asNumber(label string) float32 {
	value, err := strconv.ParseFloat(strings.Replace(label, ",", ".", 1), 64)
	if err != nil {
		value = math.NaN()
	}
	return float32(value)
}

func varies(rows map[string][]float32, column int) bool {
	seen := map[float32]bool{}
	for _, row := range rows {
		seen[row[column]] = true
	}
	return len(seen) > 1
}
