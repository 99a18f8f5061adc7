package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"soundbite/internal/model/recipe"
	"soundbite/internal/use/experiment"
	"soundbite/internal/use/report"
)

func evaluateAndShow(ctx context.Context, r recipe.Recipe, out string) error {
	scored, err := experiment.Evaluate(ctx, r, out)
	if err != nil || scored == nil { // a shard or a dry run has no scores
		return err
	}
	report.PrintRun(stdout, scored)
	note("The report is %s.", filepath.Join(out, report.File))
	return nil
}

func evaluateCommand() *cobra.Command {
	var r recipe.Recipe
	var out string
	return bind(&cobra.Command{
		Use:   "evaluate CORPUS... --out DIR",
		Short: "Score a system, or a sweep of them, on speakers that it has not heard",
		Example: `  soundbite evaluate my-corpus --out runs/default
  soundbite evaluate my-corpus --features all --out runs/layers
  soundbite evaluate my-corpus --encoder facebook/wav2vec2-base-960h \
      --features 'cbp(block2,block4,1000)' --classifier rnn2 --out runs/cbp`,
		Args: cobra.MinimumNArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			r.Corpora = args
			return evaluateAndShow(ctx, withCommon(r), out)
		}),
	}, outFlag(&out, true, "`DIR` for predictions, results and the report"), evaluationFlags(&r), shardFlag)
}

func runCommand() *cobra.Command {
	var r recipe.Recipe
	var out string
	command := &cobra.Command{
		Use:   "run RECIPE --corpus CORPUS --out DIR",
		Short: "Evaluate the systems of a recipe file; flags override it",
		Example: `  soundbite run recipes/sertolli-table2.toml --corpus iHEARu-EAT --out runs/table2
  soundbite run runs/default/recipe.toml --seed 7 --out runs/again`,
		Args: cobra.ExactArgs(1),
	}
	command.RunE = action(func(ctx context.Context, args []string) error {
		merged, err := overRecipe(args[0], command, r)
		if err != nil {
			return err
		}
		return evaluateAndShow(ctx, merged, out)
	})
	command.Flags().StringArrayVar(&r.Corpora, "corpus", nil, "the `CORPUS`, in place of any that the recipe names (repeatable)")
	return bind(command, outFlag(&out, true, "`DIR` for predictions, results and the report"), evaluationFlags(&r), shardFlag)
}

// overRecipe reads a recipe's file, and lays over it the flags that a command was given, and any further ones named.
func overRecipe(path string, command *cobra.Command, flags recipe.Recipe, given ...string) (recipe.Recipe, error) {
	stored, err := recipe.Load(path)
	if err != nil {
		return stored, err
	}
	command.Flags().Visit(func(flag *pflag.Flag) { given = append(given, flag.Name) })
	return stored.WithFlags(withCommon(flags), given)
}
