package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/layout"
)

var sameSession = layout.Alert{
	Title: "Training and test come from the same session",
	Lines: []string{"The folds hold out blocks of time from the very recordings that the model learnt from. " +
		"So this score says nothing about other people or other recordings."},
}

func alerts(run *record.Run) (all []layout.Alert) {
	s := run.Headline.Main()
	if s == nil {
		return nil
	}
	if run.Headline.Score != nil && run.HeldOut() == score.Blocks {
		all = append(all, sameSession)
	}
	return slices.Concat(all, shortcutAlerts(run.Shortcuts, s), cutAlerts(run.Shortcuts, s))
}

// findings are the headline, and all that a reader must have beside it.
func findings(run *record.Run, predictions prediction.Table) (all []layout.Finding) {
	parts, remark := partsOf(run), mark(run.Advantages())
	for _, part := range parts {
		all = append(all, headlineFinding(part, remark), chanceFinding(part))
	}
	if s := run.Headline.Main(); s != nil {
		all = append(all, shortcutFinding(run.Shortcuts), cutFinding(run.Shortcuts, s), covariateFinding(run.Covariates, s))
		all = append(all, decisionFindings(run.Decisions)...)
		if len(parts) == 1 && run.Decisions == nil {
			all = append(all, secondFinding(s))
		}
		all = append(all, seedFinding(run.Headline, remark), optimisticFinding(run, remark))
	}
	if clips := len(unlabelled(predictions)); clips > 0 {
		all = append(all, layout.Finding{
			Title: "Unlabelled clips", Value: strconv.Itoa(clips),
			Details: []string{"predicted in " + record.PredictionsFile + ", not scored"},
		})
	}
	return all
}

// scoreTile is a finding that only a page shows.
func scoreTile(of string, s *score.Score, details ...string) layout.Finding {
	m := metricOf(s)
	name, unit, _ := strings.Cut(m.heading(), " ")
	return layout.Finding{
		Title: name + ", " + of, Value: m.number(s.Value).String(), Unit: unit,
		Details: append(intervalDetail(m.interval(s.Interval)), details...), Tone: layout.Headline,
	}
}

func intervalDetail(interval layout.Range) []string {
	if interval.String() == "" {
		return nil
	}
	return []string{intervalHeading + " " + interval.String()}
}

func headlineFinding(p part, remark string) layout.Finding {
	f := scoreTile(p.name, p.score, p.score.Size())
	f.Sentence = fmt.Sprintf("%s on the %s, %s", phrase(p.score), p.name, p.score.Size())
	if p.score.HeldOut == score.Blocks && !p.test {
		f.Sentence += ", from the same session as the training clips"
		f.Details = append(f.Details, "the same session as training")
	}
	f.Sentence = wording.Remarked(f.Sentence, remark)
	return f
}

func chanceFinding(p part) layout.Finding {
	if p.chance == nil {
		return layout.Finding{}
	}
	value := pValue(p.chance.P)
	f := layout.Finding{
		Sentence: fmt.Sprintf("This is above chance (p = %s, by a permutation test that respects %s).",
			value, p.score.HeldOut.Plural()),
		Title: "Above chance?", Value: "Yes",
		Details: []string{
			fmt.Sprintf("p = %s, by permutation", value),
			fmt.Sprintf("chance is %s", metricOf(p.score).number(p.score.Chance())),
		},
	}
	if !p.chance.Above {
		f.Sentence = "This is not shown to be above chance: " +
			fmt.Sprintf("shuffled labels do as well too often (p = %s).", value)
		f.Value, f.Tone = "Not shown", layout.Doubtful
	}
	return f
}

// secondFinding holds the figure that most papers give beside the headline's.
func secondFinding(s *score.Score) layout.Finding {
	if fit := s.Regression; fit != nil {
		return layout.Finding{Title: "R²", Value: wording.Fixed(fit.R2, 3), Details: []string{
			"the squared correlation", fmt.Sprintf("relative absolute error %.1f%%", 100*fit.RelativeError),
		}}
	}
	return layout.Finding{Title: "Accuracy", Value: wording.Fixed(s.Accuracy, 1), Unit: "%", Details: []string{
		fmt.Sprintf("the majority class gives %.1f%%", s.Majority()), fmt.Sprintf("%d classes", len(s.ByClass)),
	}}
}

func seedFinding(system record.System, remark string) layout.Finding {
	spread := spreadOf(system)
	if spread == "" {
		return layout.Finding{}
	}
	title := fmt.Sprintf("Over %d seeds", len(system.Seeds))
	return layout.Finding{
		Sentence: wording.Remarked(title+": "+spread+", mean and standard deviation", remark),
		Title:    title, Value: spread, Details: []string{"mean and standard deviation", "all else is of the first seed"},
	}
}

func optimisticFinding(run *record.Run, remark string) layout.Finding {
	best := run.Best()
	if best == nil {
		return layout.Finding{}
	}
	picked := "picked on the scored " + run.HeldOut().Plural()
	f := scoreTile("optimistic best", best.Main(), systemTitle(*best), picked)
	f.Sentence = fmt.Sprintf("Optimistic, since it is %s: %s, %s", picked, systemTitle(*best), phrase(best.Main()))
	f.Sentence, f.Tone = wording.Remarked(f.Sentence, remark), layout.Optimistic
	return f
}

// glossary explains the run's metric.
func glossary(run *record.Run) []string {
	switch s := run.Headline.Main(); {
	case s == nil:
		return nil
	case s.Metric == score.UAR:
		return []string{"UAR is the unweighted average recall: the share of each class that is predicted rightly, " +
			"averaged over the classes."}
	}
	return []string{"Concordance is Lin's coefficient: the correlation of predictions and labels, lowered by any error " +
		"of offset or scale. It is 1 if they are equal, and 0 for guessing."}
}
