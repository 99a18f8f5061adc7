package report

import (
	"fmt"
	"slices"
	"strings"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/use/report/figure"
	"soundbite/internal/use/report/layout"
	"soundbite/stats"
)

// scalePanels shows Sammon's maps of the classes, where they mean something: three classes fit any plane, a model
// at chance confuses at random, a few confusions place nothing, and a map may fail to keep the distances.
func scalePanels(run *record.Run) []layout.Panel {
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
	var planes, lines []layout.Panel
	for _, from := range score.ScaleSources {
		scale, err := run.Scale(from)
		if err != nil || from == "confusions" && !confused {
			continue
		}
		if len(scale.Classes) < fewestClasses || scale.Plane.R2 < poorestFit {
			continue
		}
		plane := figure.Plane{Names: scale.Classes, Points: scale.Plane.Points}
		planes = append(planes, layout.Panel{
			Name: "map-" + from, Title: "Sammon's map, from " + from,
			Chart: plane, Wide: plane.Width() == figure.Full,
			Caption: captions[from] + fitText(scale.Plane),
		})
		if scale.Line.R2 >= poorestFit {
			lines = append(lines, linePanel(scale))
		}
	}
	return append(planes, lines...)
}

func fitText(m stats.Map) string {
	return fmt.Sprintf(" Stress\u00a0%.4f, R²\u00a0%.3f.", m.Stress, m.R2)
}

func linePanel(scale *score.ClassScale) layout.Panel {
	chart := figure.Ranking{Width: figure.Half, Axis: "Position"}
	for class, point := range scale.Line.Points {
		chart.Items = append(chart.Items, shares.item(score.Group{Name: scale.Classes[class], Value: point[0]}))
	}
	slices.SortStableFunc(chart.Items, byFallingValue)
	return layout.Panel{
		Name: "scale-" + scale.From, Title: "A scale, from " + scale.From, Table: scaleTable(scale), Chart: chart,
		Caption: "The map in one dimension." + fitText(scale.Line),
	}
}

// scaleTable lists the classes in their order on the line.
func scaleTable(s *score.ClassScale) layout.Table {
	t := layout.NewTable("Class", "Position", "Plane x", "Plane y")
	for _, class := range s.Order() {
		cells := []layout.Cell{layout.Text(s.Classes[class]), layout.Fixed(s.Line.Points[class][0], 4)}
		if s.Plane.Points != nil {
			cells = append(cells, layout.Fixed(s.Plane.Points[class][0], 4), layout.Fixed(s.Plane.Points[class][1], 4))
		}
		t.Add(cells...)
	}
	return t
}

func scaleDocument(s *score.ClassScale) layout.Document {
	fit := fmt.Sprintf("On the line, stress is %.4f and R² %.3f", s.Line.Stress, s.Line.R2)
	if s.Plane.Points != nil {
		fit += fmt.Sprintf("; in the plane, %.4f and %.3f", s.Plane.Stress, s.Plane.R2)
	}
	flags := "  --classifier svr"
	for _, class := range s.Order() {
		flags += " --map '" + strings.ReplaceAll(s.Classes[class], "'", `'\''`) + "=" + s.Position(class) + "'"
	}
	lines := []string{fit + ".", "To regress on the positions, evaluate with:", flags}
	return layout.Document{
		Mark: mark(s.Advantages),
		Sections: []layout.Section{{
			Title: "Sammon's map of the classes, from their " + s.From, Announced: true,
			Panels: []layout.Panel{{Table: scaleTable(s), Lines: lines, Printed: true}},
		}},
		Notes: []string{"Such a regression is optimistic, because the scale comes from the clips that it is scored on."},
	}
}
