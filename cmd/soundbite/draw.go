package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/format/timeline"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/filename"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report"
	"soundbite/internal/use/report/figure"
)

func drawCommand() *cobra.Command {
	var out, tier string
	var part audio.Segment
	command := bind(&cobra.Command{
		Use:   "draw AUDIO TIMELINE... --out FILE",
		Short: "Draw timelines over a recording's spectrogram",
		Example: `  soundbite draw lunch.wav lunch.TextGrid --out lunch.svg
  soundbite draw lunch.wav truth.eaf events.csv --start 60 --end 180 --out lunch.pdf`,
		Args: cobra.MinimumNArgs(2),
		RunE: action(func(ctx context.Context, args []string) error {
			part.Path = args[0]
			return deliver(out, `^(<svg |%PDF-)`, func() (func(io.Writer) error, error) {
				drawn, err := draw(ctx, part, args[1:], tier, strings.ToLower(filepath.Ext(out)))
				return func(w io.Writer) error { _, err := w.Write(drawn); return err }, err
			})
		}),
	}, outFlag(&out, true, "`FILE` that ends in .svg or .pdf"))
	command.Flags().Float64Var(&part.Start, "start", 0, "draw from so many `SECONDS`")
	command.Flags().Float64Var(&part.End, "end", 0, "draw up to so many `SECONDS` (default the end)")
	command.Flags().StringVar(&tier, "tier", "", "of a timeline that has this `TIER`, draw no other")
	return command
}

func draw(ctx context.Context, part audio.Segment, paths []string, tier, extension string) ([]byte, error) {
	if extension != ".svg" && extension != ".pdf" {
		return nil, errors.New("--out must end in .svg or .pdf")
	}
	var all []timeline.Stretch
	for _, path := range paths {
		stretches, err := readStretches(path, part.Path)
		if err != nil {
			return nil, err
		}
		if chosen := slices.DeleteFunc(slices.Clone(stretches), func(s timeline.Stretch) bool { return s.Tier != tier }); len(chosen) > 0 {
			stretches = chosen
		}
		severalTiers := slices.ContainsFunc(stretches, func(s timeline.Stretch) bool { return s.Tier != stretches[0].Tier })
		for _, s := range stretches {
			if !severalTiers {
				s.Tier = ""
			}
			if len(paths) > 1 {
				s.Tier = strings.TrimSpace(filepath.Base(path) + " " + s.Tier)
			}
			all = append(all, s)
		}
	}
	chart, err := report.DrawTimeline(ctx, part, all)
	switch {
	case err != nil:
		return nil, err
	case extension == ".pdf":
		return figure.PDF(chart, "")
	}
	return figure.SVG(chart, filepath.Base(part.Path), ""), nil
}

// readStretches reads a timeline, or a recording's rows in predictions or a manifest.
func readStretches(path, recording string) (stretches []timeline.Stretch, err error) {
	if timeline.Is(path) {
		t, err := timeline.ReadOf(path, recording)
		return t.Stretches, err
	}
	p, err := prediction.Read(path)
	if c, notCorpus := corpus.Load(path, corpus.Options{}); err != nil && notCorpus == nil && c.Require("label") == nil {
		p.Rows, err = lists.Map(c.Clips, func(clip corpus.Clip) prediction.Row {
			return prediction.Row{File: clip.File, Start: clip.Start, End: clip.End, Predicted: clip.Label}
		}), nil
	}
	if err != nil {
		return nil, err
	}
	name, err := filename.NewIndex(lists.Map(p.Rows, func(row prediction.Row) string { return row.File })).Match(recording)
	if name == "" {
		return nil, cmp.Or(err, fmt.Errorf("%s has no row for %s", path, recording))
	}
	for _, row := range p.Rows {
		if filename.Clean(row.File) == name && row.Predicted != "" {
			stretches = append(stretches, timeline.Stretch{Start: row.Start, End: cmp.Or(row.End, math.Inf(1)), Class: row.Predicted})
		}
	}
	return stretches, nil
}
