package main

import (
	"context"
	"fmt"
	"path/filepath"

	"soundbite/internal/model/recipe"
	"soundbite/internal/use/export"

	"github.com/spf13/cobra"
)

func extractCommand() *cobra.Command {
	var r recipe.Recipe
	var out export.Output
	command := bind(&cobra.Command{
		Use:   "extract CORPUS|AUDIO... --out DIR",
		Short: "Write features of any number of taps, from one pass",
		Example: `  soundbite extract my-corpus --encoder facebook/wav2vec2-base-960h --features all --pool mean --out features
  soundbite extract my-corpus --features acoustic --format arff --out weka
  soundbite extract my-corpus --encoder librispeech-glu --features layer10,layer13 --pool frames --dtype float16 --out frames`,
		Args: cobra.MinimumNArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			catalogue, err := export.Write(ctx, withCommon(r), args, out)
			if catalogue != nil {
				for _, set := range catalogue.Sets {
					fmt.Fprintf(stdout, "%s\t%d x %d\n", filepath.Join(out.Dir, set.File), set.Rows, set.Width)
				}
			}
			return err
		}),
	}, outFlag(&out.Dir, true, "`DIR` for the files"), featureFlags(&r.System), dataFlags(&r.Data), decodingFlags(&r.Decoding), shardFlag)
	command.Flags().StringVar(&out.Format, "format", "npy", "npy, csv, arff or parquet")
	command.Flags().StringVar(&out.DType, "dtype", "float32", "float32 or, for npy, float16")
	return command
}
