package dataset

import (
	"context"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/extract"
)

// slowSurvey is the number of clips from which a survey shows its progress.
const slowSurvey = 1000

const maxListed = 20

// Examine surveys the corpus, drops its repeats if the plan says so, and refuses leaks.
func (d *Dataset) Examine(ctx context.Context) (err error) {
	if d.Survey, err = d.survey(ctx, slices.Concat(d.Corpus.Clips, d.Corpus.LeftOut)); err != nil {
		return err
	}
	if d.Plan.DropRepeats {
		if err := d.dropRepeats(ctx); err != nil {
			return err
		}
	}
	return d.Survey.Leaks()
}

func (d *Dataset) survey(ctx context.Context, clips []corpus.Clip) (*corpus.Survey, error) {
	options := corpus.SurveyOptions{Threads: d.Runtime.Threads(), Cache: d.Cache}
	if len(clips) >= slowSurvey {
		bar := d.Log.Start("Looking for copies", len(clips))
		defer bar.Close()
		options.Progress = bar.Add
	}
	return corpus.NewSurvey(ctx, clips, options)
}

func (d *Dataset) dropRepeats(ctx context.Context) (err error) {
	summary, dropped := d.Survey.DropRepeats()
	if len(dropped) == 0 {
		return nil
	}
	d.Note("%s", summary)
	if len(dropped) > maxListed {
		dropped = append(dropped[:maxListed], "and more (soundbite corpus check --drop-repeats lists all)")
	}
	d.Log.Note("%s", strings.Join(dropped, "\n"))
	d.Corpus.Clips = slices.DeleteFunc(slices.Clone(d.Survey.Clips), func(clip corpus.Clip) bool {
		return clip.Partition == corpus.Test && len(d.Corpus.LeftOut) > 0
	})
	d.Job, err = extract.NewJob(ctx, d.Runtime, d.Plan.Log, d.Corpus.Clips)
	return err
}
