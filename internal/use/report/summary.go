package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/wording"
)

// A tile is a figure at the top of the page.
type tile struct {
	Title, Value, Unit string
	Lines              []string
	// Kind is its class in the style sheet.
	Kind string
}

// title names the corpus by its folder, if its manifest has the usual name.
func title(run *record.Run) string {
	if run.Made.Corpus == "" {
		return "Evaluation"
	}
	path := strings.TrimSuffix(run.Made.Corpus, string(filepath.Separator)+"manifest.csv")
	return "Evaluation on " + filepath.Base(path)
}

func tiles(run *record.Run, predictions prediction.Table) (tiles []tile) {
	for _, target := range run.Targets {
		if scored := target.Headline.Main(); scored != nil {
			tiles = append(tiles, scoreTile("headline", target.Target, scored, scored.Size()))
		}
	}
	parts := runParts(run)
	for _, part := range parts {
		tiles = append(tiles, scoreTile("headline", part.Name, part.Score, part.Score.Size()))
		if part.Chance != nil {
			tiles = append(tiles, chanceTile(part))
		}
	}
	if len(parts) == 1 {
		tiles = append(tiles, secondTile(parts[0].Score))
	}
	if d := run.Decisions; d != nil && d.Diagnosis != nil {
		tiles = append(tiles, tile{Title: "AUC, by " + cmp.Or(d.Unit, "clip"), Value: wording.Fixed(d.AUC, 3),
			Lines: []string{fmt.Sprintf("sensitivity %.1f%% (%s)", 100*d.Sensitivity, d.Positive), fmt.Sprintf("specificity %.1f%%", 100*d.Specificity)}})
	}
	if spread := spreadOf(run.Headline); spread != "" {
		tiles = append(tiles, tile{Title: fmt.Sprintf("Over %d seeds", len(run.Headline.Seeds)), Value: spread,
			Lines: []string{"mean and standard deviation", "all else is of the first seed"}})
	}
	if best := run.Best(); best != nil {
		tiles = append(tiles, scoreTile("optimistic", "optimistic best", best.Main(),
			systemTitle(*best), "picked on the scored speakers"))
	}
	if clips := len(unlabelled(predictions)); clips > 0 {
		tiles = append(tiles, tile{Title: "Unlabelled clips", Value: strconv.Itoa(clips),
			Lines: []string{"predicted in " + record.PredictionsFile + ", not scored"}})
	}
	return tiles
}

func scoreTile(kind, title string, scored *score.Score, lines ...string) tile {
	metric, unit, _ := strings.Cut(headingOf(scored), " ")
	if scored.Interval != nil {
		lines = append([]string{"95% interval " + rangeOf(scored)}, lines...)
	}
	return tile{Title: metric + ", " + title, Value: formatOf(scored, scored.Value), Unit: unit, Lines: lines, Kind: kind}
}

func chanceTile(part Part) tile {
	t := tile{Title: "Above chance?", Value: "Yes", Lines: []string{
		fmt.Sprintf("p = %.3g, by permutation", part.Chance.P), "chance is " + formatOf(part.Score, part.Score.Chance())}}
	if !part.Chance.Above {
		t.Value, t.Kind = "Not shown", "doubtful"
	}
	return t
}

// secondTile holds the figure that most papers give beside the headline's.
func secondTile(scored *score.Score) tile {
	if fit := scored.Regression; fit != nil {
		return tile{Title: "R²", Value: formatOf(scored, fit.R2),
			Lines: []string{"the squared correlation", fmt.Sprintf("relative absolute error %.1f%%", 100*fit.RelativeError)}}
	}
	return tile{Title: "Accuracy", Value: formatOf(scored, scored.Accuracy), Unit: "%",
		Lines: []string{"the majority class gives " + formatOf(scored, scored.Majority()) + "%", fmt.Sprintf("%d classes", len(scored.ByClass))}}
}

func skippedPanel(run *record.Run) *panel {
	t := grid{Header: []string{"File", "Cause"}, TextColumns: 2}
	for _, clip := range run.Skipped {
		t.Rows = append(t.Rows, []string{clip.File, clip.Cause})
	}
	return &panel{Name: "skipped", Title: "Skipped clips", Caption: "No figure counts these.", Wide: true, Table: t}
}

func provenancePanel(made record.Provenance) *panel {
	rows := [][]string{{"Corpus", made.Corpus}, {"Split", made.Split}}
	for _, encoder := range slices.Sorted(maps.Keys(made.Encoders)) {
		rows = append(rows, []string{"Encoder", wording.Remarked(encoder, made.Encoders[encoder])})
	}
	took := time.Duration(made.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
	rows = append(rows, []string{"Device", made.Device}, []string{"Time taken", took.String()},
		[]string{"soundbite", made.Soundbite}, []string{"libtorch", made.Libtorch})
	rows = slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
	return &panel{Name: "provenance", Title: "Inputs and versions", Wide: true,
		Table: grid{Header: []string{"Item", "Value"}, Rows: rows, TextColumns: 2}}
}

// tally counts things, and returns them from the commonest to the rarest, ties in their first order.
func tally[T comparable](things []T) (order []T, counts map[T]int) {
	counts = map[T]int{}
	for _, thing := range things {
		if counts[thing]++; counts[thing] == 1 {
			order = append(order, thing)
		}
	}
	slices.SortStableFunc(order, func(a, b T) int { return cmp.Compare(counts[b], counts[a]) })
	return order, counts
}

// thin keeps at most n evenly spaced items, the first and the last among them.
func thin[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(n-1)]
	}
	return kept
}
