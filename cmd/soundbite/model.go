package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"soundbite/internal/model/modelfile"
	"soundbite/internal/model/recipe"
	"soundbite/internal/use/experiment"
)

func trainCommand() *cobra.Command {
	var r recipe.Recipe
	var out string
	return bind(&cobra.Command{
		Use:     "train CORPUS... --out MODEL",
		Short:   "Fit one model on a whole corpus, or on several",
		Example: "  soundbite train my-corpus --out eating.model\n  soundbite train my-corpus --features acoustic --classifier smo --out baseline.model",
		Args:    cobra.MinimumNArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			file := modelfile.Destination(out, common.Overwrite)
			if err := file.Check(); err != nil {
				return err
			}
			r.Corpora = args
			model, err := experiment.Train(ctx, withCommon(r))
			if err != nil {
				return err
			}
			if err := modelfile.Save(file, model); err != nil {
				return err
			}
			fmt.Fprintf(stdout, "%s: %s\n", out, model)
			return nil
		}),
	}, outFlag(&out, true, "the `MODEL` file"), trainingFlags(&r))
}
