package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"soundbite/corpus"
	"soundbite/internal/model/recipe"
	"soundbite/internal/use/experiment"
)

func corpusCommand() *cobra.Command {
	check := checkCommand()
	return parent("corpus", "Make and check manifests", check.Example, scanCommand(), check)
}

func scanCommand() *cobra.Command {
	var r recipe.Recipe
	return bind(&cobra.Command{
		Use:   "scan DIR [--pattern PATTERN] [--labels TABLE]...",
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
			found, err := corpus.Scan(args[0], r.Pattern, r.Labels...)
			if err != nil {
				return err
			}
			for _, remark := range found.Notes {
				note("%s", remark)
			}
			return found.WriteManifest(stdout)
		}),
	}, layoutFlags(&r.Rows))
}

func checkCommand() *cobra.Command {
	var r recipe.Recipe
	return bind(&cobra.Command{
		Use:     "check CORPUS...",
		Short:   "List every problem of a corpus, and its clips by speaker and class",
		Example: "  soundbite corpus check my-corpus",
		Args:    cobra.MinimumNArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			r.Corpora = args
			loaded, err := r.LoadCorpus()
			if err != nil {
				return err
			}
			report, err := corpus.Check(ctx, loaded, common.Threads)
			if err != nil {
				return err
			}
			for _, remark := range loaded.Notes {
				if !slices.ContainsFunc(report.Warnings, func(warning corpus.Problem) bool { return warning.Message == remark }) {
					note("%s", remark)
				}
			}
			if r.DropRepeats {
				report = report.WithoutRepeats()
			}
			report.Warnings = append(report.Warnings, experiment.Shortcuts(loaded, report.Survey)...)
			if err := report.Write(stdout); err != nil || !report.Failed() {
				return err
			}
			return fmt.Errorf("%s has errors that would stop a run", strings.Join(args, " + "))
		}),
	}, dataFlags(&r.Data), repeatsFlag(&r.Data))
}
