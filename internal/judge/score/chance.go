package score

import (
	"slices"

	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// Shuffles is how often a permutation test shuffles the labels.
const Shuffles = 1999

// ChanceP returns the p-value of the labelled rows' score among those of shuffled labels. Where the rows come
// from several folds, it allows for each having learnt from the others.
func ChanceP(p prediction.Table) float64 {
	p, _ = Answered(p)
	metric := NewMetric(p)
	labels, predicted := metric.Numbers(p)
	scoreAgainst := func(labels []float64) float64 { return metric.Agreement(labels, predicted) }
	shuffled := stats.Shuffles(labels, Exchangeable(p), Shuffles, scoreAgainst)
	if CrossValidated(p) {
		return stats.CrossValidatedAboveChance(scoreAgainst(labels), shuffled)
	}
	return stats.AboveChance(scoreAgainst(labels), shuffled)
}

// CrossValidated reports whether the rows were predicted by models that learnt from each other's labels.
func CrossValidated(p prediction.Table) bool {
	return slices.ContainsFunc(p.Rows, func(row prediction.Row) bool { return row.Fold != p.Rows[0].Fold })
}

// Exchangeable groups the rows by speaker, and within a speaker by file and label, whatever their order.
// These are what a shuffle keeps together.
func Exchangeable(p prediction.Table) (speakers []stats.Speaker) {
	keys := lists.Map(p.Rows, func(row prediction.Row) [3]string { return [3]string{row.Speaker, row.File, row.Label} })
	order := lists.UpTo(len(p.Rows))
	slices.SortFunc(order, func(i, j int) int { return slices.Compare(keys[i][:], keys[j][:]) })
	for rank, row := range order {
		previous := keys[order[max(0, rank-1)]]
		if rank == 0 || keys[row][0] != previous[0] {
			speakers = append(speakers, nil)
		}
		recordings := speakers[len(speakers)-1]
		if rank == 0 || keys[row] != previous {
			recordings = append(recordings, nil)
		}
		recordings[len(recordings)-1] = append(recordings[len(recordings)-1], row)
		speakers[len(speakers)-1] = recordings
	}
	return speakers
}
