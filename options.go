package soundbite

import (
	"time"

	"soundbite/internal/model/recipe"
)

// Recipe says what to compute. Its fields are the command line's flags, and zero values their defaults. They
// are sorted by concern, and each can be named directly:
//
//	soundbite.Recipe{Corpus: "my-corpus", Features: []string{"acoustic"}, Split: "kfold:5", Threads: 4}
type Recipe struct {
	// Version is that of the file that it was read from.
	Version int
	Data
	System
	Protocol
	Machine
}

type (
	// Data says what is learnt from: Corpus or Corpora, Test, Pattern, Labels, Group, Where, SkipBad, Partitions,
	// DropRepeats, Target, Map, Regress, Window, Overlay, Augment and Noise.
	Data = recipe.Data
	// System says what turns a clip into scores: Encoder, TunedFrom, a Grid or several Grids, KeepPadding, Precision,
	// Adapt, ClipLength, Pauses, WholeClips, RawScores, Beam, LM, LMWeight, WordScore and Seed.
	System = recipe.System
	// Grid stands for every combination of its Features, Pool and Classifier, under a Name.
	Grid = recipe.Grid
	// Protocol says how systems are judged: Split, InnerFolds, Balance, Seeds, By, Submission, Stress, Unit, Positive,
	// Sensitivity and Covariates.
	Protocol = recipe.Protocol
	// Machine says how to compute: Device, Threads, NoCache, Shard, Overwrite, NoAudio, DryRun, and a Log for progress.
	Machine = recipe.Machine
)

// LoadRecipe reads a recipe's TOML file.
func LoadRecipe(path string) (Recipe, error) {
	r, err := recipe.Load(path)
	return Recipe(r), err
}

// Text returns the recipe as a TOML file.
func (r Recipe) Text() string { return recipe.Recipe(r).Text() }

// Use says how to apply a [Model]. Its fields are the flags of predict.
type Use struct {
	// Target keeps one target of a model that has several.
	Target string
	// Window, if set, cuts each clip into a timeline of windows.
	Window time.Duration
	// Hop is the time from one window's start to the next's. It is the window by default, but Events
	// look closer where the class changes.
	Hop time.Duration
	// Events joins the windows into stretches of one class.
	Events bool
	// Threshold, unless it is 0, is the score that an event needs.
	Threshold float64
	// MaxGap is the longest interruption that an event outlasts, and MinDuration the least that it then lasts.
	MaxGap, MinDuration time.Duration

	// Unit asks [Model.Predict] for one row for each value of a column, which is then the row's File.
	Unit string
	// Pattern, Labels, Group, Where and SkipBad pick the clips of [Model.Predict].
	Pattern, Group string
	Labels, Where  []string
	SkipBad        bool

	// Encoder, TunedFrom and LM say where the model's files have moved.
	Encoder       []string
	TunedFrom, LM string
	// Tables replace, in order, those of a model trained on file(PATH).
	Tables    []string
	Precision string
	Machine
}

func (u Use) sorted() recipe.Use {
	return recipe.Use{
		Question: recipe.Question{
			Target: u.Target, Window: u.Window, Hop: u.Hop,
			Events: u.Events, Threshold: u.Threshold, MaxGap: u.MaxGap, MinDuration: u.MinDuration,
		},
		Unit:      u.Unit,
		Rows:      recipe.Rows{Pattern: u.Pattern, Labels: u.Labels, Group: u.Group, Where: u.Where, SkipBad: u.SkipBad},
		Overrides: recipe.Overrides{Precision: u.Precision, Encoder: u.Encoder, TunedFrom: u.TunedFrom, LM: u.LM, Tables: u.Tables},
		Machine:   u.Machine,
	}
}
