package stats

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Speaker lists a speaker's recordings, each as the rows of its clips, which share one label.
type Speaker [][]int

// Shuffles returns a score of the labels after each of count shuffles. In a shuffle the speakers exchange
// their labels, and each deals those that it gets to its recordings at random. So a speaker who has one label
// keeps having one, and the parts of a recording stay together.
func Shuffles(labels []float64, speakers []Speaker, count int, score func(labels []float64) float64) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	hands := make([][]float64, len(speakers))
	for i, speaker := range speakers {
		for _, rows := range speaker {
			hands[i] = append(hands[i], labels[rows[0]])
		}
	}
	shuffled, scores := make([]float64, len(labels)), make([]float64, count)
	for draw := range scores {
		shuffle(random, hands)
		for i, speaker := range speakers {
			shuffle(random, hands[i])
			for r, rows := range speaker {
				for _, row := range rows {
					shuffled[row] = hands[i][r%len(hands[i])]
				}
			}
		}
		scores[draw] = score(shuffled)
	}
	return scores
}

func shuffle[T any](random *rand.Rand, items []T) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

// AboveChance returns the one-sided p-value of a score among those of Shuffles. It holds for predictions
// that were made without any of the shuffled labels, as a test partition's are.
func AboveChance(observed float64, shuffled []float64) float64 {
	asHigh := floats.Count(func(score float64) bool { return score >= observed-tie }, shuffled)
	return float64(1+asHigh) / float64(1+len(shuffled))
}

// foldWidening is how much more a score varies over folds that learnt from each other than its speakers suggest:
// √2, and a margin for the skew of few speakers and for settings that were chosen.
const foldWidening = 1.5

// CrossValidatedAboveChance is AboveChance for folds that were trained on each other's labels. There, luck
// counts twice: two speakers who happen to be alike in sound and label each make the other right. That doubles
// the variance of a linear model's score. And a single feature that happens to go with the labels helps whichever
// way it points, which doubles p. This allows for the worse of the two.
func CrossValidatedAboveChance(observed float64, shuffled []float64) float64 {
	chance := stat.Mean(shuffled, nil)
	return min(1, max(AboveChance(chance+(observed-chance)/foldWidening, shuffled), 2*AboveChance(observed, shuffled)))
}

// Association returns how far the labels go with some groups, which are numbered from 0: Pearson's φ² if the labels
// number so many classes, and the share of their variance that lies between the groups if classes is 0.
func Association(groups []int, labels []float64, classes int) (strength float64) {
	sizes := make([]float64, slices.Max(groups)+1)
	for _, group := range groups {
		sizes[group]++
	}
	if classes == 0 {
		mean, variance := stat.PopMeanVariance(labels, nil)
		sums := make([]float64, len(sizes))
		for i, group := range groups {
			sums[group] += labels[i] - mean
		}
		for group, sum := range sums {
			strength += ratio(sum*sum, sizes[group]*variance*float64(len(labels)))
		}
		return strength
	}
	counts, totals := make([]float64, len(sizes)*classes), make([]float64, classes)
	for i, group := range groups {
		counts[group*classes+int(labels[i])]++
		totals[int(labels[i])]++
	}
	for cell, count := range counts {
		strength += ratio(count*count, sizes[cell/classes]*totals[cell%classes])
	}
	return strength - 1
}
