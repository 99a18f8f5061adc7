package main

import (
	"fmt"
	"os"

	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/progress"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// common holds the flags that every command takes.
var common struct {
	recipe.Machine
	precision string
	seed      int
	skipBad   bool
	quiet     bool
}

func machineFlags(flags *pflag.FlagSet) {
	flags.StringVar(&common.Device, "device", "auto", "auto, cpu, cuda, or a list such as cuda:0,cuda:1")
	flags.IntVar(&common.Threads, "threads", 0, "cores to use (default all)")
	flags.StringVar(&common.precision, "precision", "", "arithmetic of the encoders: float32, tf32, bfloat16, int8, or auto for the fastest (default auto to evaluate and train, else float32)")
	flags.IntVar(&common.seed, "seed", 0, "seed of all that is random")
	flags.BoolVar(&common.skipBad, "skip-bad", false, "leave out clips that cannot be used, instead of failing")
	flags.BoolVar(&common.NoCache, "no-cache", false, "neither read nor fill the feature cache")
	flags.BoolVarP(&common.quiet, "quiet", "q", false, "show no progress or notes")
	flags.DurationVar(&progress.LineInterval, "progress-every", progress.LineInterval, "for the Python package, which redraws one line")
	cobra.CheckErr(flags.MarkHidden("progress-every"))
}

// machine returns what the common flags say of it.
func machine() recipe.Machine {
	m := common.Machine
	if !common.quiet {
		m.Log = os.Stderr
	}
	return m
}

// withCommon adds the common flags to a recipe.
func withCommon(r recipe.Recipe) recipe.Recipe {
	r.Precision, r.Seed, r.SkipBad, r.Machine = common.precision, common.seed, common.skipBad, machine()
	return r
}

// useWithCommon adds them to the use of a model.
func useWithCommon(use recipe.Use) recipe.Use {
	use.Precision, use.SkipBad, use.Machine = common.precision, common.skipBad, machine()
	return use
}

// flagGroup binds some options to flags of the same names.
type flagGroup func(flags *pflag.FlagSet)

func bind(command *cobra.Command, groups ...flagGroup) *cobra.Command {
	command.Flags().SortFlags = false
	for _, group := range groups {
		group(command.Flags())
	}
	return command
}

func layoutFlags(rows *recipe.Rows) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.StringVar(&rows.Pattern, "pattern", "", "`PATTERN` of the paths in a folder of audio, such as '{label}/{speaker}_*'")
		flags.StringArrayVar(&rows.Labels, "labels", nil, "`TABLE` whose columns are joined by file name or by speaker (repeatable; may have wildcards)")
	}
}

func rowFlags(rows *recipe.Rows) flagGroup {
	return func(flags *pflag.FlagSet) {
		layoutFlags(rows)(flags)
		flags.StringArrayVar(&rows.Where, "where", nil, "keep the rows with `COLUMN=VALUE` (repeatable)")
		flags.StringVar(&rows.Group, "group", "", "`COLUMN` that names the speaker (default speaker); file holds out whole recordings instead")
	}
}

// dataFlags choose a corpus's rows and labels.
func dataFlags(data *recipe.Data) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.StringVar(&data.Target, "target", "", "`COLUMN` that holds the label (default label); evaluate and train take several, as A,B,C")
		flags.StringArrayVar(&data.Map, "map", nil, "rename a label, as `OLD=NEW`; *=NEW renames all others; or give a table from scale --out (repeatable)")
		flags.StringSliceVar(&data.Partitions, "partitions", nil, "use these `PARTITIONS`, such as train,test")
		rowFlags(&data.Rows)(flags)
	}
}

func repeatsFlag(data *recipe.Data) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.BoolVar(&data.DropRepeats, "drop-repeats", false, "keep one of each set of copies of a recording, and none if their labels disagree")
	}
}

func encoderFlags(encoders *[]string, tunedFrom *string, standard string) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.StringArrayVar(encoders, "encoder", nil, "`[NAME=]ENCODER`: a checkpoint, a folder or a Hugging Face name (repeatable; default "+standard+")")
		flags.StringVar(tunedFrom, "tuned-from", "", "the `ENCODER` that a fine-tuned --encoder was made from, if that has moved")
	}
}

// overrideFlags say where a model's files have moved.
func overrideFlags(overrides *recipe.Overrides) flagGroup {
	return func(flags *pflag.FlagSet) {
		encoderFlags(&overrides.Encoder, &overrides.TunedFrom, "the model's own")(flags)
		flags.StringVar(&overrides.LM, "lm", "", "the model's language model, if that `ARPA` file has moved")
	}
}

func featureFlags(system *recipe.System) flagGroup {
	return func(flags *pflag.FlagSet) {
		encoderFlags(&system.Encoder, &system.TunedFrom, recipe.DefaultEncoder)(flags)
		flags.StringArrayVar(&system.Features, "features", nil, "`LIST` of feature sets, such as block3..block8,acoustic,cbp(block2,block4,1000)")
		flags.StringArrayVar(&system.Pool, "pool", nil, "`POOL`: meanstd (default), mean, chunks (of 5s), chunks:500ms (default for rnn1 and rnn2) or frames")
		flags.BoolVar(&system.KeepPadding, "keep-padding", false, "keep the frames that a network computes beyond the ends of the audio")
		flags.StringVar(&system.ClipLength, "clip-length", "", "cut pauses, and run the encoder in windows of this `LENGTH`, such as 2s (in training, by default that of the clips)")
		flags.StringVar(&system.Pauses, "pauses", "", "`RULE` for pauses and silence: background (default), or loudness, which cuts quiet sounds too")
		flags.StringVar(&system.Adapt, "adapt", "", "standardise within each speaker, known by name (speaker) or found by voice (cluster)")
	}
}

func decodingFlags(decoding *recipe.Decoding) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.IntVar(&decoding.Beam, "beam", 0, "hypotheses that a recogniser's beam search keeps")
		flags.StringVar(&decoding.LM, "lm", "", "language model for the beam search, as an `ARPA` file")
		flags.Var(optional[float64]{&decoding.LMWeight}, "lm-weight", "weight of the language model")
		flags.Var(optional[float64]{&decoding.WordScore}, "word-score", "score that each word gains under the language model")
	}
}

func trainingFlags(r *recipe.Recipe) flagGroup {
	return func(flags *pflag.FlagSet) {
		featureFlags(&r.System)(flags)
		flags.StringArrayVar(&r.Classifier, "classifier", nil, "`LIST` of ridge (default), svm, smo, pls, svr, rnn1, rnn2, cnnrnn, finetune, with settings as in svm(c=0.125)")
		flags.Var(optional[int]{&r.Augment}, "augment", fmt.Sprintf("degraded copies of each training clip; 0 for none (default %d)", recipe.DefaultAugment))
		flags.StringVar(&r.Noise, "noise", "", "`CORPUS` of real backgrounds, for the copies and for --stress")
		flags.BoolVar(&r.WholeClips, "whole-clips", false, "give the encoder each clip as it is, with its pauses and at its full length")
		flags.StringVar(&r.Window, "window", "", "train on windows of the clips, of this `LENGTH`, such as 3s")
		flags.StringVar(&r.Overlay, "overlay", "", "the `CLASS` of a sound that can lie under the others, which then take its label")
		flags.BoolVar(&r.RawScores, "raw-scores", false, "keep the classifier's own scores, in place of calibrated probabilities")
		flags.BoolVar(&r.Regress, "regress", false, "read the labels as numbers")
		flags.StringVar(&r.Split, "split", "", "loso, kfold:N, column:NAME, partition, or time:N for blocks of time within each recording (default loso, or kfold:10 past 100 speakers; for train and with --test, partition)")
		flags.IntVar(&r.InnerFolds, "inner-folds", 0, "speaker folds on which to choose (default one a speaker up to 10, else 5; 3 with no choice or with --overlay)")
		flags.StringVar(&r.Balance, "balance", "", "when to give the folds one mix of labels: eager, or never (default where labels go with speakers beyond chance)")
		unitFlag(&r.Unit)(flags)
		flags.StringVar(&r.Positive, "positive", "", "of two classes, the `CLASS` to detect, at a threshold chosen on inner folds (with --unit, default the rarer)")
		flags.Float64Var(&r.Sensitivity, "sensitivity", 0, "choose the threshold to find this `SHARE` of the positive class (default the best balanced accuracy)")
		dataFlags(&r.Data)(flags)
		repeatsFlag(&r.Data)(flags)
		decodingFlags(&r.Decoding)(flags)
	}
}

func evaluationFlags(r *recipe.Recipe) flagGroup {
	return func(flags *pflag.FlagSet) {
		trainingFlags(r)(flags)
		flags.StringVar(&r.Test, "test", "", "another `CORPUS` as the test partition")
		flags.IntVar(&r.Seeds, "seeds", 0, "repeat with so many seeds, and report the spread")
		flags.StringSliceVar(&r.Covariates, "covariates", nil, "score these `COLUMNS` alone, and say what the audio adds to them")
		flags.BoolVar(&common.NoAudio, "no-audio", false, "put no playable clips in the report")
		flags.BoolVar(&r.Stress, "stress", false, "also score with pauses, a telephone line, noise, a room and long recordings")
		byFlag(&r.By)(flags)
		submissionFlag(&r.Submission)(flags)
	}
}

func unitFlag(unit *string) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.StringVar(unit, "unit", "", "make one decision for each value of a `COLUMN`, such as speaker, from all its clips")
	}
}

func byFlag(columns *[]string) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.StringSliceVar(columns, "by", nil, "also score by the values of these `COLUMNS`")
	}
}

func submissionFlag(format *string) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.Var(choice{format, prediction.SubmissionFormats}, "submission", "write a challenge's `FORMAT`: compare2015 or eat2018")
	}
}

func shardFlag(flags *pflag.FlagSet) {
	flags.StringVar(&common.Shard, "shard", "", "do share `I/N` of the work; the same command without it then finishes")
	flags.BoolVar(&common.DryRun, "dry-run", false, "check the command, the corpus and the encoders, and compute nothing")
}

func outFlag(out *string, required bool, usage string) flagGroup {
	return func(flags *pflag.FlagSet) {
		flags.StringVarP(out, "out", "o", "", usage)
		if required {
			cobra.CheckErr(cobra.MarkFlagRequired(flags, "out"))
		}
		flags.BoolVar(&common.Overwrite, "overwrite", false, "replace what another run left at --out")
	}
}
