package audit

import (
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
)

// Chance is the outcome of the permutation test of a score.
type Chance struct {
	P float64 `json:"p"`
	// Above says that P is below 0.05.
	Above    bool `json:"above"`
	Shuffles int  `json:"shuffles"`
}

// AboveChance tests the held-out speakers' score and the test partition's. A part without labelled rows has nil.
func AboveChance(p prediction.Table) (heldOut, test *Chance) {
	heldOutRows, testRows := p.Labelled()
	return aboveChance(heldOutRows), aboveChance(testRows)
}

func aboveChance(rows prediction.Table) *Chance {
	if len(rows.Rows) == 0 {
		return nil
	}
	p := score.ChanceP(rows)
	return &Chance{P: p, Above: p < score.Significance, Shuffles: score.Shuffles}
}
