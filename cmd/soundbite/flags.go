package main

import (
	"fmt"
	"os"

	"soundbite/internal/model/recipe"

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
}

// withCommon adds the common flags to a recipe.
func withCommon(r recipe.Recipe) recipe.Recipe {
	r.Precision, r.Seed, r.SkipBad, r.Machine = common.precision, common.seed, common.skipBad, common.Machine
	if !common.quiet {
		r.Log = os.Stderr
	}
	return r
}

// flagGroup binds some of a recipe's fields to flags of the same names.
type flagGroup func(flags *pflag.FlagSet, r *recipe.Recipe)

func bind(command *cobra.Command, r *recipe.Recipe, groups ...flagGroup) *cobra.Command {
	command.Flags().SortFlags = false
	for _, group := range groups {
		group(command.Flags(), r)
	}
	return command
}

func layoutFlags(flags *pflag.FlagSet, r *recipe.Recipe) {
	flags.StringVar(&r.Pattern, "pattern", "", "`PATTERN` of the paths in a folder of audio, such as '{label}/{speaker}_*'")
	flags.StringArrayVar(&r.Labels, "labels", nil, "`TABLE` whose columns are joined by file name or by speaker (repeatable; may have wildcards)")
}

func rowFlags(flags *pflag.FlagSet, r *recipe.Recipe) {
	layoutFlags(flags, r)
	flags.StringArrayVar(&r.Where, "where", nil, "keep the rows with `COLUMN=VALUE` (repeatable)")
	flags.StringVar(&r.Group, "group", "", "`COLUMN` that names the speaker (default speaker); file makes each recording a speaker")
}

func labelFlags(flags *pflag.FlagSet, r *recipe.Recipe) {
	flags.StringVar(&r.Target, "target", "", "`COLUMN` that holds the label (default label); evaluate and train take several, as A,B,C")
	flags.StringArrayVar(&r.Map, "map", nil, "rename a label, as `OLD=NEW`; *=NEW renames all others; or give a table from scale --out (repeatable)")
	flags.StringSliceVar(&r.Partitions, "partitions", nil, "use these `PARTITIONS`, such as train,test")
}

func repeatsFlag(flags *pflag.FlagSet, r *recipe.Recipe) {
	flags.BoolVar(&r.DropRepeats, "drop-repeats", false, "keep one of each set of copies of a recording, and none if their labels disagree")
}

func encoderFlag(standard string) flagGroup {
	return func(flags *pflag.FlagSet, r *recipe.Recipe) {
		flags.StringArrayVar(&r.Encoder, "encoder", nil, "`[NAME=]ENCODER`: a checkpoint, a folder or a Hugging Face name (repeatable; default "+standard+")")
	}
}

func featureFlags(flags *pflag.FlagSet, r *recipe.Recipe) {
	encoderFlag(recipe.DefaultEncoder)(flags, r)
	flags.StringArrayVar(&r.Features, "features", nil, "`LIST` of feature sets, such as block3..block8,acoustic,cbp(block2,block4,1000)")
	flags.StringArrayVar(&r.Pool, "pool", nil, "`POOL`: meanstd (default), mean, chunks (of 5s), chunks:500ms (default for rnn1 and rnn2) or frames")
	flags.BoolVar(&r.KeepPadding, "keep-padding", false, "keep the frames that a network computes beyond the ends of the audio")
	flags.StringVar(&r.ClipLength, "clip-length", "", "cut pauses, and run the encoder in windows of this `LENGTH`, such as 2s (in training, by default that of the clips)")
	flags.StringVar(&r.Adapt, "adapt", "", "standardise within each speaker, known by name (speaker) or found by voice (cluster)")
}

func decodingFlags(flags *pflag.FlagSet, r *recipe.Recipe) {
	flags.IntVar(&r.Beam, "beam", 0, "hypotheses that a recogniser's beam search keeps")
	flags.StringVar(&r.LM, "lm", "", "language model for the beam search, as an `ARPA` file")
	flags.Var(optional[float64]{&r.LMWeight}, "lm-weight", "weight of the language model")
	flags.Var(optional[float64]{&r.WordScore}, "word-score", "score that each word gains under the language model")
}

func trainingFlags(flags *pflag.FlagSet, r *recipe.Recipe) {
	featureFlags(flags, r)
	flags.StringArrayVar(&r.Classifier, "classifier", nil, "`LIST` of ridge (default), svm, smo, pls, svr, rnn1, rnn2, cnnrnn, finetune, with settings as in svm(c=0.125)")
	flags.Var(optional[int]{&r.Augment}, "augment", fmt.Sprintf("degraded copies of each training clip; 0 for none (default %d)", recipe.DefaultAugment))
	flags.StringVar(&r.Noise, "noise", "", "`CORPUS` of real backgrounds, for the copies and for --stress")
	flags.BoolVar(&r.WholeClips, "whole-clips", false, "give the encoder each clip as it is, with its pauses and at its full length")
	flags.StringVar(&r.Window, "window", "", "train on windows of the clips, of this `LENGTH`, such as 3s")
	flags.StringVar(&r.Overlay, "overlay", "", "the `CLASS` of a sound that can lie under the others, which then take its label")
	flags.BoolVar(&r.RawScores, "raw-scores", false, "keep the classifier's own scores, in place of calibrated probabilities")
	flags.BoolVar(&r.Regress, "regress", false, "read the labels as numbers")
	flags.StringVar(&r.Split, "split", "", "loso, kfold:N, column:NAME or partition (default loso, or kfold:10 past 100 speakers; for train and with --test, partition)")
	flags.IntVar(&r.InnerFolds, "inner-folds", 0, "speaker folds on which to choose (default one a speaker up to 10 speakers, else 5)")
	unitFlag(flags, r)
	flags.StringVar(&r.Positive, "positive", "", "of two classes, the `CLASS` to detect, at a threshold chosen on inner folds (with --unit, default the rarer)")
	flags.Float64Var(&r.Sensitivity, "sensitivity", 0, "choose the threshold to find this `SHARE` of the positive class (default the best balanced accuracy)")
	labelFlags(flags, r)
	repeatsFlag(flags, r)
	rowFlags(flags, r)
	decodingFlags(flags, r)
}

func unitFlag(flags *pflag.FlagSet, r *recipe.Recipe) {
	flags.StringVar(&r.Unit, "unit", "", "make one decision for each value of a `COLUMN`, such as speaker, from all its clips")
}

func targetFlag(flags *pflag.FlagSet, r *recipe.Recipe) {
	flags.StringVar(&r.Target, "target", "", "of a model with several targets, predict only this `COLUMN`")
}

func byFlag(flags *pflag.FlagSet, r *recipe.Recipe) {
	flags.StringSliceVar(&r.By, "by", nil, "also score by the values of these `COLUMNS`")
}

func submissionFlag(flags *pflag.FlagSet, r *recipe.Recipe) {
	flags.StringVar(&r.Submission, "submission", "", "write a challenge's `FORMAT`: compare2015 or eat2018")
}

func evaluationFlags(flags *pflag.FlagSet, r *recipe.Recipe) {
	trainingFlags(flags, r)
	flags.StringVar(&r.Test, "test", "", "another `CORPUS` as the test partition")
	flags.IntVar(&r.Seeds, "seeds", 0, "repeat with so many seeds, and report the spread")
	flags.StringSliceVar(&r.Covariates, "covariates", nil, "score these `COLUMNS` alone, and say what the audio adds to them")
	flags.BoolVar(&common.NoAudio, "no-audio", false, "put no playable clips in the report")
	flags.BoolVar(&r.Stress, "stress", false, "also score with pauses, a telephone line, noise, a room and long recordings")
	byFlag(flags, r)
	submissionFlag(flags, r)
}

func shardFlag(flags *pflag.FlagSet, _ *recipe.Recipe) {
	flags.StringVar(&common.Shard, "shard", "", "do share `I/N` of the work; the same command without it then finishes")
	flags.BoolVar(&common.DryRun, "dry-run", false, "check the command, the corpus and the encoders, and compute nothing")
}

func outFlag(out *string, required bool, usage string) flagGroup {
	return func(flags *pflag.FlagSet, _ *recipe.Recipe) {
		flags.StringVarP(out, "out", "o", "", usage)
		if required {
			cobra.CheckErr(cobra.MarkFlagRequired(flags, "out"))
		}
		flags.BoolVar(&common.Overwrite, "overwrite", false, "replace what another run left at --out")
	}
}
