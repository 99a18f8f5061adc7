package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"soundbite/internal/model/modelfile"
	"soundbite/internal/use/meals"
)

// mealsStart matches no timeline, as the user may have corrected it.
const mealsStart = `^(file,start,end,eating_seconds|\{"file":.*"eating_seconds":)`

func mealsCommand() *cobra.Command {
	var q meals.Query
	var detector, food, out string
	var format outputFormat
	flags := func(flags *pflag.FlagSet) {
		flags.StringVar(&detector, "model", modelfile.Eating, "the `MODEL` that detects eating")
		flags.StringVar(&food, "food", "", "a `MODEL` that names the food, from the stretches of eating")
		flags.Float64Var(&q.Threshold, "threshold", 0, "the `SCORE` that eating needs, such as 0.8")
		flags.DurationVar(&q.MaxGap, "max-gap", meals.DefaultMaxGap, "a longer pause always ends a meal")
		flags.DurationVar(&q.MinDuration, "min-duration", meals.DefaultMinDuration, "the least eating that makes a meal")
	}
	return bind(&cobra.Command{
		Use:   "meals RECORDING...",
		Short: "List the meals in recordings, with the time spent eating",
		Example: `  soundbite meals day.m4a
  soundbite meals day.m4a --out day.TextGrid
  soundbite meals week/ --food food.model --out meals.csv`,
		Args: cobra.MinimumNArgs(1),
		RunE: action(func(ctx context.Context, inputs []string) error {
			to, err := newDestination(out, mealsStart)
			if err != nil {
				return err
			}
			q.Detector, err = modelfile.Load(detector)
			if err == nil && food != "" {
				q.Food, err = modelfile.Load(food)
			}
			if err != nil {
				return err
			}
			q.Use, format.name = useWithCommon(q.Use), cmp.Or(format.name, formatOf(out))
			return listMeals(ctx, inputs, q, format, to)
		}),
	}, outFlag(&out, false, "`FILE` for the meals (default stdout)"), formatFlag(&format), flags, rowFlags(&q.Use.Rows), overrideFlags(&q.Use.Overrides))
}

func listMeals(ctx context.Context, inputs []string, q meals.Query, format outputFormat, to destination) error {
	c, err := meals.Gather(ctx, inputs, q)
	if err != nil {
		return err
	}
	if err := format.check(c.Clips); err != nil {
		return err
	}
	found, err := meals.Find(ctx, c.Clips, q)
	if err != nil {
		return err
	}
	if err := to.write(func(w io.Writer) error { return found.Write(w, format.name) }); err != nil {
		return err
	}
	if to.isStdout() { // which must stay a table
		note("%s", found.Totals())
	} else {
		fmt.Fprintln(stdout, found.Totals())
	}
	return nil
}
