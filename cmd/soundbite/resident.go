package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"soundbite/internal/model"
	"soundbite/internal/model/recipe"
	"soundbite/internal/use/resident"
)

// serveFeaturesCommand is what Python's Extractor starts. It is hidden, as it changes with that package.
func serveFeaturesCommand() *cobra.Command {
	var r recipe.Recipe
	var socket string
	return bind(&cobra.Command{
		Use:     "serve-features",
		Short:   "Keep encoders loaded for Python's Extractor, until standard input ends",
		Example: "  soundbite serve-features --features acoustic --files-socket private/socket",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			ctx, stop := context.WithCancel(ctx)
			defer stop()
			go stopAtEOF(stop)
			return serveFeatures(ctx, withCommon(r), socket)
		}),
	}, featureFlags(&r.System), decodingFlags(&r.Decoding), filesSocketFlag(&socket))
}

func filesSocketFlag(socket *string) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.StringVar(socket, "files-socket", "", "the `PATH` at which the Python package asks about files")
		cobra.CheckErr(flags.MarkHidden("files-socket"))
	}
}

// stopAtEOF waits for standard input to end, as it does when a parent program dies.
func stopAtEOF(stop func()) {
	_, _ = io.Copy(io.Discard, os.Stdin) // a failure ends it too
	stop()
}

func serveFeatures(ctx context.Context, r recipe.Recipe, socket string) error {
	plan, err := r.ForFeatures()
	if err != nil {
		return err
	}
	extractor, err := model.OpenExtractorForSamples(ctx, plan)
	if err != nil {
		return err
	}
	defer extractor.Close()
	stop, err := resident.Listen(ctx, socket, resident.Extracting(extractor, plan))
	if err != nil {
		return err
	}
	defer stop()
	fmt.Fprintf(stdout, "Listening on unix:%s\n", socket)
	_ = stdout.Flush() // execute reports a failure
	<-ctx.Done()
	return nil
}
