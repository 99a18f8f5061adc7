package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"soundbite/encoder"
	"soundbite/internal/model"
	"soundbite/internal/model/modelfile"
	"soundbite/internal/model/recipe"
	"soundbite/internal/use/resident"
	"soundbite/internal/use/serve"
)

func serveCommand() *cobra.Command {
	var use recipe.Use
	var address, files string
	var tied bool
	limits := serve.DefaultLimits
	command := bind(&cobra.Command{
		Use:     "serve MODEL",
		Short:   "Answer predictions over HTTP, and on a small page",
		Example: "  soundbite serve eating.model\n  curl --data-binary @clip.wav http://127.0.0.1:8417/predict",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			if limits.Bytes <= 0 || limits.Audio <= 0 || limits.Upload <= 0 || limits.Requests <= 0 {
				return recipe.Usage(errors.New("every limit must be above 0"))
			}
			ctx, stop := context.WithCancel(ctx)
			defer stop()
			if tied {
				go stopAtEOF(stop)
			}
			return serveModel(ctx, args[0], useWithCommon(use), address, files, limits)
		}),
	}, overrideFlags(&use.Overrides), filesSocketFlag(&files))
	flags := command.Flags()
	flags.StringVar(&address, "listen", "127.0.0.1:8417", "`HOST:PORT`, or unix:PATH")
	flags.Int64Var(&limits.Bytes, "max-bytes", limits.Bytes, "the largest body")
	flags.DurationVar(&limits.Audio, "max-audio", limits.Audio, "the longest recording")
	flags.DurationVar(&limits.Upload, "max-upload", limits.Upload, "the longest that a request may take to arrive")
	flags.IntVar(&limits.Requests, "max-requests", limits.Requests, "the most requests in hand at once")
	flags.BoolVar(&tied, "until-eof", false, "stop when standard input ends, as it does when a parent program dies")
	return command
}

// serveModel prints the address once the model is ready to answer.
func serveModel(ctx context.Context, path string, use recipe.Use, address, files string, limits serve.Limits) error {
	m, err := modelfile.Load(path)
	if err != nil {
		return err
	}
	predictor, err := m.OpenForSamples(ctx, use)
	if err != nil {
		return err
	}
	defer predictor.Close()
	// The first clip loads the weights, which no client should wait for.
	if _, err := predictor.Predict(ctx, model.Audio{Samples: make([]float32, encoder.SampleRate)}); err != nil {
		return err
	}
	if files != "" {
		stop, err := resident.Listen(ctx, files, resident.Predicting(predictor, use))
		if err != nil {
			return err
		}
		defer stop()
	}
	network, scheme := "tcp", "http://"
	if path, local := strings.CutPrefix(address, "unix:"); local {
		network, scheme, address = "unix", "unix:", path
	}
	listener, err := new(net.ListenConfig).Listen(ctx, network, address)
	if err != nil {
		return fmt.Errorf("%w (give another --listen)", err)
	}
	fmt.Fprintf(stdout, "Listening on %s%s\n", scheme, listener.Addr())
	_ = stdout.Flush() // execute reports a failure
	return serve.Serve(ctx, listener, predictor, limits)
}
