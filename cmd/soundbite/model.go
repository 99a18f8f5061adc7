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
	var flags recipe.Recipe
	var out, recipeFile string
	command := &cobra.Command{
		Use:   "train CORPUS... --out MODEL",
		Short: "Fit one model on a whole corpus, or on several",
		Example: `  soundbite train my-corpus --out eating.model
  soundbite train my-corpus --features acoustic --classifier smo --out baseline.model
  soundbite train my-corpus --recipe runs/best/recipe.toml --out best.model`,
		Args: cobra.MinimumNArgs(1),
	}
	command.RunE = action(func(ctx context.Context, args []string) (err error) {
		file := modelfile.Destination(out, common.Overwrite)
		if err := file.Check(); err != nil {
			return err
		}
		flags.Corpora = args
		r := withCommon(flags)
		if recipeFile != "" {
			r, err = overRecipe(recipeFile, command, flags, "corpus")
		}
		if err != nil {
			return err
		}
		model, err := experiment.Train(ctx, r)
		if err != nil {
			return err
		}
		if err := modelfile.Save(file, model); err != nil {
			return err
		}
		fmt.Fprintf(stdout, "%s: %s\n", out, model)
		return nil
	})
	command.Flags().StringVar(&recipeFile, "recipe", "", "take the options from a recipe `FILE`; flags override it")
	return bind(command, outFlag(&out, true, "the `MODEL` file"), trainingFlags(&flags))
}
