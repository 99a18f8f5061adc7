package corpus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"soundbite/audio"
	"soundbite/internal/ground/cache"
)

const (
	tooShort     = 0.025 // seconds: one frame of every encoder
	short        = 0.25
	silentPeak   = 0.001 // -60 dB
	clippedShare = 0.001
)

// Check surveys a corpus on the given number of threads (0 for all), through the default cache, and
// reports every problem. An error means that the check itself could not run.
func Check(ctx context.Context, c *Corpus, threads int) (Report, error) {
	if _, err := audio.Versions(); err != nil {
		return Report{}, err
	}
	shared, _ := cache.Default() // The survey needs none.
	s, err := NewSurvey(ctx, c.Clips, SurveyOptions{Threads: threads, Cache: shared.Dir})
	if err != nil {
		return Report{}, err
	}
	r := s.report(*c)
	if len(c.group) == 0 || slices.Equal(c.group, []string{"file"}) {
		r.sharedSources, err = s.describeSources(ctx)
	}
	r.Warnings = append(r.Warnings, r.sharedSources...)
	return r, err
}

// WithoutRepeats returns the report on what [Survey.DropRepeats] leaves, with a warning for each clip that it drops.
func (r Report) WithoutRepeats() Report {
	s := *r.Survey
	_, dropped := s.DropRepeats()
	sharedSources := r.sharedSources
	r = s.report(*r.corpus)
	r.Warnings = append(r.Warnings, sharedSources...)
	for _, line := range dropped {
		r.warn("dropped", "%s", line)
	}
	return r
}

func (s *Survey) report(c Corpus) Report {
	c.Clips = s.Clips
	r := Report{corpus: &c, Survey: s}
	for i, clip := range s.Clips {
		r.judge(clip, s.Traits[i], s.Faults[i])
	}
	r.findRepeats()
	r.findMixedRates()
	r.judgeDesign()
	return r
}

func (r *Report) judge(clip Clip, traits audio.Traits, fault error) {
	r.Seconds += traits.Seconds
	switch {
	case errors.Is(fault, fs.ErrNotExist):
		r.fail("missing", "%s: %s does not exist", clip.Origin, clip.Path)
	case fault != nil:
		r.fail("unreadable", "%s: %v", clip.Origin, fault)
	case traits.Seconds < tooShort:
		r.fail("short", "%s: %s has %.3g ms of audio; encoders need %.0f ms", clip.Origin, clip.File, 1000*traits.Seconds, 1000*tooShort)
	default:
		if traits.Seconds < short {
			r.warn("short", "%s: %s has only %.0f ms of audio", clip.Origin, clip.File, 1000*traits.Seconds)
		}
		if traits.Peak < silentPeak {
			r.warn("silent", "%s: %s never reaches -60 dB", clip.Origin, clip.File)
		}
		if traits.Clipped > clippedShare {
			r.warn("clipped", "%s: %s has %.1f%% of its samples stuck at full scale", clip.Origin, clip.File, 100*traits.Clipped)
		}
	}
}

func (r *Report) findRepeats() {
	s := r.Survey
	for _, leak := range speakersInTwoPartitions(s.Clips) {
		r.fail("leak", "%v", leak)
	}
	named := map[int]bool{}
	for _, c := range s.conflicts() {
		r.Errors, named[c.clip] = append(r.Errors, c.Problem), true
	}
	for _, set := range s.copies() {
		for _, i := range set[1:] {
			if clip, first := s.Clips[i], s.Clips[set[0]]; !named[i] {
				r.warn("duplicate", "%s: %s repeats %s at %s", clip.Origin, clip.File, first.File, first.Origin)
			}
		}
	}
}

func (r *Report) findMixedRates() {
	files := map[int][]string{}
	for i, traits := range r.Survey.Traits {
		if traits.Rate > 0 {
			files[traits.Rate] = append(files[traits.Rate], r.corpus.Clips[i].File)
		}
	}
	if len(files) < 2 {
		return
	}
	var parts []string
	for _, rate := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, fmt.Sprintf("%d at %d Hz, such as %s", len(files[rate]), rate, files[rate][0]))
	}
	r.warn("mixed rates", "%s (a classifier can learn the bandwidth, if it goes with the label)", strings.Join(parts, "; "))
}

func (r *Report) judgeDesign() {
	c := r.corpus
	if err := c.requireLabels(); err != nil {
		r.warn("labels", "%v", err)
	}
	if err := c.requireSpeakers(); err != nil {
		for line := range strings.Lines(err.Error()) {
			r.warn("speakers", "%s", strings.TrimSpace(line))
		}
	}
	if sentence := c.reusedIDs(); sentence != "" {
		r.warn("reused ids", "%s", sentence)
	}
}
