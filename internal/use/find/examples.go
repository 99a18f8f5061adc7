package find

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/format/table"
	"soundbite/internal/ground/activity"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
	"soundbite/internal/plumbing/progress"
	"soundbite/internal/plumbing/wording"
	"soundbite/matrix"
)

const (
	// defaultLabel names a sound whose examples have no label.
	defaultLabel = "found"
	// longestSpan is how much of a long sound is compared at once.
	longestSpan = 3 * time.Second
)

// gatherExamples lists the clips of one sound, and names it.
func gatherExamples(q Query) (clips []corpus.Clip, label string, err error) {
	log := progress.Log{To: q.Log}
	for _, path := range q.Like {
		own, err := examplesAt(path, q.Where, log)
		if err != nil {
			return nil, "", err
		}
		clips = append(clips, own...)
	}
	labels := lists.DistinctGiven(lists.Map(clips, func(clip corpus.Clip) string { return clip.Label }))
	label = strings.TrimSpace(q.Label)
	isAsked := func(other string) bool { return table.Loose(other) == table.Loose(label) }
	switch asked := slices.IndexFunc(labels, isAsked); {
	case label != "" && asked >= 0:
		clips = lists.Where(clips, func(clip corpus.Clip) bool { return clip.Label == "" || isAsked(clip.Label) })
		label = labels[asked]
	case len(labels) > 1:
		return nil, "", fmt.Errorf("the examples have the labels %s (choose one with --label)", wording.Listed(labels))
	case len(labels) == 1:
		label = cmp.Or(label, labels[0])
	}
	log.Note("Looking for sounds like %s.", wording.Counted(len(clips), "example"))
	return clips, cmp.Or(label, defaultLabel), nil
}

// examplesAt reads a folder that holds timelines as those cut it. Of a labelled corpus, only the labelled clips count.
func examplesAt(path string, where []string, log progress.Log) ([]corpus.Clip, error) {
	options := corpus.Options{Where: where}
	if disk.IsFolder(path) {
		timelines, err := corpus.Timelines(path)
		if err != nil {
			return nil, err
		}
		if len(timelines) > 0 {
			options.Target = "label"
		}
	}
	c, err := corpus.Gather([]string{path}, options)
	if err != nil {
		return nil, err
	}
	for _, note := range c.Notes {
		log.Note("%s", note)
	}
	if !slices.Contains(c.Columns, "label") {
		return c.Clips, nil
	}
	return lists.Where(c.Clips, func(clip corpus.Clip) bool { return clip.Label != "" }), c.Require("label")
}

// example is what a search needs of one, once its pauses are cut.
type example struct {
	// mean is that of its steps' features.
	mean    []float32
	steps   int
	seconds float64
	// windows counts all its windows, and steady those without a signal.
	windows, steady int
}

type examples []example

func encodeExamples(
	ctx context.Context, extractor *model.Extractor, clips []corpus.Clip, skipBad bool, log progress.Log,
) (examples, error) {
	bar := log.Start("Reading the examples", len(clips))
	all, faults := make(examples, len(clips)), make([]error, len(clips))
	err := parallel.Visit(ctx, extractor.Encoders.Runtime.Threads(), lists.UpTo(len(clips)), func(i int) {
		all[i], faults[i] = encodeExample(ctx, extractor, clips[i])
		bar.Add(1)
	})
	bar.Close()
	if err != nil {
		return nil, err
	}
	_, err = dataset.ReportFaults(clips, faults, skipBad, log)
	return lists.Where(all, func(e example) bool { return e.steps > 0 }), err
}

// encodeExample shows the encoder windows that are no longer than a recording's.
func encodeExample(ctx context.Context, extractor *model.Extractor, clip corpus.Clip) (example, error) {
	samples, err := audio.Read(ctx, clip.Segment, encoder.SampleRate)
	if err != nil {
		return example{}, err
	}
	if !slices.ContainsFunc(samples, func(sample float32) bool { return sample != 0 }) {
		return example{}, fmt.Errorf("%s: the example is silent", clip.File)
	}
	samples = activity.ByBackground.Cut(samples)
	e := example{
		seconds: float64(len(samples)) / encoder.SampleRate,
		windows: encoder.CeilDiv(len(samples), int(windowLength/encoder.SampleTime)),
	}
	var steps []matrix.Dense
	for i := range e.windows {
		window := samples[i*len(samples)/e.windows : (i+1)*len(samples)/e.windows]
		sets, err := extractor.Extract(ctx, window)
		if err != nil {
			return example{}, fmt.Errorf("%s: %w", clip.File, err)
		}
		steps, e.steps = append(steps, sets[0]), e.steps+sets[0].Rows
		if !activity.ByBackground.HasSignal(window) {
			e.steady++
		}
	}
	e.mean, _ = matrix.Measure(steps...).Standard()
	return e, nil
}

// areSteady reports whether a fifth or more of some example has no signal, as may be so of rain or a motor.
// Steady stretches of the recordings must then be searched too.
func (all examples) areSteady() bool {
	return slices.ContainsFunc(all, func(e example) bool { return 5*e.steady >= e.windows })
}

// span returns how many steps are compared at once: as many as a typical example has, up to longestSpan.
func (all examples) span() int {
	spans := lists.Map(all, func(e example) int {
		return int(math.Ceil(float64(e.steps) * min(1, longestSpan.Seconds()/e.seconds)))
	})
	slices.Sort(spans)
	return spans[(len(spans)-1)/2]
}
