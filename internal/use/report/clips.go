package report

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/use/report/figure"
	"soundbite/internal/use/report/layout"
)

// agreementPanel plots a regression's predictions against its labels.
func agreementPanel(rows prediction.Table) layout.Panel {
	const mostDots = 2000
	if len(rows.Rows) == 0 || len(rows.Classes) > 0 {
		return layout.Panel{}
	}
	truth, predicted := rows.Numbers()
	chart := figure.Plot{XAxis: "Label", YAxis: "Prediction", Diagonal: true}
	// Every nth row could be every nth class, so a large run is sampled at random.
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(len(truth))[:min(mostDots, len(truth))] {
		chart.Cloud = append(chart.Cloud, figure.Point{X: truth[i], Y: predicted[i]})
	}
	caption := "One dot a clip."
	if len(truth) > mostDots {
		caption = fmt.Sprintf("A sample of %d of the %d clips.", mostDots, len(truth))
	}
	caption += " Perfect ones would lie on the line."
	return layout.Panel{Name: "regression", Title: "Predictions against labels", Caption: caption, Chart: chart}
}

// A mistake is a wrong prediction, with a measure of how wrong.
type mistake struct {
	row  *prediction.Row
	size float64
}

func mistakePanel(rows prediction.Table, heldOut score.HeldOut, listen Listener) layout.Panel {
	const shown = 10
	p := layout.Panel{
		Name: "mistakes", Title: "The most confidently wrong clips", Wide: true,
		Caption: "The margin is the predicted class's score less the label's. Listen to these: some may be mislabelled.",
	}
	measure, mistakes := "Margin", misclassified(rows)
	if len(rows.Classes) == 0 {
		p.Title, p.Caption = "The largest errors", "Listen to these: some may be mislabelled."
		measure, mistakes = "Error", misses(rows)
	}
	slices.SortStableFunc(mistakes, func(a, b mistake) int { return cmp.Compare(b.size, a.size) })
	p.Table = layout.NewTable("Clip", capitalised(heldOut.Singular()), "Label", "Predicted", measure)
	for _, m := range mistakes[:min(shown, len(mistakes))] {
		var speaker layout.Text
		if m.row.Speaker != m.row.File {
			speaker = layout.Text(m.row.Speaker)
		}
		label, predicted := outcome(rows, m.row.Label), outcome(rows, m.row.Predicted)
		p.Table.Add(layout.Text(m.row.Clip()), speaker, label, predicted, layout.Fixed(m.size, 3))
		if listen != nil {
			p.Sounds = append(p.Sounds, playable(listen(*m.row)))
		}
	}
	if listen != nil {
		p.Caption += fmt.Sprintf(" This page holds the loudest %d s of each; "+
			"--no-audio makes one that can be shared without them.", secondsPlayed)
	}
	return p
}

// outcome is a label or a prediction of some rows: a class, or a number.
func outcome(rows prediction.Table, text string) layout.Cell {
	if len(rows.Classes) == 0 {
		return layout.Significant(prediction.Number(text), 5)
	}
	return layout.Text(text)
}

func misclassified(rows prediction.Table) (mistakes []mistake) {
	for i, row := range rows.Rows {
		if row.Label == row.Predicted || len(row.Scores) == 0 {
			continue
		}
		// A label that the system does not know has no score, and was never to be had.
		label, predicted := slices.Index(rows.Classes, row.Label), slices.Index(rows.Classes, row.Predicted)
		if min(label, predicted) >= 0 {
			mistakes = append(mistakes, mistake{&rows.Rows[i], row.Scores[predicted] - row.Scores[label]})
		}
	}
	return mistakes
}

func misses(rows prediction.Table) (mistakes []mistake) {
	truth, predicted := rows.Numbers()
	for i := range truth {
		if size := math.Abs(predicted[i] - truth[i]); size > 0 {
			mistakes = append(mistakes, mistake{&rows.Rows[i], size})
		}
	}
	return mistakes
}

// unlabelled returns what was predicted for the clips that cannot be scored.
func unlabelled(predictions prediction.Table) (predicted []string) {
	for _, row := range predictions.Rows {
		if row.Label == "" {
			predicted = append(predicted, row.Predicted)
		}
	}
	return predicted
}

func unlabelledPanel(predictions prediction.Table) layout.Panel {
	predicted := unlabelled(predictions)
	if len(predicted) == 0 || len(predictions.Classes) == 0 {
		return layout.Panel{}
	}
	_, clips := tally(predicted)
	t := layout.NewTable("Predicted class", "Clips")
	chart := figure.Ranking{Width: figure.Half, Axis: "Clips", Bars: true}
	for _, class := range predictions.Classes {
		item := figure.Item{Name: class, Value: float64(clips[class]), Text: strconv.Itoa(clips[class])}
		chart.Items = append(chart.Items, item)
		t.Add(layout.Text(class), layout.Count(clips[class]))
	}
	return layout.Panel{
		Name: "unlabelled", Title: "What was predicted", Table: t, Chart: chart,
		Caption: "These cannot be scored. Counts far from those you expect suggest that " +
			"the recordings differ from the training set's.",
	}
}
