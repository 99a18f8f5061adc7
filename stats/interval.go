package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"soundbite/internal/plumbing/lists"
)

// Interval is a 95% confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Times returns the interval in another unit.
func (i Interval) Times(factor float64) Interval { return Interval{factor * i.Low, factor * i.High} }

const z95 = 1.959963984540054

func t95(freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: max(1, freedom)}.Quantile(0.975)
}

// UARInterval returns the interval of the pooled UAR, from each speaker's RecallSums. As in Korn and Graubard's
// method for surveys, it is the exact binomial one for as many trials as would vary as these speakers do.
// It is wider if the speakers were crossValidated: predicted by models that learnt from each other.
func UARInterval(speakers []Sums, crossValidated bool) Interval {
	return recallInterval(speakers, 1, crossValidated)
}

// recallInterval takes the speakers to move the estimate gain times as far as they move the mean recall.
func recallInterval(speakers []Sums, gain float64, crossValidated bool) Interval {
	total := Total(speakers)
	correct, clips := total.halves()
	classes := float64(floats.Count(func(count float64) bool { return count > 0 }, clips))
	// Each "per" is one over the number of such units, had they all the same weight in the UAR.
	var variance, perSpeaker, perSpeakerSquared, perCell, perClip float64
	for _, speaker := range speakers {
		var residual, weight float64
		ownCorrect, own := speaker.halves()
		for class, count := range own {
			if count == 0 {
				continue
			}
			share := count / clips[class]
			// A speaker pulls its class's recall towards itself, which the root makes up for.
			residual += ratio(share*(ownCorrect[class]/count-correct[class]/clips[class]), classes*math.Sqrt(1-share))
			weight += share / classes
			perCell += share * share / (classes * classes)
			perClip += share * share / (classes * classes) / count
		}
		variance += gain * gain * residual * residual
		perSpeaker += weight * weight
		perSpeakerSquared += math.Pow(weight, 4)
	}
	// Near 0 and 1 the variance says little, and the trials tend to one for each class of each speaker.
	p, prior := total.UAR(), perCell/20
	trials := (p*(1-p) + prior) / (variance + prior*perCell)
	trials *= math.Pow(z95/t95(perSpeaker*perSpeaker/perSpeakerSquared-1), 2)
	// No speaker counts for less than one trial, and no clip for more.
	trials = min(max(trials, 1/(gain*perSpeaker)), 1/perClip)
	if crossValidated {
		// Ranks follow a score more closely than right and wrong do: 3/π for an AUC's gain of 2, against 2/π.
		trials /= 1 + sharedLuck(p)*(1+gain)/2
	}
	return clopperPearson(p, trials)
}

// sharedLuck is the most that folds which learn from each other add to the variance of a share p of right answers,
// relative to the binomial one. For a linear model's score they add as much again. An answer is right if that score
// passes a threshold, and follows it with this squared correlation: 2/π at one half, and 0 when all are right.
func sharedLuck(p float64) float64 {
	p = min(max(p, 0.5), 1-tie)
	density := distuv.UnitNormal.Prob(distuv.UnitNormal.Quantile(p))
	return density * density / (p * (1 - p))
}

func clopperPearson(p, trials float64) Interval {
	interval, right, wrong := Interval{0, 1}, p*trials, (1-p)*trials
	if p > tie {
		interval.Low = distuv.Beta{Alpha: right, Beta: wrong + 1}.Quantile(0.025)
	}
	if p < 1-tie {
		interval.High = distuv.Beta{Alpha: right + 1, Beta: wrong}.Quantile(0.975)
	}
	return interval
}

// ConcordanceInterval returns the interval of the pooled concordance, from the MomentSums of at least
// two speakers. It is Student's, on Fisher's scale, with the jackknife's variance over speakers.
func ConcordanceInterval(speakers []Sums, crossValidated bool) Interval {
	const nearlyOne = 1 - 1e-9
	fisher := func(sums Sums) float64 { return math.Atanh(max(-nearlyOne, min(nearlyOne, sums.Concordance()))) }
	centre := fisher(Total(speakers))
	margin := t95(float64(len(speakers)-2)) * jackknifeError(leaveOneOut(speakers, fisher))
	if crossValidated {
		margin *= foldWidening
	}
	return Interval{math.Tanh(centre - margin), math.Tanh(centre + margin)}
}

// leaveOneOut returns the metric without each speaker in turn.
func leaveOneOut(speakers []Sums, metric func(Sums) float64) []float64 {
	total := Total(speakers)
	rest := make(Sums, len(total))
	return lists.Map(speakers, func(speaker Sums) float64 { return metric(floats.SubTo(rest, total, speaker)) })
}

// jackknifeError is the standard error of an estimate, from its values in leaveOneOut.
func jackknifeError(without []float64) float64 {
	return math.Sqrt(float64(len(without)-1) * stat.PopVariance(without, nil))
}
