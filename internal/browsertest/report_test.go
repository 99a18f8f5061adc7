package browsertest

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// openReport evaluates a corpus of some columns, and opens the report as a file.
func openReport(t *testing.T, columns, flags string) tab {
	dir := t.TempDir()
	evaluate := []string{"evaluate", writeCorpus(t, strings.Fields(columns)...), "--out", "run"}
	run(t, dir, slices.Concat(evaluate, toy, strings.Fields(flags))...)
	return open(t, "file://"+dir+"/run/report.html")
}

// firstScreen returns the text that can be read without scrolling.
func (p tab) firstScreen() string {
	p.Helper()
	return strings.Join(p.eval[[]string](`all("header :is(h1, h2, p, li)")
		.filter(e => e.checkVisibility() && e.getBoundingClientRect().bottom <= innerHeight).map(e => e.innerText)`), "\n")
}

// assertWhole checks that no chart, table or player is cut off, and that no word of a table is broken.
func (p tab) assertWhole() {
	p.Helper()
	assert.Empty(p, p.eval[[]string](`all("svg, audio, table").filter(e => e.checkVisibility())
		.filter(e => e.getBoundingClientRect().right > e.closest("article").getBoundingClientRect().right)
		.map(e => e.tagName + " of " + e.closest("article").id)`))
	assert.Empty(p, p.eval[[]string](`all("th, td").filter(e => e.checkVisibility() && /^\w{1,12}$/.test(e.textContent))
		.filter(e => {
			const range = document.createRange();
			range.selectNodeContents(e);
			return range.getClientRects().length > 1;
		}).map(e => e.textContent)`))
}

// assertLeadsWith checks the report on each screen, of which the first must match some patterns.
func (p tab) assertLeadsWith(name string, statements ...string) {
	p.Helper()
	p.onEachScreen("report-"+name, func(s screen) {
		for _, statement := range statements {
			assert.Regexp(p, statement, p.firstScreen(), "on a %s", s.name)
		}
		p.assertWhole()
	})
}

func TestAReportLeadsWithAShortcut(t *testing.T) {
	t.Parallel()
	p := openReport(t, "label site", "")
	p.assertLeadsWith("shortcut", `A shortcut predicts the label`, `site alone gives`, `UAR, held-out speakers\n[\d.]+%`)
	assert.Contains(t, p.text("table"), markup)
	assert.Zero(t, p.eval[int](`all("b").length`))

	// A CSS pixel is three quarters of a point, and a chart may be scaled.
	p.use(paper)
	p.assertWhole()
	assert.GreaterOrEqual(t, p.eval[float64](`Math.min(...all("p, td, th, text").filter(e => e.checkVisibility())
		.map(e => 0.75 * parseFloat(getComputedStyle(e).fontSize) * (e.ownerSVGElement?.getScreenCTM().a ?? 1)))`), 7.5)
	p.use(desktop)

	// Each player has a name, and silences the one before, which in a loop would never stop by itself.
	assert.NotContains(t, p.eval[[]string](`all("audio").map(audio => audio.ariaLabel ?? "")`), "")
	p.click("h1") // a browser plays only after a gesture
	for i := range 2 {
		p.eval[bool](`Object.assign(all("audio")[%v], {loop: true}).play().then(() => true)`, i)
	}
	p.await(`all("audio")[0].paused && !all("audio")[1].paused`)
}

func TestAReportSaysThatAScoreIsAtChance(t *testing.T) {
	t.Parallel()
	openReport(t, "coin age", "--target coin --covariates age").assertLeadsWith("chance",
		`Above chance\?\nNot shown`, `Shortcuts flagged\nNone`, `(?i)audio add.*\nNot shown`)
}

func TestAReportOfARegression(t *testing.T) {
	t.Parallel()
	openReport(t, "crunch", "--target crunch --regress").assertLeadsWith("regression",
		`Concordance, held-out speakers\n0\.\d+`, `Above chance\?\nYes`)
}

func TestAReportOfSeveralTargets(t *testing.T) {
	t.Parallel()
	openReport(t, "label coin", "--target label,coin").assertLeadsWith("targets",
		`UAR, label\n[\d.]+%`, `UAR, coin\n[\d.]+%`, `not shown to be above chance`)
}

func TestAReportOfUnitsSaysWhatEachFigureCounts(t *testing.T) {
	t.Parallel()
	p := openReport(t, "eating session", "--target eating --unit session --positive eating")
	p.assertLeadsWith("units", `UAR, held-out speakers\n[\d.]+%`)
	assert.Subset(t, p.texts(".counts"), []string{"counts clips", "counts each session once"})
}
