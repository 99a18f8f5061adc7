package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/format/timeline"
	"soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/predict"
)

// outputFormat says how predictions are written.
type outputFormat struct {
	// name is one of prediction.Formats, unless a submission's format or decisions take its place.
	name       string
	submission string
	decisions  bool
}

func formatFlag(format *outputFormat) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.Var(choice{&format.name, prediction.Formats}, "format", strings.Join(prediction.Formats, ", ")+" (default by the name of --out, else csv)")
	}
}

// settled gives the format its default, and checks that it has room for what a use asks of a model.
func (f outputFormat) settled(out string, m *model.Model, use recipe.Use) (outputFormat, error) {
	if f.submission != "" && (f.name != "" || use.HasWindows()) {
		return f, recipe.Usage(errors.New("--submission has a format of its own, with a row for each file (leave out --format, --window, --hop and --events)"))
	}
	f.name, f.decisions = cmp.Or(f.name, formatOf(out)), use.Unit != ""
	if err := predict.Check(m, use); err != nil {
		return f, err
	}
	m, err := m.Only(use.Target)
	switch {
	case err != nil:
		return f, err
	case f.decisions && (f.name != "csv" || f.submission != ""):
		return f, recipe.Usage(errors.New("--unit writes decisions as CSV (leave out --format and --submission)"))
	case f.submission != "" && m.Classes() == nil:
		return f, recipe.Usage(errors.New("--submission holds classes, and this model predicts a number"))
	case f.submission != "":
		return f, m.Single("--submission " + f.submission)
	case f.isTimeline():
		return f, m.Single("--format " + f.name)
	}
	return f, nil
}

func (f outputFormat) isTimeline() bool {
	return f.submission == "" && slices.Contains(timeline.Formats, f.name)
}

// check refuses clips that the format has no room for.
func (f outputFormat) check(clips []corpus.Clip) error {
	if f.submission != "" {
		return prediction.CheckSubmittable(lists.Map(clips, model.Unpredicted))
	}
	first := clips[0]
	other := slices.IndexFunc(clips, func(clip corpus.Clip) bool { return clip.File != first.File || clip.Channel != first.Channel })
	if f.isTimeline() && other >= 0 {
		return fmt.Errorf("--format %s holds one recording, and there are %s and %s (take each by itself)",
			f.name, model.Unpredicted(first).Clip(), model.Unpredicted(clips[other]).Clip())
	}
	return nil
}

// measureEnds gives each clip its end, which a timeline needs.
func measureEnds(ctx context.Context, clips []corpus.Clip) (err error) {
	for i := 0; i < len(clips) && err == nil; i++ {
		if clips[i].End == 0 {
			clips[i].End, err = audio.Duration(ctx, clips[i].Path)
		}
	}
	return err
}

func formatOf(name string) string {
	if strings.EqualFold(filepath.Ext(name), ".jsonl") {
		return "jsonl"
	}
	return cmp.Or(timeline.FormatOf(name), "csv")
}

func (f outputFormat) write(w io.Writer, rows prediction.Table) error {
	switch {
	case f.decisions:
		return rows.WriteDecisions(w)
	case f.submission != "":
		return prediction.WriteSubmission(w, f.submission, rows)
	}
	return rows.Write(w, f.name)
}

// goesByRow reports whether a row can be written before the next is known.
func (f outputFormat) goesByRow() bool {
	return !f.decisions && f.submission == "" && !f.isTimeline()
}

// rowWriter writes one row at a time, in a format that goesByRow.
func (f outputFormat) rowWriter(w io.Writer, classes []string) func(prediction.Row) error {
	begun := false
	return func(row prediction.Row) error {
		one := prediction.Table{Classes: classes, Rows: []prediction.Row{row}}
		switch {
		case f.name == "jsonl":
			return one.WriteJSONL(w)
		case begun:
			return one.AppendPlainCSV(w)
		}
		begun = true
		return one.WritePlainCSV(w)
	}
}
