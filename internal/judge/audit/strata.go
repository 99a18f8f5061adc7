package audit

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// Stratum is a group's score, with the one that guessing would reach there.
type Stratum struct {
	score.Group
	Chance float64 `json:"chance"`
}

// AboveChance reports whether the whole interval is.
func (s Stratum) AboveChance() bool { return s.Interval != nil && s.Interval.Low > s.Chance }

// stratify scores the model in the stratum named for each row, and then in all together, in such a way that the
// attribute cannot help it. The measurements are nil if the attribute is a name.
func stratify(model prediction.Table, names []string, measurements []float64) (strata []Stratum, within *Stratum) {
	metric, members := score.NewMetric(model), map[string][]int{}
	for row, name := range names {
		members[name] = append(members[name], row)
	}
	var mixed [][]int
	for _, name := range score.InOrder(names) {
		rows := model.Pick(members[name])
		stratum := Stratum{Group: metric.Group(name, rows)}
		if len(model.Classes) > 0 {
			stratum.Chance = score.Percent(1, len(rows.Labels()))
		}
		strata = append(strata, stratum)
		for _, band := range bands(model, members[name], measurements) {
			if len(model.Pick(band).Labels()) > 1 {
				mixed = append(mixed, band)
			}
		}
	}
	switch {
	case mixed == nil:
		return strata, nil
	case len(model.Classes) == 0:
		return strata, centredWithin(model, mixed, measurements)
	}
	return strata, balancedWithin(model, mixed)
}

// bands cuts a stratum of a measurement into narrow ranges. In a wide one, a model that hears nothing but the
// measurement would still tell the labels. The more values there are, the narrower the ranges get.
func bands(model prediction.Table, rows []int, measurements []float64) (all [][]int) {
	if measurements == nil {
		return [][]int{rows}
	}
	// A speaker's age counts once, however many clips have it.
	type observation struct {
		speaker string
		value   float64
	}
	seen := map[observation]bool{}
	for _, row := range rows {
		seen[observation{model.Rows[row].Speaker, measurements[row]}] = true
	}
	size := max(2*len(model.Classes), 4, int(math.Sqrt(float64(len(seen)))))
	rowsInABand := size * len(rows) / len(seen)

	byValue := func(i, j int) int { return cmp.Compare(measurements[i], measurements[j]) }
	rows = slices.SortedStableFunc(slices.Values(rows), byValue)
	for len(rows) > 0 {
		end := rowsInABand
		if len(rows) < end+end/2 {
			end = len(rows)
		}
		for end < len(rows) && byValue(rows[end-1], rows[end]) == 0 {
			end++
		}
		all, rows = append(all, rows[:end]), rows[end:]
	}
	return all
}

// centredWithin takes from the labels and the predictions of each band their mean, and their trend with the
// measurement.
func centredWithin(model prediction.Table, bands [][]int, measurements []float64) *Stratum {
	var centred prediction.Table
	for _, band := range bands {
		rows, trend := model.Pick(band), make([]float64, len(band))
		if measurements != nil && !math.IsNaN(measurements[band[0]]) {
			trend = lists.Pick(measurements, band)
		}
		truth, predicted := rows.Numbers()
		truth, predicted = residuals(trend, truth), residuals(trend, predicted)
		for i, row := range rows.Rows {
			row.Label, row.Predicted = prediction.NumberText(truth[i]), prediction.NumberText(predicted[i])
			centred.Rows = append(centred.Rows, row)
		}
	}
	return &Stratum{Group: score.NewMetric(centred).Group("", centred)}
}

// residuals returns what a straight line in x leaves of y.
func residuals(x, y []float64) []float64 {
	intercept, slope := stat.Mean(y, nil), 0.0
	if slices.Min(x) < slices.Max(x) {
		intercept, slope = stat.LinearRegression(x, y, nil, false)
	}
	left := make([]float64, len(y))
	for i := range left {
		left[i] = y[i] - intercept - slope*x[i]
	}
	return left
}

// balancedWithin is a weighted mean of the bands' UARs. In each band every class weighs as much as its rarest, so
// no guess that is the same for the whole band gets more than one class's weight right.
func balancedWithin(model prediction.Table, bands [][]int) *Stratum {
	within, bySpeaker := &Stratum{}, map[string]stats.Sums{}
	var guessed float64
	for _, band := range bands {
		counts := map[string]float64{}
		for _, row := range band {
			counts[model.Rows[row].Label]++
		}
		rarest := slices.Min(slices.Collect(maps.Values(counts)))
		guessed += rarest
		within.Clips += len(band)
		for _, row := range model.Pick(band).Rows {
			if bySpeaker[row.Speaker] == nil {
				bySpeaker[row.Speaker] = make(stats.Sums, 2) // the weight that is right, and all of it
			}
			weight := rarest / counts[row.Label]
			bySpeaker[row.Speaker][1] += weight
			if row.Right() {
				bySpeaker[row.Speaker][0] += weight
			}
		}
	}
	speakers := lists.Map(slices.Sorted(maps.Keys(bySpeaker)), func(name string) stats.Sums { return bySpeaker[name] })
	total := stats.Total(speakers)
	within.Value, within.Chance = 100*total.UAR(), 100*guessed/total[1]
	if len(speakers) > 1 {
		within.Interval = new(stats.UARInterval(speakers, score.CrossValidated(model)).Times(100))
	}
	return within
}
