package report

import (
	"cmp"
	"fmt"
	"slices"

	"soundbite/internal/format/timeline"
	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/layout"
)

func fileDocument(f *score.FileScore) layout.Document {
	if f.Timeline != nil {
		return timelineDocument(f.Timeline)
	}
	d := layout.Document{Mark: mark(f.Advantages)}
	add := func(s *score.Score, title, where string) {
		if s == nil {
			return
		}
		d.Sections = append(d.Sections, layout.Section{
			Title: "On " + title + s.Size(), Announced: f.Score != nil && f.Test != nil, Panels: scorePanels(s),
		})
		d.Notes = append(d.Notes, scoreNotes(s)...)
		sentence := wording.Remarked(phrase(s)+" on "+where+s.Size(), d.Mark)
		d.Findings = append(d.Findings, layout.Finding{Sentence: sentence})
	}
	add(f.Score, "the other partitions, ", "")
	add(f.Test, "the test partition, ", "the test partition, ")
	for _, partition := range f.Unpredicted {
		d.Notes = append(d.Notes, "The "+partition+" partition has no predictions, and is left out.")
	}
	if f.Spare > 0 {
		d.Notes = append(d.Notes, "No labelled clip matches "+wording.Counted(f.Spare, "prediction")+
			", which no figure counts.")
	}
	if f.Advantages.HeldOut == score.Blocks {
		d.Alerts = []layout.Alert{sameSession}
	}
	return d
}

func timelineDocument(s *score.TimelineScore) layout.Document {
	const where = " (--where leaves recordings out)."
	notes := slices.Concat(
		listNote(s.OtherTiers, "These tiers hold none of the corpus's labels, and are left out: %s."),
		listNote(s.Unpredicted, "Nothing is predicted in %s, whose events all count as missed"+where),
		listNote(s.Unlabelled, "Nothing is labelled in %s, so every prediction there counts as wrong"+where),
		listNote(s.Unannotated, "No segment is labelled %s, so the overall figures leave those predictions out."),
		listNote(s.Background, "The overall figures leave out %s, which is the time between events."),
	)
	if s.Spare > 0 {
		notes = append(notes, "Some predictions are for other recordings, and no figure counts them.")
	}
	byTime := tallyPanel(s, fmt.Sprintf("By time, in segments of %g s", timeline.Step),
		func(d score.Detection) score.Tally { return d.ByTime })
	byEvent := tallyPanel(s, fmt.Sprintf("By event, with a collar of %g s", timeline.Collar),
		func(d score.Detection) score.Tally { return d.ByEvent })
	headline := fmt.Sprintf("F1 %s%% by time and %s%% by event, on the timeline of %s",
		layout.Fixed(s.Overall.ByTime.F1(), 1), layout.Fixed(s.Overall.ByEvent.F1(), 1),
		wording.Counted(s.Recordings, "recording"))
	return layout.Document{
		Sections: []layout.Section{{Panels: []layout.Panel{byTime, byEvent}}},
		Notes:    notes,
		Findings: []layout.Finding{{Sentence: headline}},
	}
}

func tallyPanel(s *score.TimelineScore, heading string, tallyOf func(score.Detection) score.Tally) layout.Panel {
	t := layout.NewTable(heading, "True", "Predicted", "Hits", "Precision", "Recall", "F1")
	for _, d := range append(slices.Clone(s.Classes), s.Overall) {
		c := tallyOf(d)
		cells := []layout.Cell{
			layout.Text(cmp.Or(d.Class, "overall")), layout.Count(c.True), layout.Count(c.Predicted), layout.Count(c.Hits),
		}
		if !slices.Contains(s.Unannotated, d.Class) {
			cells = append(cells, layout.Fixed(c.Precision(), 1), layout.Fixed(c.Recall(), 1), layout.Fixed(c.F1(), 1))
		}
		t.Add(cells...)
	}
	return layout.Panel{Table: t, Printed: true}
}
