package audit

import (
	"slices"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

const shuffles = 1999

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

func aboveChance(p prediction.Table) *Chance {
	if len(p.Rows) == 0 {
		return nil
	}
	p, _ = score.Answered(p)
	labels, scored := score.NewMetric(p).Scorer(p)
	test := stats.AboveChance
	if len(p.Distinct(func(row prediction.Row) string { return row.Fold })) > 1 {
		test = stats.CrossValidatedAboveChance
	}
	value := test(scored(labels), stats.Shuffles(labels, recordings(p), shuffles, scored))
	return &Chance{P: value, Above: value < score.Significance, Shuffles: shuffles}
}

// recordings groups the rows by speaker, and within a speaker by file and label, whatever their order.
func recordings(p prediction.Table) []stats.Speaker {
	order := lists.UpTo(len(p.Rows))
	keys := lists.Map(p.Rows, func(row prediction.Row) []string { return []string{row.Speaker, row.File, row.Label} })
	slices.SortFunc(order, func(i, j int) int { return slices.Compare(keys[i], keys[j]) })
	var speakers []stats.Speaker
	for rank, i := range order {
		if rank == 0 || keys[i][0] != keys[order[rank-1]][0] {
			speakers = append(speakers, nil)
		}
		own := &speakers[len(speakers)-1]
		if rank == 0 || !slices.Equal(keys[i], keys[order[rank-1]]) {
			*own = append(*own, nil)
		}
		(*own)[len(*own)-1] = append((*own)[len(*own)-1], i)
	}
	return speakers
}
