package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"soundbite/corpus"
	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/layout"
)

// A part is the headline's score on the held-out speakers, or on the test partition, with what the run found of it.
type part struct {
	name  string
	test  bool
	score *score.Score
	// chance and decisions may be nil.
	chance    *audit.Chance
	decisions *score.Decisions
}

// partsOf returns the parts that have a score, the main one first.
func partsOf(run *record.Run) (parts []part) {
	if s := run.Headline.Score; s != nil {
		parts = append(parts, part{partName(false, s.HeldOut), false, s, run.AboveChance, run.Decisions})
	}
	if s := run.Headline.Test; s != nil {
		test := part{partName(true, s.HeldOut), true, s, run.TestAboveChance, run.TestDecisions}
		if parts == nil {
			test.chance, test.decisions = run.AboveChance, run.Decisions
		}
		parts = append(parts, test)
	}
	return parts
}

// runDocument lays a run out. Without predictions, spectrograms or a listener, it lacks the panels that need them.
func runDocument(run *record.Run, rows prediction.Table, spectrograms []Spectrogram, listen Listener) layout.Document {
	if run.Targets != nil {
		return targetsDocument(run)
	}
	sections := []layout.Section{{Title: "Systems", Panels: systemPanels(run)}}
	for _, part := range partsOf(run) {
		sections = append(sections, partSections(run, part, rows, listen)...)
	}
	shortcuts := layout.Section{Title: "Shortcuts", Panels: countingClips(run, shortcutPanels(run)...)}
	if len(run.Shortcuts.Flagged()) > 0 {
		sections = slices.Insert(sections, 0, shortcuts)
	} else {
		sections = append(sections, shortcuts)
	}
	further := countingClips(run, covariatePanel(run), stressPanel(run), mixturePanel(run))
	training := []layout.Panel{predictivePanel(run), lossPanel(run.Headline), seedPanel(run.Headline), choicePanel(run)}
	sections = append(sections,
		layout.Section{Title: "Further tests", Panels: further},
		layout.Section{Title: "Unlabelled clips", Panels: []layout.Panel{unlabelledPanel(rows)}},
		layout.Section{Title: "The classes", Panels: append(scalePanels(run), spectrogramPanel(spectrograms))},
		layout.Section{Title: "Training", Panels: training},
		provenanceSection(run),
	)
	return layout.Document{
		Title:    title(run),
		Subject:  subject(run),
		Mark:     mark(run.Advantages()),
		Alerts:   alerts(run),
		Findings: findings(run, rows),
		Glossary: glossary(run),
		Notes:    runNotes(run),
		Sections: sections,
	}
}

// partSections looks into one part's clips, and its decisions. The test partition's files start with "test-".
func partSections(run *record.Run, p part, predictions prediction.Table, listen Listener) []layout.Section {
	rows, testRows := predictions.Labelled()
	if p.test {
		rows = testRows
	}
	panels := slices.Concat(
		[]layout.Panel{agreementPanel(rows)},
		scorePanels(p.score),
		[]layout.Panel{mistakePanel(rows, p.score.HeldOut, listen)},
	)
	sections := []layout.Section{{Title: "On the " + p.name, Panels: countingClips(run, panels...)}}
	if d := p.decisions; d != nil {
		decided := layout.Section{Title: "On the " + p.name + ", " + decisionTitle(d), Panels: decisionPanels(d)}
		sections = append(sections, decided)
		if d.Unit != "" {
			slices.Reverse(sections) // The people matter more than their clips.
		}
	}
	sections[0].Announced = len(partsOf(run)) > 1
	for _, section := range sections {
		for i := range section.Panels {
			if p.test {
				section.Panels[i].Name = "test-" + section.Panels[i].Name
			}
		}
	}
	return sections
}

// countingClips says of some panels that they count clips, if others in the run count larger units.
func countingClips(run *record.Run, panels ...layout.Panel) []layout.Panel {
	if run.Decisions != nil && run.Decisions.Unit != "" {
		for i := range panels {
			panels[i].Counts = "clips"
		}
	}
	return panels
}

func corpora(made record.Provenance) []string {
	if len(made.Corpora) > 0 {
		return made.Corpora
	}
	return []string{made.Corpus}
}

func title(run *record.Run) string {
	if run.Made.Corpus == "" {
		return "Evaluation"
	}
	return "Evaluation on " + strings.Join(lists.Map(corpora(run.Made), corpus.NameOf), " + ")
}

func subject(run *record.Run) []string {
	system := "System: " + headlineTitle(run)
	if run.Made.Split == "" {
		return []string{system}
	}
	return []string{"Split: " + describeSplit(run.Made.Split, run.HeldOut()), system}
}

// runNotes returns what follows from adaptation, skipped clips, the labels and the columns, and the run's own notes.
func runNotes(run *record.Run) (notes []string) {
	if run.Adapted != "" {
		notes = append(notes, fmt.Sprintf("These results are %s: they use each scored %s's other clips, "+
			"without their labels. They cannot be compared with results from single clips.",
			adaptation(run.Advantages()), run.HeldOut().Singular()))
	}
	if len(run.Skipped) > 0 {
		notes = append(notes, "--skip-bad left out "+wording.Counted(len(run.Skipped), "clip")+", which no figure counts.")
	}
	for _, part := range partsOf(run) {
		notes = append(notes, scoreNotes(part.score)...)
	}
	if run.Headline.Main() == nil && run.Targets == nil {
		notes = append(notes, "No predicted clip has a label, so there is nothing to score.")
	}
	return slices.Concat(slices.Compact(notes), wordNotes(run.Shortcuts, run.Covariates), run.Notes)
}

func provenanceSection(run *record.Run) layout.Section {
	skipped := layout.NewTable("File", "Cause")
	for _, clip := range run.Skipped {
		skipped.Add(layout.Text(clip.File), layout.Text(clip.Cause))
	}
	made, inputs := run.Made, layout.NewTable("Item", "Value")
	add := func(item, value string) {
		if value != "" {
			inputs.Add(layout.Text(item), layout.Text(value))
		}
	}
	add("Corpus", strings.Join(corpora(made), " + "))
	add("Split", made.Split)
	for _, encoder := range slices.Sorted(maps.Keys(made.Encoders)) {
		add("Encoder", wording.Remarked(encoder, made.Encoders[encoder]))
	}
	add("Device", made.Device)
	add("Time taken", time.Duration(made.Seconds*float64(time.Second)).Round(100*time.Millisecond).String())
	add("soundbite", made.Soundbite)
	add("libtorch", made.Libtorch)
	return layout.Section{Title: "How the run was made", Panels: []layout.Panel{
		{Name: "skipped", Title: "Skipped clips", Caption: "No figure counts these.", Table: skipped, Wide: true},
		{Name: "provenance", Title: "Inputs and versions", Table: inputs, Wide: true},
		{
			Name: "recipe", Title: "recipe.toml", Caption: "soundbite run repeats the run from this file.",
			Listing: made.Recipe, Wide: true,
		},
	}}
}
