package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/internal/format/timeline"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/modelfile"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/use/run"
)

// predictionsStart matches predictions in every format but Audacity's, which cannot be told from a user's own labels.
const predictionsStart = `^(file,start,end,(channel,)?predicted|unit,label,predicted|\{"file":.*"predicted":|(?i:@relation) '?ComParE2015_Eating_Predictions|'[^']*';'[^']*'\n)`

var predictionFormats = append([]string{"csv", "jsonl"}, timeline.Formats...)

// predicting is what the command predict was asked for.
type predicting struct {
	use    recipe.Use
	format string
	raw    audio.Raw
	model  *pipeline.Model
}

func predictCommand() *cobra.Command {
	var r recipe.Recipe
	var p predicting
	var out string
	command := bind(&cobra.Command{
		Use:   "predict MODEL CORPUS|AUDIO...|-",
		Short: "Apply a model to recordings, folders, manifests or a live stream",
		Example: `  soundbite predict eating.model clip.wav more-clips/
  soundbite predict eating.model lunch.mp3 --events --out lunch.TextGrid
  arecord -q -f S16_LE -r 16000 -t raw | soundbite predict eating.model - --raw s16le --window 3s
  soundbite predict eating.model iHEARu-EAT --where partition=test --submission eat2018`,
		Args: cobra.MinimumNArgs(2),
		RunE: action(func(ctx context.Context, args []string) error {
			p.use.Recipe, p.format = withCommon(r), cmp.Or(p.format, formatOf(out))
			return deliver(out, predictionsStart, func() (write func(io.Writer) error, err error) {
				if p.model, err = modelfile.Load(args[0]); err != nil {
					return nil, err
				}
				if err := p.narrow(); err != nil {
					return nil, err
				}
				if len(args) == 2 && isStream(args[1]) {
					return func(w io.Writer) error { return p.listen(ctx, w, args[1]) }, nil
				}
				if p.raw.Encoding != "" {
					return nil, recipe.Usage(errors.New("--raw describes a stream: give - or a named pipe as the one input"))
				}
				predictions, err := run.Predict(ctx, p.model, args[1:], p.use)
				return func(w io.Writer) error { return p.write(ctx, w, predictions) }, err
			})
		}),
	}, &r, outFlag(&out, false, "`FILE` for the predictions (default stdout)"), unitFlag, targetFlag, submissionFlag, rowFlags, encoderFlag("the model's own"))
	flags := command.Flags()
	flags.DurationVar(&p.use.Window, "window", 0, "give a timeline, in windows of this length, such as 3s")
	flags.DurationVar(&p.use.Hop, "hop", 0, "time from one window's start to the next's (default the window; with --events, a third of it)")
	flags.BoolVar(&p.use.Events, "events", false, "join overlapping windows into stretches of one class")
	flags.Var(choice{&p.format, predictionFormats}, "format", strings.Join(predictionFormats, ", ")+" (default by the name of --out, else csv)")
	flags.StringVar(&p.raw.Encoding, "raw", "", "the stream has no header, and samples in this `ENCODING`, such as s16le or f32le")
	flags.IntVar(&p.raw.Rate, "rate", encoder.SampleRate, "samples a second of a --raw stream")
	flags.IntVar(&p.raw.Channels, "channels", 1, "channels of a --raw stream")
	flags.StringArrayVar(&p.use.Tables, "table", nil, "feature table of the new clips, for a model trained on file(`PATH`) (repeatable)")
	flags.StringVar(&r.LM, "lm", "", "the model's language model, if that `ARPA` file has moved")
	return command
}

// narrow keeps the target asked for, and checks that the output has room for what remains.
func (p *predicting) narrow() (err error) {
	if p.model, err = p.model.Only(p.use.Target); err != nil {
		return err
	}
	switch {
	case p.use.Unit != "" && (p.format != "csv" || p.use.Submission != "" || p.use.Events):
		return recipe.Usage(errors.New("--unit writes decisions as CSV (leave out --format, --submission and --events)"))
	case p.use.Unit != "":
		return p.model.Single("--unit")
	case p.use.Submission != "" || slices.Contains(timeline.Formats, p.format):
		return p.model.Single(cmp.Or(p.use.Submission, p.format))
	}
	return nil
}

func formatOf(name string) string {
	if strings.EqualFold(filepath.Ext(name), ".jsonl") {
		return "jsonl"
	}
	return cmp.Or(timeline.FormatOf(name), "csv")
}

func isStream(input string) bool {
	info, err := os.Stat(input)
	return input == "-" || err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func (p predicting) write(ctx context.Context, w io.Writer, predictions prediction.Table) error {
	switch {
	case p.use.Unit != "":
		decisions, err := run.Decide(p.model, predictions, p.use.Unit)
		if err != nil {
			return err
		}
		return decisions.WriteDecisions(w)
	case p.use.Submission != "":
		return prediction.WriteSubmission(w, p.use.Submission, predictions)
	case p.format == "csv":
		return predictions.WritePlainCSV(w)
	case p.format == "jsonl":
		return predictions.WriteJSONL(w)
	}
	first := predictions.Rows[0]
	t := timeline.Timeline{Audio: first.File}
	for _, row := range predictions.Rows {
		if row.File != first.File || row.Channel != first.Channel {
			return fmt.Errorf("%s holds one recording, and there are %s and %s (predict each by itself)", p.format, first.Clip(), row.Clip())
		}
		if row.End == 0 {
			var err error
			if row.End, err = audio.Duration(ctx, row.File); err != nil {
				return fmt.Errorf("%w (for %s, pass --events or --window)", err, p.format)
			}
		}
		t.Seconds, t.Stretches = max(t.Seconds, row.End), append(t.Stretches, timeline.Stretch{Start: row.Start, End: row.End, Class: row.Predicted})
	}
	return timeline.Write(w, p.format, t)
}

// listen writes each row of a stream as it comes, if the format allows.
func (p predicting) listen(ctx context.Context, w io.Writer, name string) (err error) {
	stream := os.Stdin
	if name != "-" {
		if stream, err = os.Open(name); err != nil {
			return err
		}
		defer stream.Close()
	}
	if p.raw.Encoding == "" {
		p.raw = audio.Raw{}
	}
	held, begun := prediction.Table{Classes: p.model.Classes}, false
	err = run.Listen(ctx, p.model, p.use, name, stream, p.raw, func(row prediction.Row) error {
		if held.Rows = append(held.Rows, row); p.use.Submission+p.use.Unit != "" || slices.Contains(timeline.Formats, p.format) {
			return nil
		}
		if begun && p.format == "csv" {
			err = held.AppendPlainCSV(w)
		} else {
			err = p.write(ctx, w, held)
		}
		held.Rows, begun = nil, true
		return cmp.Or(err, stdout.Flush())
	})
	if err != nil || len(held.Rows) == 0 {
		return err
	}
	return p.write(ctx, w, held)
}
