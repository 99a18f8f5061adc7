package report

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"soundbite/internal/model/prediction"
	"soundbite/internal/use/report/figure"
)

// agreementPanel plots a regression's predictions against its labels.
func agreementPanel(rows prediction.Table) *panel {
	const mostDots = 2000
	if len(rows.Rows) == 0 {
		return nil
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
	return &panel{Name: "regression", Title: "Predictions against labels", Caption: caption + " Perfect ones would lie on the line.", chart: chart}
}

// A mistake is a wrong prediction, with a measure of how wrong.
type mistake struct {
	row  *prediction.Row
	size float64
}

func mistakePanel(rows prediction.Table, listen Listener) *panel {
	const shown = 10
	p := &panel{Name: "mistakes", Title: "The most confidently wrong clips", Wide: true,
		Caption: "The margin is the predicted class's score less the label's. Listen to these: some may be mislabelled."}
	measure, mistakes := "Margin", misclassified(rows)
	if len(rows.Classes) == 0 {
		p.Title, p.Caption, measure, mistakes = "The largest errors", "Listen to these: some may be mislabelled.", "Error", misses(rows)
	}
	slices.SortStableFunc(mistakes, func(a, b mistake) int { return cmp.Compare(b.size, a.size) })
	p.Table = grid{Header: []string{"Clip", "Speaker", "Label", "Predicted", measure}, TextColumns: 4}
	for _, m := range mistakes[:min(shown, len(mistakes))] {
		p.Table.Rows = append(p.Table.Rows, []string{m.row.Clip(), m.row.Speaker, m.row.Label, m.row.Predicted, strconv.FormatFloat(m.size, 'f', 3, 64)})
		if listen != nil {
			p.Sounds = append(p.Sounds, playable(listen(*m.row)))
		}
	}
	if listen != nil {
		p.Caption += fmt.Sprintf(" This page holds the loudest %d s of each; --no-audio makes one that can be shared without them.", secondsPlayed)
	}
	return p
}

func misclassified(rows prediction.Table) (mistakes []mistake) {
	for i, row := range rows.Rows {
		if row.Label == row.Predicted || len(row.Scores) == 0 {
			continue
		}
		// A label that the system does not know has no score, and was never to be had.
		if label, predicted := slices.Index(rows.Classes, row.Label), slices.Index(rows.Classes, row.Predicted); min(label, predicted) >= 0 {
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

func unlabelledPanel(predictions prediction.Table) *panel {
	predicted := unlabelled(predictions)
	if len(predicted) == 0 || len(predictions.Classes) == 0 {
		return nil
	}
	_, clips := tally(predicted)
	t := grid{Header: []string{"Predicted class", "Clips"}, TextColumns: 1}
	chart := figure.Ranking{Width: figure.Half, Axis: "Clips", Bars: true}
	for _, class := range predictions.Classes {
		item := figure.Item{Name: class, Value: float64(clips[class]), Text: strconv.Itoa(clips[class])}
		chart.Items, t.Rows = append(chart.Items, item), append(t.Rows, []string{class, item.Text})
	}
	return &panel{Name: "unlabelled", Title: "What was predicted", Table: t, chart: chart,
		Caption: "These cannot be scored. Counts far from those you expect suggest that the recordings differ from the training set's."}
}
