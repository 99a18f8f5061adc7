package dataset

import (
	"context"
	"slices"
	"sort"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
)

// slowSurvey is the number of clips from which a survey shows its progress.
const slowSurvey = 1000

const maxListed = 20

// Examined is a corpus with what its audio shows.
type Examined struct {
	Corpus *corpus.Corpus
	// Clips are those that are used, which are also the Survey's first.
	Clips []corpus.Clip
	// Survey is nil if no audio was read.
	Survey *corpus.Survey
}

// Unexamined takes a corpus as it is, for a dry run.
func Unexamined(c *corpus.Corpus) Examined { return Examined{Corpus: c, Clips: c.Clips} }

// Sources finds the recordings that the clips come from. Without a survey, each file is one.
func (e Examined) Sources(ctx context.Context) (corpus.Sources, error) {
	if e.Survey == nil {
		paths := lists.Distinct(lists.Map(e.Clips, func(clip corpus.Clip) string { return clip.Path }))
		numbers := lists.Map(e.Clips, func(clip corpus.Clip) int { return sort.SearchStrings(paths, clip.Path) })
		return corpus.Sources{Numbers: numbers}, nil
	}
	sources, err := e.Survey.Sources(ctx)
	if err != nil {
		return corpus.Sources{}, err
	}
	sources.Numbers = sources.Numbers[:len(e.Clips)]
	return sources, nil
}

// Examine listens to a corpus, drops its repeats if asked to, and refuses leaks.
func (s Store) Examine(ctx context.Context, c *corpus.Corpus, dropRepeats bool, notes *progress.Notes) (Examined, error) {
	survey, err := s.survey(ctx, slices.Concat(c.Clips, c.LeftOut))
	if err != nil {
		return Examined{}, err
	}
	if dropRepeats {
		summary, dropped := survey.DropRepeats()
		if len(dropped) > maxListed {
			dropped = append(dropped[:maxListed], "and more (soundbite corpus check --drop-repeats lists all)")
		}
		if len(dropped) > 0 {
			notes.Add("%s", summary)
			s.Log.Note("%s", strings.Join(dropped, "\n"))
		}
	}
	isUsed := func(clip corpus.Clip) bool { return len(c.LeftOut) == 0 || !IsTest(clip) }
	return Examined{Corpus: c, Clips: lists.Where(survey.Clips, isUsed), Survey: survey}, survey.Leaks()
}

func (s Store) survey(ctx context.Context, clips []corpus.Clip) (*corpus.Survey, error) {
	options := corpus.SurveyOptions{Threads: s.Runtime.Threads(), Cache: s.Dir}
	if len(clips) >= slowSurvey {
		bar := s.Log.Start("Looking for copies", len(clips))
		defer bar.Close()
		options.Progress = bar.Add
	}
	return corpus.NewSurvey(ctx, clips, options)
}
