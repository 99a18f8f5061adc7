package stats

import (
	"cmp"
	"math"
	"slices"

	"soundbite/internal/plumbing/lists"
)

// Cut is what comes of calling positive every case whose score is at least Threshold.
type Cut struct {
	Threshold, Sensitivity, Specificity, Precision float64
}

// Curve holds the Cut at each distinct score, from the highest to the lowest. It is both the ROC curve
// and that of precision and recall.
type Curve []Cut

// NewCurve needs at least one positive case and one negative.
func NewCurve(positive []bool, scores []float64) (curve Curve) {
	order := lists.UpTo(len(scores))
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
	positives := countTrue(positive)
	var hits, alarms float64
	for rank, i := range order {
		if positive[i] {
			hits++
		} else {
			alarms++
		}
		if rank+1 == len(order) || scores[order[rank+1]] != scores[i] {
			negatives := float64(len(scores)) - positives
			curve = append(curve, Cut{scores[i], hits / positives, 1 - alarms/negatives, hits / (hits + alarms)})
		}
	}
	return curve
}

func countTrue(cases []bool) (count float64) {
	for _, is := range cases {
		if is {
			count++
		}
	}
	return count
}

// before returns the cut above number i. Above the first, nothing is called positive.
func (c Curve) before(i int) Cut {
	if i == 0 {
		return Cut{Specificity: 1}
	}
	return c[i-1]
}

// AveragePrecision is the mean precision over the positive cases, as in scikit-learn.
func (c Curve) AveragePrecision() (average float64) {
	for i, cut := range c {
		average += (cut.Sensitivity - c.before(i).Sensitivity) * cut.Precision
	}
	return average
}

// AUC returns the area under the ROC curve, and its interval if there are several speakers.
func AUC(positive []bool, scores []float64, speakers []string, crossValidated bool) (float64, *Interval) {
	// A case's placement is the share of the other class that it is ranked rightly against. Its mean in either
	// class is the area, so placements serve as recalls, of which both move the area in full (DeLong's method).
	curve, sums := NewCurve(positive, scores), map[string]Sums{}
	for i, score := range scores {
		at, _ := slices.BinarySearchFunc(curve, score, func(cut Cut, score float64) int {
			return cmp.Compare(score, cut.Threshold)
		})
		class, placement := 0, (curve[at].Sensitivity+curve.before(at).Sensitivity)/2
		if positive[i] {
			class, placement = 1, (curve[at].Specificity+curve.before(at).Specificity)/2
		}
		if sums[speakers[i]] == nil {
			sums[speakers[i]] = make(Sums, 4)
		}
		sums[speakers[i]][class] += placement
		sums[speakers[i]][2+class]++
	}
	ordered := lists.Map(lists.Distinct(speakers), func(speaker string) Sums { return sums[speaker] })
	if len(ordered) < 2 {
		return Total(ordered).UAR(), nil
	}
	return Total(ordered).UAR(), new(recallInterval(ordered, 2, crossValidated))
}

// Threshold returns the one with the best balanced accuracy on these cases or, if sensitivity is above 0, the
// highest that is expected to find that share of new positive cases. It lies halfway between two scores.
func Threshold(positive []bool, scores []float64, sensitivity float64) float64 {
	curve := NewCurve(positive, scores)
	var chosen int
	if sensitivity > 0 {
		// A new case is as likely to fall in any of the n+1 gaps among n positive ones.
		n := countTrue(positive)
		needed := min(1, math.Ceil(sensitivity*(n+1)-tie)/n)
		chosen = slices.IndexFunc(curve, func(cut Cut) bool { return cut.Sensitivity >= needed-tie })
	} else {
		merits := lists.Map(curve, func(cut Cut) float64 { return cut.Sensitivity + cut.Specificity })
		most := slices.Max(merits)
		best := slices.DeleteFunc(lists.UpTo(len(curve)), func(i int) bool { return merits[i] < most-tie })
		chosen = best[len(best)/2]
	}
	return (curve[chosen].Threshold + curve[min(chosen+1, len(curve)-1)].Threshold) / 2
}
