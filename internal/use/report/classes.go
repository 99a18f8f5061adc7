package report

import (
	"fmt"
	"slices"

	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
	"soundbite/results"
	"soundbite/stats"
)

// scalePanels shows Sammon's maps of the classes, where they mean something: three classes fit any plane, a model
// at chance confuses at random, a few confusions place nothing, and a map may fail to keep the distances.
func scalePanels(run *results.Run) []*panel {
	const fewestClasses, mostClasses, confusionsAClass, poorestFit = 4, 60, 3, 0.25
	score := run.Headline.Main()
	if score == nil || len(score.Classes) > mostClasses || run.AboveChance != nil && !run.AboveChance.Above {
		return nil
	}
	confused := float64(score.Clips)*(1-score.Accuracy/100) >= float64(confusionsAClass*len(score.Classes))
	captions := map[string]string{
		"confusions": "Classes that are taken for each other lie close.",
		"centres":    "Classes whose mean features are alike lie close.",
	}
	var planes, lines []*panel
	for _, from := range results.ScaleSources {
		scale, err := results.Scale(run, from)
		if err != nil || len(scale.Classes) < fewestClasses || from == "confusions" && !confused || scale.Plane.R2 < poorestFit {
			continue
		}
		plane := figure.Plane{Names: scale.Classes, Points: scale.Plane.Points}
		planes = append(planes, &panel{Name: "map-" + from, Title: "Sammon's map, from " + from, Wide: plane.Width() == figure.Full, chart: plane,
			Caption: captions[from] + fitText(scale.Plane)})
		if scale.Line.R2 >= poorestFit {
			lines = append(lines, linePanel(scale))
		}
	}
	return append(planes, lines...)
}

func fitText(m stats.Map) string {
	return fmt.Sprintf(" Stress\u00a0%.4f, R²\u00a0%.3f.", m.Stress, m.R2)
}

func linePanel(scale *results.ClassScale) *panel {
	chart := figure.Ranking{Width: figure.Half, Axis: "Position"}
	for class, point := range scale.Line.Points {
		chart.Items = append(chart.Items, figure.Item{Name: scale.Classes[class], Value: point[0], Text: wording.Fixed(point[0], 3)})
	}
	slices.SortStableFunc(chart.Items, byFallingValue)
	return &panel{Name: "scale-" + scale.From, Title: "A scale, from " + scale.From, Table: scale.Table(), chart: chart,
		Caption: "The map in one dimension." + fitText(scale.Line)}
}
