package experiment

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"soundbite/extract"
	"soundbite/internal/feature"
	"soundbite/matrix"
	"soundbite/results"
)

// identify hashes the corpus's audio, once.
func (s *study) identify(ctx context.Context) (err error) {
	if s.job == nil {
		s.job, err = extract.NewJob(ctx, s.runtime, s.log, s.corpus.Clips)
	}
	return err
}

// clips are the usable clips in the order of their keys, which no manifest's order can change.
type clips struct {
	feature.Inputs
	keys []string
	// listed holds their rows in the manifest's order.
	listed []int
}

// extract fills the cache with the leaves. Features without leaves are imported, and need no audio.
func (s *study) extract(ctx context.Context, leaves []*feature.Leaf) (c clips, err error) {
	if err := s.identify(ctx); err != nil {
		return c, err
	}
	usable := s.job.Order
	if len(leaves) > 0 {
		if err := s.job.Fill(ctx, s.cache, leaves, usable); err != nil {
			return c, err
		}
		if usable, err = s.usable(); err != nil {
			return c, err
		}
	}
	for row, clip := range usable {
		c.Clips, c.keys, c.listed = append(c.Clips, s.job.Clips[clip]), append(c.keys, s.job.Keys[clip]), append(c.listed, row)
	}
	slices.SortFunc(c.listed, func(a, b int) int { return usable[a] - usable[b] })
	c.Runtime = s.runtime
	c.Load = func(leaf *feature.Leaf, row int) (matrix.Dense, error) { return s.cache.Read(leaf.Key, c.keys[row]) }
	return c, nil
}

// usable returns the job's clips that have no fault, or names all those that have one.
func (s *study) usable() ([]int, error) {
	var lines []string
	s.skipped = nil
	for i, fault := range s.job.Faults {
		if clip := s.job.Clips[i]; fault != nil {
			lines = append(lines, strings.TrimPrefix(fmt.Sprintf("%s: %v", clip.Origin, fault), clip.File+": "))
			s.skipped = append(s.skipped, results.Skipped{File: clip.File, Cause: fault.Error()})
		}
	}
	usable := s.job.Sound(s.job.Order)
	count := fmt.Sprintf("%d of %d clips cannot be used", len(lines), len(s.job.Clips))
	switch list := strings.Join(lines, "\n"); {
	case len(usable) == 0:
		return nil, fmt.Errorf("%s:\n%s", count, list)
	case len(lines) > 0 && !s.SkipBad:
		return nil, fmt.Errorf("%s (fix them, or pass --skip-bad; finished work is kept):\n%s", count, list)
	case len(lines) > 0:
		s.log.Note("%s, and are skipped:\n%s", count, list)
	}
	return usable, nil
}
