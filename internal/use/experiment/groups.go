package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"soundbite/corpus"
	"soundbite/internal/judge/score"
	"soundbite/internal/judge/split"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
	"soundbite/internal/plumbing/wording"
)

// askedSplit reads the plan's split. Its Kind is empty if the plan names none.
func askedSplit(plan recipe.Plan) (split.Split, error) {
	if plan.Split == "" {
		return split.Split{}, nil
	}
	s, err := split.Parse(plan.Split)
	if s.Kind == split.Time && plan.Unit+plan.Adapt != "" {
		err = errors.New("--split time puts each recording in several folds, so it takes neither --unit nor --adapt")
	}
	return s, recipe.Usage(err)
}

// groups are clips whose Speaker names what the folds hold out.
type groups struct {
	clips   []corpus.Clip
	heldOut score.HeldOut
	// split is the one that was asked for, unless the groups allow less.
	split split.Split
}

// group keeps together the clips that must not be on two sides of a fold. Without speakers, those are the clips
// that evidently come from one recording.
func group(ctx context.Context, plan recipe.Plan, p purpose, s split.Split, e dataset.Examined, notes *progress.Notes) (groups, error) {
	// A detector may be trained on sounds without speakers, and on one person's overlay.
	detector := p == toTrain && plan.Overlay != ""
	byFile := e.Corpus.GroupsByFile() || detector && !slices.ContainsFunc(e.Clips, hasSpeaker)
	if s.Kind != split.Time && !byFile && !detector {
		return groups{e.Clips, score.Speakers, s}, nil
	}
	sources, err := e.Sources(ctx)
	switch {
	case err != nil:
		return groups{}, err
	case s.Kind == split.Time:
		return byTime(e.Clips, sources, s, plan.Regress)
	case byFile:
		return byRecording(e.Clips, sources, s, p, plan.Regress, notes)
	}
	return groups{split.SpreadLoneClasses(e.Clips, sources), score.Speakers, s}, nil
}

func hasSpeaker(clip corpus.Clip) bool { return clip.Speaker != "" }

func byTime(clips []corpus.Clip, sources []int, s split.Split, numeric bool) (groups, error) {
	clips = split.ByTime(clips, sources, s.Folds, numeric)
	if split.CountSpeakers(clips) < s.Folds {
		return groups{}, fmt.Errorf("--split %s needs %d clips or more of a class (pass --window 3s, to cut the recordings up)", s, s.Folds)
	}
	return groups{clips, score.Blocks, s}, nil
}

func byRecording(clips []corpus.Clip, sources []int, s split.Split, p purpose, numeric bool, notes *progress.Notes) (groups, error) {
	files := split.CountSpeakers(clips)
	clips = split.ByRecording(clips, sources)
	if recordings := split.CountSpeakers(clips); recordings < files {
		notes.Add("The %d files evidently come from %s, each of which stays in one fold.", files, score.Recordings.Counted(recordings))
	}
	if p == toScore {
		if err := checkPartitions(clips, s); err != nil {
			return groups{}, err
		}
	}
	// A class of one clip scores 0, and the report says why.
	lone := lists.Where(split.LoneClasses(clips), func(class string) bool {
		return len(lists.Where(clips, func(clip corpus.Clip) bool { return clip.Label == class })) > 1
	})
	switch {
	case numeric || len(lone) == 0:
	case p == toTrain || s.Kind == split.Partition:
		// Blocks of time may choose a setting, but must not give a score.
		clips, s.PartitionsOnly = split.SpreadLoneClasses(clips, sources), true
	default:
		return groups{}, fmt.Errorf("all clips of %s evidently come from one recording, so a model could pass by knowing the recording "+
			"(add other recordings, or pass --split time:5 for a score within the same ones)", wording.Listed(lone))
	}
	return groups{clips, score.Recordings, s}, nil
}

// checkPartitions refuses a recording that is both trained on and scored.
func checkPartitions(clips []corpus.Clip, s split.Split) error {
	side := func(clip corpus.Clip) string {
		if s.Kind != split.Partition && !dataset.IsTest(clip) {
			return corpus.Train
		}
		return clip.Partition
	}
	first := map[string]corpus.Clip{}
	for _, clip := range clips {
		other, seen := first[clip.Speaker]
		if !seen {
			first[clip.Speaker] = clip
		} else if side(other) != side(clip) {
			return fmt.Errorf("%s: %s (%s) evidently comes from the same recording as %s (%s), which would inflate the score "+
				"(pool them with --partitions train,test and leave out --split, or name the speakers with --group)",
				clip.Origin, clip.File, clip.Partition, other.File, other.Partition)
		}
	}
	return nil
}

// Without a choice, fewInnerFolds are enough for one temperature, and spare a network most of its inner fits.
// With an overlay, each of them holds out both parents of some mixtures.
const fewInnerFolds = 3

// completeSplit fills in what the plan leaves to the corpus.
func completeSplit(plan recipe.Plan, g groups, c *corpus.Corpus, chooses bool) split.Split {
	s, folds := g.split, foldsOfSeveral(plan, g.clips)
	switch {
	case s.Kind == split.Partition:
		s.Folds = folds
	case s.Kind == "" && folds > 0:
		s = split.Split{Kind: split.KFold, Folds: folds}
	case s.Kind == "":
		s = split.Default(g.clips)
	}
	s.Column, s.InnerFolds, s.Numeric = c.Key(s.Column), plan.InnerFolds, plan.Regress
	s.EagerBalance = plan.EagerBalance
	if !chooses || plan.Overlay != "" {
		s.InnerFolds = cmp.Or(s.InnerFolds, fewInnerFolds)
	}
	return s
}

// foldsOfSeveral returns a number of folds, if the plan needs several speakers in each, and otherwise 0.
func foldsOfSeveral(plan recipe.Plan, clips []corpus.Clip) int {
	switch {
	case plan.Adapt == feature.ByCluster: // to have voices to tell apart
		return min(max(2, split.CountSpeakers(clips)/3), 10)
	case plan.Overlay != "": // to hold out a speaker of the overlay together with one of the rest
		isOverlay := func(clip corpus.Clip) bool { return clip.Label == plan.Overlay }
		overlay, rest := lists.Where(clips, isOverlay), slices.DeleteFunc(slices.Clone(clips), isOverlay)
		return min(max(2, min(split.CountSpeakers(overlay), split.CountSpeakers(rest))), 5)
	}
	return 0
}
