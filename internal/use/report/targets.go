package report

import (
	"path"
	"strings"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report/layout"
)

// targetsDocument sums up a run of several targets, and leads to the report on each.
func targetsDocument(run *record.Run) layout.Document {
	d := layout.Document{
		Title: title(run), Subject: subject(run.Targets[0]), Mark: mark(run.Advantages()), Notes: runNotes(run),
	}
	var headings []string
	for _, target := range run.Targets {
		link := layout.Link{Text: "The report on " + target.Target, Path: path.Join(target.Folder, File)}
		d.Links = append(d.Links, link)
		if s := target.Headline.Main(); s != nil {
			d.Findings = append(d.Findings, targetFinding(target))
			d.Glossary = lists.AppendNew(d.Glossary, glossary(target)...)
			headings = lists.AppendNew(headings, metricOf(s).heading())
		}
	}
	if run.Targets[0].HeldOut() == score.Blocks {
		d.Alerts = []layout.Alert{sameSession}
	}
	targets := layout.Panel{Name: "targets", Title: "Every target", Wide: true, Printed: true}
	targets.Table = targetTable(run, strings.Join(headings, " or "))
	d.Sections = []layout.Section{{Title: "Targets", Panels: []layout.Panel{targets}}, provenanceSection(run)}
	return d
}

func targetFinding(target *record.Run) layout.Finding {
	f := scoreTile(target.Target, target.Headline.Main(), target.Headline.Main().Size())
	if target.AboveChance != nil && !target.AboveChance.Above {
		f.Tone, f.Details = layout.Doubtful, append(f.Details, "not shown to be above chance")
	}
	if names := flaggedNames(target.Shortcuts); names != "" {
		f.Tone, f.Details = layout.Doubtful, append(f.Details, "shortcuts: "+names)
	}
	return f
}

func targetTable(run *record.Run, metricHeading string) layout.Table {
	t := layout.NewTable("Target", "Above chance", "Shortcuts", metricHeading, intervalHeading, "p")
	for _, target := range run.Targets {
		s, chance := target.Headline.Main(), target.AboveChance
		if s == nil || chance == nil {
			continue
		}
		m := metricOf(s)
		t.Add(layout.Text(target.Target), yesOrNo(chance.Above), layout.Text(flaggedNames(target.Shortcuts)),
			m.number(s.Value), m.interval(s.Interval), pValue(chance.P))
	}
	return t
}
