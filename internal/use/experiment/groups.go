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
	if s.Kind == split.Time && (plan.Unit != "" || plan.Adapt != "") {
		err = errors.New("--split time puts each recording in several folds, so it takes neither --unit nor --adapt")
	}
	return s, recipe.Usage(err)
}

// checkSplit tries a split on the manifest as it stands, if that may show it to be wrong before any audio is read.
func checkSplit(plan recipe.Plan, p purpose, s split.Split, c *corpus.Corpus) error {
	if s.Kind != split.Partition && plan.Adapt != feature.ByCluster {
		return nil
	}
	_, err := divide(plan, p, completeSplit(plan, groups{clips: c.Clips, split: s}, c, false), c.Clips)
	return err
}

// divide returns the folds that the purpose needs.
func divide(plan recipe.Plan, p purpose, s split.Split, clips []corpus.Clip) ([]split.Fold, error) {
	if p == toTrain {
		return []split.Fold{s.Whole(clips)}, nil
	}
	folds, err := s.Divide(clips)
	if plan.Adapt == feature.ByCluster && split.OneSpeakerEach(folds, clips) {
		return nil, errors.New("--adapt cluster would be flattered: each fold holds out one speaker, " +
			"which leaves no voices to tell apart (pass --split kfold:N with several speakers in a fold, or --adapt speaker)")
	}
	return folds, err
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
	// Of several corpora, some may name no speakers.
	partlyNamed := p == toTrain && len(plan.Corpora) > 1 && slices.ContainsFunc(e.Clips, lacksSpeaker)
	if s.Kind != split.Time && !byFile && !detector && !partlyNamed {
		return groups{e.Clips, score.Speakers, s}, nil
	}
	sources, err := e.Sources(ctx)
	switch {
	case err != nil:
		return groups{}, err
	case s.Kind == split.Time:
		return byTime(e.Clips, sources.Numbers, s, plan.Regress)
	case byFile && s.Kind == split.Column: // The user's column says where a recording ends.
		parted := corpus.Sources{Numbers: split.Parted(sources.Numbers, e.Clips, e.Corpus.Key(s.Column))}
		return byRecording(e.Clips, parted, s, p, plan.Regress, notes)
	case byFile:
		return byRecording(e.Clips, sources, s, p, plan.Regress, notes)
	case partlyNamed:
		e.Clips = nameByRecording(e.Clips, sources.Numbers)
	}
	if plan.Regress {
		return groups{e.Clips, score.Speakers, s}, nil
	}
	return groups{split.SpreadLoneClasses(e.Clips, sources.Numbers), score.Speakers, s}, nil
}

func hasSpeaker(clip corpus.Clip) bool { return clip.Speaker != "" }

func lacksSpeaker(clip corpus.Clip) bool { return clip.Speaker == "" }

// nameByRecording gives each clip without a speaker one that its recording has elsewhere, or else the recording's name.
func nameByRecording(clips []corpus.Clip, sources []int) []corpus.Clip {
	speakers := map[int]string{}
	for i, clip := range clips {
		if hasSpeaker(clip) {
			speakers[sources[i]] = min(clip.Speaker, cmp.Or(speakers[sources[i]], clip.Speaker))
		}
	}
	named := split.ByRecording(clips, sources)
	for i, clip := range clips {
		named[i].Speaker = cmp.Or(clip.Speaker, speakers[sources[i]], named[i].Speaker)
	}
	return named
}

func byTime(clips []corpus.Clip, sources []int, s split.Split, numeric bool) (groups, error) {
	clips = split.ByTime(clips, sources, s.Folds, numeric)
	if split.CountSpeakers(clips) < s.Folds {
		return groups{}, fmt.Errorf("--split %s needs %d clips or more of a class (pass --window 3s, to cut the recordings up)", s, s.Folds)
	}
	return groups{clips, score.Blocks, s}, nil
}

func byRecording(
	clips []corpus.Clip, found corpus.Sources, s split.Split, p purpose, numeric bool, notes *progress.Notes,
) (groups, error) {
	files, sources := split.CountSpeakers(clips), found.Numbers
	clips = split.ByRecording(clips, sources)
	s.Doubts = split.DoubtsOf(clips, found)
	if recordings := split.CountSpeakers(clips); recordings < files {
		notes.Add("The %d files evidently come from %s, each of which stays in one fold.", files, score.Recordings.Counted(recordings))
	}
	if p == toScore {
		var err error
		clips, sources, err = withoutScoredRecordings(clips, sources, s, notes)
		if err != nil {
			return groups{}, err
		}
	}
	// A class of one clip scores 0, and the report says why.
	lone := lists.Where(split.LoneClasses(clips, s.Doubts), func(class string) bool {
		return len(lists.Where(clips, func(clip corpus.Clip) bool { return clip.Label == class })) > 1
	})
	switch {
	case numeric || len(lone) == 0:
	case p == toTrain || s.Kind == split.Partition:
		// Blocks of time may choose a setting, but must not give a score.
		clips, s.PartitionsOnly = split.SpreadLoneClasses(clips, sources), true
	case len(split.LoneClasses(clips, nil)) == 0:
		return groups{}, fmt.Errorf("the clips of %s are so alike that they may come from one recording, which a model could pass by knowing "+
			"(name the recordings' column with --group, or pass --split time:5 for a score within the same ones)", wording.Listed(lone))
	default:
		return groups{}, fmt.Errorf("all clips of %s evidently come from one recording, so a model could pass by knowing the recording "+
			"(add other recordings, or pass --split time:5 for a score within the same ones)", wording.Listed(lone))
	}
	return groups{clips, score.Recordings, s}, nil
}

// withoutScoredRecordings leaves out the training clips whose recording is also in a partition that is scored.
// If those are most of them, the partitions were drawn clip by clip, and cannot give an honest score.
func withoutScoredRecordings(clips []corpus.Clip, sources []int, s split.Split, notes *progress.Notes) ([]corpus.Clip, []int, error) {
	// A partition is trained on before those of a higher rank are scored.
	rank := map[string]int{corpus.Test: 2}
	if s.Kind == split.Partition {
		rank[corpus.Dev] = 1
	}
	highest := map[int]int{}
	for i, clip := range clips {
		highest[sources[i]] = max(highest[sources[i]], rank[clip.Partition])
	}
	kept := lists.Where(lists.UpTo(len(clips)), func(i int) bool { return rank[clips[i].Partition] == highest[sources[i]] })
	dropped, training := len(clips)-len(kept), len(clips)-len(lists.Where(clips, dataset.IsTest))
	switch {
	case 2*dropped > training:
		return nil, nil, fmt.Errorf("%d of the %d clips that are trained on evidently come from recordings that a later partition has too "+
			"(pool the partitions with --partitions train,test and leave out --split, or name the speakers with --group)", dropped, training)
	case dropped > 0:
		notes.Add("%d of %d clips are not trained on, as they evidently come from recordings that a later partition has too.", dropped, training)
	}
	return lists.Pick(clips, kept), lists.Pick(sources, kept), nil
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
		s.Kind, s.Folds = split.KFold, folds
	case s.Kind == "":
		usual := split.Default(g.clips)
		s.Kind, s.Folds = usual.Kind, usual.Folds
	}
	s.Column, s.InnerFolds, s.Numeric = c.Key(s.Column), plan.InnerFolds, plan.Regress
	s.Balance = split.Balance(plan.Balance)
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
