package main

import (
	"context"

	"github.com/spf13/cobra"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/export"
	"soundbite/internal/use/report"
)

func scoreCommand() *cobra.Command {
	var r recipe.Recipe
	return bind(&cobra.Command{
		Use:     "score PREDICTIONS CORPUS",
		Short:   "Score predictions made anywhere against a corpus's labels",
		Example: "  soundbite score their-predictions.csv my-corpus --by gender",
		Args:    cobra.ExactArgs(2),
		RunE: action(func(_ context.Context, args []string) error {
			r.Corpus = args[1]
			c, err := r.LoadCorpus()
			if err != nil {
				return err
			}
			return show(report.PrintFileScore)(record.ScoreFile(args[0], c, lists.Map(r.By, c.Key)))
		}),
	}, byFlag(&r.By), dataFlags(&r.Data))
}

func compareCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "compare DIR DIR...",
		Short:   "Test whether runs, or members of a sweep, differ",
		Example: "  soundbite compare runs/default runs/acoustic\n  soundbite compare runs/layers/systems/*",
		Args:    cobra.MinimumNArgs(2),
		RunE: action(func(_ context.Context, args []string) error {
			return show(report.PrintComparison)(record.Compare(args...))
		}),
	}
}

func statsCommand() *cobra.Command {
	var r recipe.Recipe
	var out string
	return bind(&cobra.Command{
		Use:   "stats CORPUS --features F",
		Short: "Test each feature against the labels, by Welch's t-test, ANOVA or R²",
		Example: `  soundbite stats my-corpus --features acoustic --out tests.csv
  soundbite stats my-corpus --encoder facebook/wav2vec2-base-960h --features asr --map No_Food=no --map '*=yes'`,
		Args: cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			r.Corpus = args[0]
			return analyse(out, `^feature,`, report.PrintFeatureTests, func() (*audit.FeatureTests, error) { return export.TestFeatures(ctx, withCommon(r)) })
		}),
	}, outFlag(&out, false, "CSV `FILE` for every feature's test"), featureFlags(&r.System), dataFlags(&r.Data), decodingFlags(&r.Decoding))
}

func scaleCommand() *cobra.Command {
	var out string
	from := score.ScaleSources[0]
	command := bind(&cobra.Command{
		Use:     "scale DIR",
		Short:   "Place a run's classes on a line and in a plane, by Sammon's mapping",
		Example: "  soundbite scale runs/acoustic --from confusions",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(_ context.Context, args []string) error {
			run, err := record.Read(args[0])
			if err != nil {
				return err
			}
			return analyse(out, `^label,position`, report.PrintScale, func() (*score.ClassScale, error) { return run.Scale(from) })
		}),
	}, outFlag(&out, false, "CSV `FILE` for the positions"))
	command.Flags().Var(choice{&from, score.ScaleSources}, "from", "confusions or centres")
	return command
}
