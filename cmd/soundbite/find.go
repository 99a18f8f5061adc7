package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"soundbite/corpus"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/find"
)

// matchesStart matches no timeline, as the user may have corrected it.
const matchesStart = `^(file,start,end,(channel,)?score\n|\{"file":.*,"score":[^,]*\}\n)`

func findCommand() *cobra.Command {
	var q find.Query
	var out string
	var format outputFormat
	var like likeFlag
	return bind(&cobra.Command{
		Use:   "find RECORDING... --like EXAMPLES...",
		Short: "Rank the stretches of recordings that are most like some examples of a sound",
		Example: `  soundbite find night.m4a --like coughs/ --top 50
  soundbite find lunch.wav --like my-corpus --label Crisp --out lunch.TextGrid
  soundbite find recordings/ --like slam1.wav slam2.wav --label door --format audacity --out recordings/`,
		Args: cobra.MinimumNArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			if q.Top < 1 {
				return recipe.Usage(errors.New("--top is 1 or more"))
			}
			var inputs []string
			inputs, q.Like = like.divide(args)
			q.Precision, q.SkipBad, q.Machine = common.precision, common.skipBad, machine()
			format.name = cmp.Or(format.name, formatOf(out))
			if format.isTimeline() {
				return findTimelines(ctx, inputs, q, format.name, out)
			}
			return deliver(out, matchesStart, func() (func(io.Writer) error, error) {
				found, err := find.Files(ctx, inputs, q)
				if format.name == "jsonl" {
					return found.WriteJSONL, err
				}
				return found.WriteCSV, err
			})
		}),
	}, like.bind, queryFlags(&q), formatFlag(&format),
		outFlag(&out, false, "`FILE` for the stretches (default stdout), or a folder for each recording's timeline"))
}

func queryFlags(q *find.Query) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.IntVar(&q.Top, "top", find.DefaultTop, "how many stretches to give")
		flags.StringVar(&q.Label, "label", "", "the sound's `LABEL`, which picks among labelled examples (default theirs, else found)")
		flags.StringArrayVar(&q.Where, "where", nil, "keep the examples with `COLUMN=VALUE` (repeatable)")
		encoderFlags(&q.Encoder, &q.TunedFrom, find.DefaultEncoder)(flags)
		flags.StringArrayVar(&q.Features, "features", nil, "the feature `SET` to compare, such as concat(block1,block2)")
	}
}

// likeFlag also takes the arguments after it, since a shell turns --like *.wav into several.
type likeFlag struct {
	flags *pflag.FlagSet
	paths []string
	// before counts the arguments that precede its first use.
	before int
}

func (l *likeFlag) bind(flags *pflag.FlagSet) {
	l.flags = flags
	flags.Var(l, "like", "`EXAMPLES` of the sound: audio files, folders, corpora or timelines")
	cobra.CheckErr(cobra.MarkFlagRequired(flags, "like"))
}

func (l *likeFlag) Set(path string) error {
	if l.paths == nil {
		l.before = l.flags.NArg()
	}
	l.paths = append(l.paths, path)
	return nil
}

func (l *likeFlag) String() string { return strings.Join(l.paths, " ") }

func (*likeFlag) Type() string { return "stringArray" }

// divide takes all arguments for recordings if the flag came first.
func (l *likeFlag) divide(args []string) (recordings, examples []string) {
	if l.before == 0 {
		return args, l.paths
	}
	return args[:l.before], append(l.paths, args[l.before:]...)
}

func findTimelines(ctx context.Context, inputs []string, q find.Query, format, out string) error {
	recordings, err := find.Gather(inputs, q)
	if err != nil {
		return err
	}
	files, err := timelineFiles(recordings, format, out)
	if err != nil {
		return err
	}
	found, err := find.Search(ctx, recordings, q)
	if err != nil {
		return err
	}
	for _, file := range files {
		rows := stretchesIn(file.recording, found)
		if len(rows) == 1 && len(files) > 1 { // nothing to correct
			continue
		}
		timeline := prediction.Table{Rows: rows}
		if err := file.to.write(func(w io.Writer) error { return timeline.Write(w, format) }); err != nil {
			return err
		}
		if len(files) > 1 {
			note("%s has %s.", file.to.Path, wording.Counted(len(rows)-1, "label"))
		}
	}
	return nil
}

// stretchesIn returns a row without a class that spans the recording, and then one for each of its matches.
func stretchesIn(recording corpus.Clip, found find.Result) []prediction.Row {
	rows := []prediction.Row{{File: recording.Path, End: found.Seconds[recording.Path]}}
	for _, m := range lists.Where(found.Matches, func(m find.Match) bool { return m.Path == recording.Path }) {
		rows = append(rows, prediction.Row{File: m.Path, Start: m.Start, End: m.End, Predicted: found.Label})
	}
	return rows
}
