package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/layout"
)

func featureDocument(f *audit.FeatureTests) layout.Document {
	const shown = 25
	t := layout.NewTable("Feature", "Highest in", "Lowest in", f.Statistic(), "R²", "p", "Corrected p")
	significant := 0
	for i, test := range f.Features {
		if test.Corrected < score.Significance {
			significant++
		}
		if i >= shown {
			continue
		}
		var highest, lowest layout.Text
		if test.Means != nil && !math.IsNaN(test.R2) {
			highest = layout.Text(f.Classes[floats.MaxIdx(test.Means)])
			lowest = layout.Text(f.Classes[floats.MinIdx(test.Means)])
		}
		t.Add(layout.Text(test.Feature), highest, lowest,
			layout.Fixed(test.Statistic, 3), layout.Fixed(test.R2, 3), pValue(test.P), pValue(test.Corrected))
	}
	one := f.HeldOut.Singular()
	title := fmt.Sprintf("%s, on %s of %s",
		featureMethod(f), wording.Counted(f.Clips, "clip"), f.HeldOut.Counted(f.Observations))
	verdict := fmt.Sprintf("Significant at %g after Holm's correction: %d of %s. Each %s counts once. "+
		"The table shows the strongest %d.",
		score.Significance, significant, wording.Counted(len(f.Features), "feature"), one, len(t.Rows))
	notes := listNote(f.Untested, "Only one "+one+" has %s, which the tests leave out.")
	if !slices.ContainsFunc(f.Features, func(test audit.FeatureTest) bool { return !math.IsNaN(test.P) }) {
		notes = append(notes, "Nothing could be tested. That takes features that vary, and "+
			f.HeldOut.Counted(2)+" with each label.")
	}
	return layout.Document{
		Sections: []layout.Section{{Title: title, Announced: true, Panels: []layout.Panel{{Table: t, Printed: true}}}},
		Notes:    notes,
		Findings: []layout.Finding{{Sentence: verdict}},
	}
}

func featureMethod(f *audit.FeatureTests) string {
	switch classes := len(f.Classes); {
	case classes == 0:
		return "Pearson's correlation with the label"
	case classes == 2 && f.Repeated:
		return "Paired t-test of " + f.Classes[0] + " against " + f.Classes[1]
	case classes == 2:
		return "Welch's t-test of " + f.Classes[0] + " against " + f.Classes[1]
	case f.Repeated:
		return fmt.Sprintf("Repeated-measures ANOVA across %d classes", classes)
	}
	return fmt.Sprintf("One-way ANOVA across %d classes", len(f.Classes))
}
