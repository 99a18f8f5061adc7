package results

import (
	"fmt"
	"slices"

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
func (p Predictions) AboveChance() (heldOut, test *Chance) {
	heldOutRows, testRows := p.Labelled()
	return heldOutRows.aboveChance(), testRows.aboveChance()
}

func (p Predictions) aboveChance() *Chance {
	if len(p.Rows) == 0 {
		return nil
	}
	p, _ = p.answered()
	labels, score := newMetric(p).scorer(p)
	test := stats.AboveChance
	if len(p.distinct(func(row Prediction) string { return row.Fold })) > 1 {
		test = stats.CrossValidatedAboveChance
	}
	value := test(score(labels), stats.Shuffles(labels, p.recordings(), shuffles, score))
	return &Chance{P: value, Above: value < significanceLevel, Shuffles: shuffles}
}

// scorer returns the rows' labels as numbers, and a function that scores the rows' predictions against any such.
func (m metric) scorer(p Predictions) (labels []float64, score func([]float64) float64) {
	if len(m.classes) == 0 {
		truth, predicted := p.Numbers()
		return truth, func(labels []float64) float64 { return stats.MomentSums(labels, predicted, m.origin).Concordance() }
	}
	truth, predicted := m.indices(p)
	return lists.Map(truth, func(class int) float64 { return float64(class) }), func(labels []float64) float64 {
		for i, label := range labels {
			truth[i] = int(label)
		}
		return stats.UAR(truth, predicted, len(m.classes))
	}
}

// recordings groups the rows by speaker, and within a speaker by file and label, whatever their order.
func (p Predictions) recordings() []stats.Speaker {
	order := lists.UpTo(len(p.Rows))
	keys := lists.Map(p.Rows, func(row Prediction) []string { return []string{row.Speaker, row.File, row.Label} })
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

// Verdict says in plain words whether the score is above chance.
func (c *Chance) Verdict() string {
	if c.Above {
		return fmt.Sprintf("This is above chance (p = %s, by a permutation test that respects speakers).", pValue(c.P))
	}
	return fmt.Sprintf("This is not shown to be above chance: shuffled labels do as well too often (p = %s).", pValue(c.P))
}
