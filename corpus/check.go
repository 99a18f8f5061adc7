package corpus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"

	"soundbite/audio"
	"soundbite/internal/parallel"
)

const (
	tooShort     = 0.025 // seconds: one frame of every encoder
	short        = 0.25
	silentPeak   = 0.001 // -60 dB
	clippedShare = 0.001
)

// Check decodes every file once, on the given number of threads (0 for all), and reports every
// problem. An error means that the check itself could not run.
func Check(ctx context.Context, c *Corpus, threads int) (Report, error) {
	if _, err := audio.Versions(); err != nil {
		return Report{}, err
	}
	findings, err := surveyAll(ctx, c.Clips, threads)
	if err != nil {
		return Report{}, err
	}
	r := Report{corpus: c}
	digests := make([]string, len(c.Clips))
	for i, clip := range c.Clips {
		r.judge(clip, findings[i])
		if findings[i].levels.Peak > 0 { // All digital silences of one length are alike.
			digests[i] = findings[i].digest
		}
	}
	r.findDuplicates(digests)
	r.findMixedRates(findings)
	for _, leak := range leaks(c.Clips, digests) {
		r.fail("leak", "%v", leak)
	}
	r.judgeDesign()
	return r, nil
}

// finding is what a clip's audio showed.
type finding struct {
	levels audio.Levels
	rate   int
	digest string
	err    error
}

func surveyAll(ctx context.Context, clips []Clip, threads int) ([]finding, error) {
	rows := map[string][]int{}
	for i, clip := range clips {
		rows[clip.Path] = append(rows[clip.Path], i)
	}
	if threads < 1 {
		threads = runtime.GOMAXPROCS(0)
	}
	findings := make([]finding, len(clips))
	return findings, parallel.Visit(ctx, threads, slices.Sorted(maps.Keys(rows)), func(path string) {
		profile, err := audio.Survey(ctx, path)
		for _, i := range rows[path] {
			found := &findings[i]
			if found.err = err; err == nil {
				found.rate, found.digest = profile.Rate, profile.Digest
				found.levels, found.err = profile.Levels(clips[i].Start, clips[i].End)
			}
		}
	})
}

func (r *Report) judge(clip Clip, found finding) {
	r.Seconds += found.levels.Seconds
	switch levels := found.levels; {
	case errors.Is(found.err, fs.ErrNotExist):
		r.fail("missing", "%s: %s does not exist", clip.Origin, clip.Path)
	case found.err != nil:
		r.fail("unreadable", "%s: %v", clip.Origin, found.err)
	case levels.Seconds < tooShort:
		r.fail("short", "%s: %s has %.3g ms of audio; encoders need %.0f ms", clip.Origin, clip.File, 1000*levels.Seconds, 1000*tooShort)
	default:
		if levels.Seconds < short {
			r.warn("short", "%s: %s has only %.0f ms of audio", clip.Origin, clip.File, 1000*levels.Seconds)
		}
		if levels.Peak < silentPeak {
			r.warn("silent", "%s: %s never reaches -60 dB", clip.Origin, clip.File)
		}
		if levels.Clipped > clippedShare {
			r.warn("clipped", "%s: %s has %.1f%% of its samples stuck at full scale", clip.Origin, clip.File, 100*levels.Clipped)
		}
	}
}

func (r *Report) findDuplicates(digests []string) {
	for _, recording := range byRecording(r.corpus.Clips, digests) {
		for i, clip := range recording[1:] {
			if before := recording[i]; clip.Start == before.Start && clip.End == before.End {
				r.warn("duplicate", "%s: %s repeats %s at %s", clip.Origin, clip.File, before.File, before.Origin)
			}
		}
	}
}

func (r *Report) findMixedRates(findings []finding) {
	files := map[int][]string{}
	for i, found := range findings {
		if found.rate > 0 {
			files[found.rate] = append(files[found.rate], r.corpus.Clips[i].File)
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
	if sentence := Confounded(c.Clips); sentence != "" {
		r.warn("confounded", "%s", sentence)
	}
}
