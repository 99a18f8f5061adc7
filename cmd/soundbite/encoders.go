package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"soundbite/internal/model"
	"soundbite/internal/model/models"
)

// onEncoder is a command about one encoder.
func onEncoder(use, short, example string, work func(models.Loader, context.Context, string) (string, error)) *cobra.Command {
	return &cobra.Command{Use: use + " ENCODER", Short: short, Example: example, Args: cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			loader, err := model.NewLoader(machine(), common.precision)
			if err != nil {
				return err
			}
			text, err := work(loader, ctx, args[0])
			if err == nil {
				fmt.Fprintln(stdout, text)
			}
			return err
		}),
	}
}

func tapsCommand() *cobra.Command {
	return onEncoder("taps", "List an encoder's taps, with the width, step and window of each", "  soundbite taps facebook/wav2vec2-base-960h", models.Loader.Taps)
}

func modelsCommand() *cobra.Command {
	return parent("models", "List, download and verify encoders", "  soundbite models get librispeech-glu",
		&cobra.Command{
			Use: "list", Short: "List some encoders; any other of their families works too", Example: "  soundbite models list", Args: cobra.NoArgs,
			Run: func(*cobra.Command, []string) { fmt.Fprintln(stdout, models.List()) },
		},
		onEncoder("get", "Download an encoder, and print where it is", "  soundbite models get librispeech-glu", models.Loader.Get),
		onEncoder("verify", "Prove an encoder's weights by transcribing a known clip", "  soundbite models verify librispeech-glu", models.Loader.Verify))
}
