package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"soundbite/corpus"
	"soundbite/experiment"
	"soundbite/internal/cache"
	"soundbite/internal/doctor"
)

func corpusCommand() *cobra.Command {
	var pattern, labels string
	scan := &cobra.Command{
		Use:   "scan DIR [--pattern PATTERN] [--labels TABLE]",
		Short: "Write a manifest of a folder's audio to stdout",
		Long: `Write a manifest of a folder's audio to stdout. The pattern is matched with each file's path in the folder:

  {name}     as little of one file or folder name as it can, which becomes the column name
  {name+}    the same, but as much as it can
  {name:2}   exactly two characters
  * ? **/    any part of one name; one character; any number of folders`,
		Example: `  soundbite corpus scan clips --pattern '{label}/{speaker}_*.wav' > clips/manifest.csv
  soundbite corpus scan clips_rd --pattern '{label}/{speaker+}_*.wav' > clips_rd/manifest.csv
  soundbite corpus scan clips --labels labels.csv > clips/manifest.csv`,
		Args: cobra.ExactArgs(1),
		RunE: action(func(_ context.Context, args []string) error {
			found, err := corpus.Scan(args[0], pattern, labels)
			if err != nil {
				return err
			}
			for _, remark := range found.Notes {
				note("%s", remark)
			}
			return found.WriteManifest(os.Stdout)
		}),
	}
	scan.Flags().StringVar(&pattern, "pattern", "", "`PATTERN` of each file's path")
	scan.Flags().StringVar(&labels, "labels", "", "`TABLE` whose columns are joined by file name")

	var r experiment.Recipe
	check := bind(&cobra.Command{
		Use:     "check CORPUS",
		Short:   "List every problem of a corpus, and its clips by speaker and class",
		Example: "  soundbite corpus check my-corpus",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			r.Corpus = args[0]
			loaded, err := r.LoadCorpus()
			if err != nil {
				return err
			}
			report, err := corpus.Check(ctx, loaded, common.Threads)
			if err != nil {
				return err
			}
			if err := report.Write(os.Stdout); err != nil || !report.Failed() {
				return err
			}
			return fmt.Errorf("%s has errors that would stop a run", args[0])
		}),
	}, &r, labelFlags, rowFlags)
	return parent("corpus", "Make and check manifests", check.Example, scan, check)
}

func cacheCommand() *cobra.Command {
	onCache := func(format string, work func(cache.Cache) (cache.Usage, error)) func(*cobra.Command, []string) error {
		return action(func(context.Context, []string) error {
			shared, err := cache.Default()
			if err != nil {
				return err
			}
			usage, err := work(shared)
			if err == nil {
				fmt.Printf(format, shared.Dir, usage)
			}
			return err
		})
	}
	var days uint16
	prune := &cobra.Command{
		Use: "prune", Short: "Remove features that have not been used lately", Args: cobra.NoArgs,
		Example: "  soundbite cache prune\n  soundbite cache prune --days 0     # everything",
		RunE: onCache("%s: removed %s\n", func(shared cache.Cache) (cache.Usage, error) {
			return shared.Prune(time.Duration(days) * 24 * time.Hour)
		}),
	}
	prune.Flags().Uint16Var(&days, "days", 30, "keep what was used within so many days")
	size := &cobra.Command{
		Use: "size", Short: "Show where the cache is and how large", Example: "  soundbite cache size", Args: cobra.NoArgs,
		RunE: onCache("%s: %s\n", cache.Cache.Size),
	}
	return parent("cache", "Measure and prune the feature cache", size.Example, size, prune)
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the libraries, devices and cache, and say how to fix each problem",
		Example: "  soundbite doctor", Args: cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			fmt.Println("soundbite", experiment.Version())
			return doctor.Examine(ctx, os.Stdout)
		}),
	}
}
