package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"soundbite/internal/models"
	"soundbite/internal/pipeline"
	"soundbite/internal/recipe"
)

// onShelf is a command about one encoder.
func onShelf(use, short, example string, work func(models.Shelf, context.Context, string) (string, error)) *cobra.Command {
	return &cobra.Command{Use: use + " ENCODER", Short: short, Example: example, Args: cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			shelf, err := pipeline.NewLoader(withCommon(recipe.Recipe{}))
			if err != nil {
				return err
			}
			text, err := work(shelf, ctx, args[0])
			if err == nil {
				fmt.Fprintln(stdout, text)
			}
			return err
		}),
	}
}

func tapsCommand() *cobra.Command {
	return onShelf("taps", "List an encoder's taps, with the width, step and window of each", "  soundbite taps facebook/wav2vec2-base-960h", models.Shelf.Taps)
}

func modelsCommand() *cobra.Command {
	return parent("models", "List, download and verify encoders", "  soundbite models get librispeech-glu",
		&cobra.Command{
			Use: "list", Short: "List some encoders; any other of their families works too", Example: "  soundbite models list", Args: cobra.NoArgs,
			Run: func(*cobra.Command, []string) { fmt.Fprintln(stdout, models.List()) },
		},
		onShelf("get", "Download an encoder, and print where it is", "  soundbite models get librispeech-glu", models.Shelf.Get),
		onShelf("verify", "Prove an encoder's weights by transcribing a known clip", "  soundbite models verify librispeech-glu", models.Shelf.Verify))
}
