package report

import (
	"fmt"
	"strings"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/use/report/layout"
)

// covariateVerdict says whether the audio adds to the covariates.
func covariateVerdict(c *audit.Covariates, like *score.Score) string {
	m, baseline, verdict := metricOf(like), "", "no gain is shown"
	if c.Alone.Value < like.Chance() {
		baseline = ", which is below chance, so chance is the baseline"
	}
	if c.Adds() {
		verdict = "the audio adds to them"
	}
	return fmt.Sprintf("From %s alone, %s%s. With the audio it changes by %s (p = %s): %s.",
		strings.Join(c.Columns, ", "), m.phrase(c.Alone.Value, c.Alone.Interval), baseline,
		m.number(c.Added).Signed(), pValue(c.P), verdict)
}

func covariateFinding(c *audit.Covariates, like *score.Score) layout.Finding {
	if c == nil {
		return layout.Finding{}
	}
	m := metricOf(like)
	change := "the audio changes it by " + m.number(c.Added).Signed().String()
	if c.Alone.Value < like.Chance() {
		change = fmt.Sprintf("with audio, %s from chance", m.number(c.Added).Signed())
	}
	f := layout.Finding{
		Sentence: covariateVerdict(c, like),
		Title:    "Does the audio add to " + strings.Join(c.Columns, ", ") + "?", Value: "Yes",
		Details: []string{
			fmt.Sprintf("%s without audio, by clip", m.number(c.Alone.Value)),
			change,
			fmt.Sprintf("p = %s", pValue(c.P)),
		},
	}
	if !c.Adds() {
		f.Value, f.Tone = "Not shown", layout.Doubtful
	}
	return f
}

func covariatePanel(run *record.Run) layout.Panel {
	s, c := run.Headline.Main(), run.Covariates
	if s == nil || c == nil {
		return layout.Panel{}
	}
	m, alone, both := metricOf(s), c.Alone, c.WithAudio
	alone.Name = strings.Join(c.Columns, ", ")
	both.Name = alone.Name + " and audio"
	groups := []score.Group{alone, s.Named("audio"), both}
	return layout.Panel{
		Name: "covariates", Title: "Covariates", Caption: covariateVerdict(c, s),
		Table: groupTable(m, "Predicted from", groups),
		Chart: groupChart(m, groups, m.heading(), m.reference("chance", s.Chance())),
	}
}

// stressConditions says what each condition of --stress does to a clip.
var stressConditions = map[string]string{
	"pauses":    "8 s of faint noise are added",
	"telephone": "a telephone's band and codec",
	"noise":     "a background, 15 dB down",
	"room":      "heard across an echoing office",
	"long":      "repeated five times",
}

func stressPanel(run *record.Run) layout.Panel {
	s := run.Headline.Main()
	if s == nil || len(run.Stress) == 0 {
		return layout.Panel{}
	}
	m := metricOf(s)
	t := groupTable(m, "Condition", run.Stress)
	t.Header = append(t.Header, "Change", "What is done")
	for i, condition := range run.Stress {
		change := m.number(condition.Value - s.Value).Signed()
		t.Rows[i] = append(t.Rows[i], change, layout.Text(stressConditions[condition.Name]))
	}
	return layout.Panel{
		Name: "stress", Title: "Under degradation",
		Caption: "The held-out clips, degraded in each way. The change is from the headline.",
		Table:   t, Chart: groupChart(m, run.Stress, m.heading(), m.reference("headline", s.Value)),
		Printed: true, Telling: true, Wide: true,
	}
}

func mixturePanel(run *record.Run) layout.Panel {
	s := run.Headline.Main()
	if s == nil || len(run.Mixtures) == 0 {
		return layout.Panel{}
	}
	m := metricOf(s)
	return layout.Panel{
		Name: "mixtures", Title: "On synthetic mixtures",
		Table:   groupTable(m, "Synthetic mixtures", run.Mixtures),
		Chart:   groupChart(m, run.Mixtures, m.heading(), m.reference("headline", s.Value)),
		Lines:   []string{"--overlay made these from held-out windows. The headline counts only the real windows."},
		Printed: true, Telling: true,
	}
}
