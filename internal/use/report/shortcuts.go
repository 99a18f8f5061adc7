package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
	"soundbite/internal/use/report/layout"
)

// shortcutScore says what a shortcut reaches, in the terms of a score on the same clips.
func shortcutScore(s audit.Shortcut, like *score.Score) string {
	m := metricOf(like)
	return fmt.Sprintf("%s alone gives %s, where chance is %s.",
		s.Name, m.phrase(s.Score, s.Interval), m.number(like.Chance()))
}

// remainder says what is left of the model's score among clips that are alike in a shortcut.
func remainder(s audit.Shortcut, like *score.Score) string {
	if s.Nearest {
		return fmt.Sprintf("The training clip that is nearest in %s tends to have the same label, "+
			"so the model may be recognising the recording and not what is in it.", s.Name)
	}
	if s.Within == nil {
		return fmt.Sprintf("Clips that are alike in %s never differ in label, "+
			"so this corpus cannot show that the model hears anything else.", s.Name)
	}
	m, verdict := metricOf(like), "nothing is shown to be left"
	if s.Within.AboveChance() {
		verdict = "this shortcut does not explain all of it"
	}
	return fmt.Sprintf("Among clips that are alike in %s, the model has %s against chance %s: %s.",
		s.Name, m.phrase(s.Within.Value, s.Within.Interval), m.number(s.Within.Chance), verdict)
}

func shortcutAlerts(found audit.Shortcuts, like *score.Score) []layout.Alert {
	alert := layout.Alert{Title: "A shortcut predicts the label"}
	for _, s := range found.Flagged() {
		alert.Lines = append(alert.Lines, "Shortcut: "+shortcutScore(s, like)+" "+remainder(s, like))
	}
	if alert.Lines == nil {
		return nil
	}
	return []layout.Alert{alert}
}

// cutAlerts warns if what is cut from the audio tells the labels.
func cutAlerts(found audit.Shortcuts, like *score.Score) []layout.Alert {
	cut := found.Cut()
	best := slices.IndexFunc(cut, func(s audit.Shortcut) bool { return s.Flagged })
	if best < 0 {
		return nil
	}
	return []layout.Alert{{
		Title: "Cutting pauses removes evidence",
		Lines: []string{
			"The pauses tell the labels: " + shortcutScore(cut[best], like) +
				" The model does not hear them; --whole-clips keeps them.",
		},
	}}
}

// cutFinding gives the best score of what is cut from the audio, unless an alert does.
func cutFinding(found audit.Shortcuts, like *score.Score) layout.Finding {
	cut := found.Cut()
	if len(cut) == 0 || cutAlerts(found, like) != nil {
		return layout.Finding{}
	}
	const verdict = "The pauses that were cut are not shown to tell the labels: "
	return layout.Finding{Sentence: verdict + shortcutScore(cut[0], like)}
}

func flaggedNames(found audit.Shortcuts) string {
	return wording.Listed(lists.Map(found.Flagged(), func(s audit.Shortcut) string { return s.Name }))
}

func shortcutFinding(found audit.Shortcuts) layout.Finding {
	if len(found.Heard()) == 0 {
		return layout.Finding{}
	}
	tried := "of " + wording.Counted(len(found.Heard()), "attribute") + " tried"
	if flagged := len(found.Flagged()); flagged > 0 {
		return layout.Finding{
			Title: "Shortcuts flagged", Value: strconv.Itoa(flagged),
			Details: []string{tried + ":", flaggedNames(found)}, Tone: layout.Doubtful,
		}
	}
	return layout.Finding{
		Sentence: "No shortcut was flagged, " + tried + ".",
		Title:    "Shortcuts flagged", Value: "None", Details: []string{tried},
	}
}

// wordNotes says which columns were not read as they may have been meant. The covariates may be nil.
func wordNotes(found audit.Shortcuts, covariates *audit.Covariates) (notes []string) {
	words := map[string][]string{}
	for _, s := range found {
		if s.Words != nil {
			words[s.Name] = s.Words
		}
	}
	if covariates != nil {
		maps.Copy(words, covariates.Words)
		for _, column := range slices.Sorted(maps.Keys(covariates.Categories)) {
			notes = append(notes, fmt.Sprintf("The covariate %s is taken for %d names, in no order. "+
				"If it is a measurement, write it as bare numbers.", column, covariates.Categories[column]))
		}
	}
	for _, column := range slices.Sorted(maps.Keys(words)) {
		quoted := wording.Listed(lists.Map(words[column], strconv.Quote))
		notes = append(notes, fmt.Sprintf("The column %s holds numbers, so %s counts as missing there.", column, quoted))
	}
	return notes
}

// shortcutPanels gives every attribute that was tried, and the strata of the strongest shortcuts.
func shortcutPanels(run *record.Run) []layout.Panel {
	const mostStratified = 3
	like := run.Headline.Main()
	if like == nil {
		return nil
	}
	heard := attributePanel(run.Shortcuts.Heard(), like, "Shortcut")
	heard.Name, heard.Title = "shortcuts", "Other ways to the label"
	heard.Caption = "How well each predicts the label on the same folds, without the audio's content."
	if len(run.Shortcuts.Flagged()) == 0 {
		heard.Caption += " None is a shortcut."
	}
	panels := []layout.Panel{heard}
	for i, s := range run.Shortcuts {
		if s.Strata != nil && len(panels) <= mostStratified {
			panels = append(panels, layout.Panel{
				Name: fmt.Sprintf("strata%d-%s", i+1, fileSafe(s.Name)), Title: "The model, within each " + s.Name,
				Caption: remainder(s, like), Table: strataTable(s, metricOf(like)),
			})
		}
	}
	cut := attributePanel(run.Shortcuts.Cut(), like, "Tells the label")
	cut.Name, cut.Title = "pauses", "What was cut"
	cut.Caption = "How well the pauses predict the label. The model does not hear them, unless --whole-clips keeps them."
	return append(panels, cut)
}

func attributePanel(found audit.Shortcuts, like *score.Score, flagHeading string) layout.Panel {
	const mostDrawn = 15
	if len(found) == 0 {
		return layout.Panel{}
	}
	m := metricOf(like)
	t := layout.NewTable("Predicted from this alone", flagHeading, m.heading(), intervalHeading)
	chart := figure.Ranking{Width: figure.Half, Axis: m.heading(), Reference: m.reference("chance", like.Chance())}
	for _, s := range found {
		t.Add(layout.Text(s.Name), yesOrNo(s.Flagged), m.number(s.Score), m.interval(s.Interval))
		item := m.item(score.Group{Name: s.Name, Value: s.Score, Interval: s.Interval})
		item.Flagged = s.Flagged
		chart.Items = append(chart.Items, item)
	}
	chart.Items = chart.Items[:min(mostDrawn, len(found))]
	return layout.Panel{Table: t, Chart: chart}
}

// strataTable gives the model's score in each stratum that holds different labels, and in all together.
func strataTable(s audit.Shortcut, m metric) layout.Table {
	t := layout.NewTable(s.Name, "Clips", "Model's "+m.heading(), intervalHeading, "Chance")
	add := func(name string, stratum audit.Stratum) {
		if stratum.Chance == 100 {
			t.Add(layout.Text(wording.Remarked(name, "one class")), layout.Count(stratum.Clips))
			return
		}
		t.Add(layout.Text(name), layout.Count(stratum.Clips),
			m.number(stratum.Value), m.interval(stratum.Interval), m.number(stratum.Chance))
	}
	for _, stratum := range s.Strata {
		add(displayName(stratum.Name), stratum)
	}
	if s.Within != nil {
		add("All clips that are alike", *s.Within)
	}
	return t
}
