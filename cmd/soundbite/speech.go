package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"soundbite/internal/model/recipe"
	"soundbite/internal/use/speech"
)

func transcribeCommand() *cobra.Command {
	var r recipe.Recipe
	var out string
	return bind(&cobra.Command{
		Use:     "transcribe CORPUS|AUDIO...",
		Short:   "Recognise speech, and count its errors where there is a text",
		Example: "  soundbite transcribe clip.wav\n  soundbite transcribe my-corpus --encoder librispeech-glu --lm 4-gram.arpa.gz --out heard.csv",
		Args:    cobra.MinimumNArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			var rates string
			err := deliver(out, `^file,start,end,transcript\n`, func() (func(io.Writer) error, error) {
				transcripts, err := speech.Transcribe(ctx, withCommon(r), args...)
				if err != nil {
					return nil, err
				}
				rates = transcripts.Rates()
				return transcripts.WriteCSV, nil
			})
			if rates != "" {
				tell(rates)
			}
			return err
		}),
	}, outFlag(&out, false, "`FILE` for the transcripts (default stdout)"), encoderFlags(&r.Encoder, &r.TunedFrom, speech.DefaultRecogniser), decodingFlags(&r.Decoding), rowFlags(&r.Rows))
}

func adaptCommand() *cobra.Command {
	var r recipe.Recipe
	options := speech.AdaptOptions{Options: speech.DefaultAdaptation}
	var out string
	command := bind(&cobra.Command{
		Use:     "adapt-asr CORPUS --out DIR",
		Short:   "Adapt a recogniser to each condition, and give WER by training and test condition",
		Example: "  soundbite adapt-asr my-corpus --encoder facebook/wav2vec2-base-960h --out runs/wer",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			r.Corpus = args[0]
			rates, err := speech.AdaptRecogniser(ctx, withCommon(r), options, out)
			if err != nil {
				return err
			}
			return rates.Print(stdout)
		}),
	}, outFlag(&out, true, "`DIR` for the matrix"), encoderFlags(&r.Encoder, &r.TunedFrom, speech.DefaultRecogniser), dataFlags(&r.Data), decodingFlags(&r.Decoding))
	command.Flags().StringSliceVar(&options.TestSpeakers, "test-speakers", nil, "`SPEAKERS` to hold out (default the test partition's, or 4 in 30, drawn by the seed)")
	command.Flags().IntVar(&options.Epochs, "epochs", options.Epochs, "most passes over each training set")
	command.Flags().IntVar(&options.Blocks, "blocks", options.Blocks, "how many of the top blocks to train")
	command.Flags().Float64Var(&options.Rate, "lr", options.Rate, "peak learning rate")
	return command
}
