package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"soundbite/internal/modelfile"
	"soundbite/internal/recipe"
	"soundbite/internal/run"
	"soundbite/results"
)

func trainCommand() *cobra.Command {
	var r recipe.Recipe
	var out string
	return bind(&cobra.Command{
		Use:     "train CORPUS --out MODEL",
		Short:   "Fit one model on a whole corpus",
		Example: "  soundbite train my-corpus --out eating.model\n  soundbite train my-corpus --features acoustic --classifier smo --out baseline.model",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			file := modelfile.Destination(out, common.Overwrite)
			if err := file.Check(); err != nil {
				return err
			}
			r.Corpus = args[0]
			model, err := run.Train(ctx, withCommon(r))
			if err != nil {
				return err
			}
			if err := modelfile.Save(file, model); err != nil {
				return err
			}
			fmt.Fprintf(stdout, "%s: %s\n", out, model)
			return nil
		}),
	}, &r, outFlag(&out, true, "the `MODEL` file"), trainingFlags)
}

// predictionsStart matches plain predictions and both kinds of submission.
const predictionsStart = `^(file,start,end,predicted|(?i:@relation) '?ComParE2015_Eating_Predictions|'[^']*';'[^']*'\n)`

func predictCommand() *cobra.Command {
	var r recipe.Recipe
	var use recipe.Use
	var out string
	command := bind(&cobra.Command{
		Use:   "predict MODEL CORPUS|AUDIO...",
		Short: "Apply a model to recordings, folders or manifests",
		Example: `  soundbite predict eating.model clip.wav more-clips/
  soundbite predict eating.model lunch.mp3 --window 5s --out timeline.csv
  soundbite predict eating.model iHEARu-EAT --where partition=test --submission eat2018`,
		Args: cobra.MinimumNArgs(2),
		RunE: action(func(ctx context.Context, args []string) error {
			return deliver(out, predictionsStart, func() (func(io.Writer) error, error) {
				model, err := modelfile.Load(args[0])
				if err != nil {
					return nil, err
				}
				use.Recipe = withCommon(r)
				predictions, err := run.Predict(ctx, model, args[1:], use)
				if err != nil || r.Submission == "" {
					return predictions.WritePlainCSV, err
				}
				return func(w io.Writer) error { return results.WriteSubmission(w, r.Submission, predictions) }, nil
			})
		}),
	}, &r, outFlag(&out, false, "`FILE` for the predictions (default stdout)"), submissionFlag, rowFlags, encoderFlag("the model's own"))
	command.Flags().DurationVar(&use.Window, "window", 0, "give a timeline, in windows of this length, such as 5s")
	command.Flags().StringArrayVar(&use.Tables, "table", nil, "feature table of the new clips, for a model trained on file(`PATH`) (repeatable)")
	command.Flags().StringVar(&r.LM, "lm", "", "the model's language model, if that `ARPA` file has moved")
	return command
}
