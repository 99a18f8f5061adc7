package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/model"
	"soundbite/internal/model/modelfile"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/use/predict"
)

// predictionsStart matches predictions in every format but Audacity's, which cannot be told from a user's own labels.
const predictionsStart = `^(file,start,end,(channel,)?predicted|unit,label,predicted|\{"file":.*"predicted":|(?i:@relation) '?ComParE2015_Eating_Predictions|'[^']*';'[^']*'\n)`

func predictCommand() *cobra.Command {
	var use recipe.Use
	var out string
	var format outputFormat
	var raw audio.Raw
	return bind(&cobra.Command{
		Use:   "predict MODEL CORPUS|AUDIO...|-",
		Short: "Apply a model to recordings, folders, manifests or a live stream",
		Example: `  soundbite predict eating.model clip.wav more-clips/
  soundbite predict eating.model lunch.mp3 --events --out lunch.TextGrid
  arecord -q -f S16_LE -r 16000 -t raw | soundbite predict eating.model - --raw s16le --window 3s
  soundbite predict eating.model iHEARu-EAT --where partition=test --submission eat2018`,
		Args: cobra.MinimumNArgs(2),
		RunE: action(func(ctx context.Context, args []string) error {
			to, err := newDestination(out, predictionsStart)
			if err != nil {
				return err
			}
			m, err := modelfile.Load(args[0])
			if err != nil {
				return err
			}
			use, inputs := useWithCommon(use), args[1:]
			format, err := format.settled(out, m, use)
			switch {
			case err != nil:
				return err
			case len(inputs) == 1 && isStream(inputs[0]):
				return listen(ctx, m, inputs[0], raw, use, format, to)
			case raw.Encoding != "":
				return recipe.Usage(errors.New("--raw describes a stream: give - or a named pipe as the one input"))
			}
			return predictFiles(ctx, m, inputs, use, format, to)
		}),
	}, outFlag(&out, false, "`FILE` for the predictions (default stdout)"), formatFlag(&format), submissionFlag(&format.submission),
		questionFlags(&use.Question), unitFlag(&use.Unit), rowFlags(&use.Rows), rawFlags(&raw), overrideFlags(&use.Overrides), tableFlag(&use.Tables))
}

func questionFlags(q *recipe.Question) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.DurationVar(&q.Window, "window", 0, "give a timeline, in windows of this length, such as 3s")
		flags.DurationVar(&q.Hop, "hop", 0, "time from one window's start to the next's (default the window; --events looks closer where the class changes)")
		flags.BoolVar(&q.Events, "events", false, "give stretches of one class")
		flags.Float64Var(&q.Threshold, "threshold", 0, "with --events, the `SCORE` that an event needs, such as 0.8")
		flags.DurationVar(&q.MaxGap, "max-gap", 0, "with --events, join two events of a class that are at most this far apart")
		flags.DurationVar(&q.MinDuration, "min-duration", 0, "with --events, drop the events that are then shorter than this")
		flags.StringVar(&q.Target, "target", "", "of a model with several targets, predict only this `COLUMN`")
	}
}

func rawFlags(raw *audio.Raw) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.StringVar(&raw.Encoding, "raw", "", "the stream has no header, and samples in this `ENCODING`, such as s16le or f32le")
		flags.IntVar(&raw.Rate, "rate", encoder.SampleRate, "samples a second of a --raw stream")
		flags.IntVar(&raw.Channels, "channels", 1, "channels of a --raw stream")
	}
}

func tableFlag(tables *[]string) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.StringArrayVar(tables, "table", nil, "feature table of the new clips, for a model trained on file(`PATH`) (repeatable)")
	}
}

func predictFiles(ctx context.Context, m *model.Model, inputs []string, use recipe.Use, format outputFormat, to destination) error {
	c, err := predict.Gather(m, inputs, use)
	if err != nil {
		return err
	}
	err = format.check(c.Clips)
	if err == nil && format.isTimeline() && !use.HasWindows() { // windows know where they end
		err = measureEnds(ctx, c.Clips)
	}
	if err != nil {
		return err
	}
	rows, err := predict.Corpus(ctx, m, c, use)
	if err != nil {
		return err
	}
	return to.write(func(w io.Writer) error { return format.write(w, rows) })
}

func isStream(input string) bool {
	info, err := os.Stat(input)
	return input == "-" || err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// listen writes each row of a stream as it comes, if the format allows. What was heard is kept however it ends.
func listen(ctx context.Context, m *model.Model, name string, raw audio.Raw, use recipe.Use, format outputFormat, to destination) error {
	pipe := predict.Pipe{Name: name, Reader: os.Stdin}
	if raw.Encoding != "" {
		pipe.Raw = raw
	}
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		pipe.Reader = file
	}
	m, err := m.Only(use.Target)
	if err != nil {
		return err
	}
	if err := predict.CheckUnits([]corpus.Clip{{File: name}}, use.Unit); err != nil {
		return err
	}
	if format.isTimeline() && !use.HasWindows() {
		use.Window = time.Hour // as a stream is cut anyway, but now each row says where it ends
	}
	heard := prediction.Table{Classes: m.Classes()}
	if format.goesByRow() {
		return to.record(func(w io.Writer) error { return predict.Listen(ctx, m, pipe, use, format.rowWriter(w, heard.Classes)) })
	}

	ended := predict.Listen(ctx, m, pipe, use, model.Collect(&heard.Rows))
	if len(heard.Rows) == 0 {
		return ended
	}
	return cmp.Or(ended, to.write(func(w io.Writer) error { return format.write(w, predict.Decide(m, heard, use.Unit)) }))
}
