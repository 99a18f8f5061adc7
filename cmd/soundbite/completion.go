package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"soundbite/classify/kinds"
	"soundbite/extract"
	"soundbite/internal/judge/split"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/finetune"
	"soundbite/internal/part/featurefile"
)

// flagWords is what a shell offers after each flag, in place of file names.
var flagWords = map[string][]string{
	"adapt":      {feature.BySpeaker, feature.ByCluster},
	"classifier": append(kinds.All.Names(), finetune.Name),
	"device":     {"auto", "cpu", "cuda"},
	"dtype":      {"float32", "float16"},
	"format":     featurefile.Formats,
	"pool":       {extract.MeanStd, extract.Mean, extract.Chunks, extract.Frames},
	"precision":  {"auto", "float32", "tf32", "bfloat16", "int8"},
	"split":      {split.LOSO, split.KFold + ":5", split.Partition, split.Time + ":5"},
}

// addCompletion adds cobra's completion command, with an example, and the words of each flag.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(soundbite completion bash)"
	for _, shell := range completion.Commands() {
		shell.Example = "  " + shell.CommandPath() + " > soundbite." + shell.Name()
	}
	offerWords(root)
}

func offerWords(command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		words, known := flagWords[flag.Name]
		if closed, isChoice := flag.Value.(choice); isChoice {
			words, known = closed.among, true
		}
		if known {
			cobra.CheckErr(command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
		}
	})
	for _, child := range command.Commands() {
		offerWords(child)
	}
}
