package report

import (
	"fmt"
	"slices"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
	"soundbite/stats"
)

// scalePanels shows Sammon's maps of the classes, where they mean something: three classes fit any plane, a model
// at chance confuses at random, a few confusions place nothing, and a map may fail to keep the distances.
func scalePanels(run *record.Run) []*panel {
	const fewestClasses, mostClasses, confusionsAClass, poorestFit = 4, 60, 3, 0.25
	scored := run.Headline.Main()
	if scored == nil || len(scored.Classes) > mostClasses || run.AboveChance != nil && !run.AboveChance.Above {
		return nil
	}
	confused := float64(scored.Clips)*(1-scored.Accuracy/100) >= float64(confusionsAClass*len(scored.Classes))
	captions := map[string]string{
		"confusions": "Classes that are taken for each other lie close.",
		"centres":    "Classes whose mean features are alike lie close.",
	}
	var planes, lines []*panel
	for _, from := range score.ScaleSources {
		scale, err := run.Scale(from)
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

func linePanel(scale *score.ClassScale) *panel {
	chart := figure.Ranking{Width: figure.Half, Axis: "Position"}
	for class, point := range scale.Line.Points {
		chart.Items = append(chart.Items, figure.Item{Name: scale.Classes[class], Value: point[0], Text: wording.Fixed(point[0], 3)})
	}
	slices.SortStableFunc(chart.Items, byFallingValue)
	return &panel{Name: "scale-" + scale.From, Title: "A scale, from " + scale.From, Table: scaleTable(scale), chart: chart,
		Caption: "The map in one dimension." + fitText(scale.Line)}
}
