package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/asr"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/feature"
	"soundbite/internal/cache"
	"soundbite/internal/progress"
	"soundbite/matrix"
	"soundbite/models"
	"soundbite/results"
	"soundbite/torch"
)

const maxSeeds = 100

// study is a recipe at work.
type study struct {
	Recipe
	runtime   *torch.Runtime
	log       progress.Log
	sources   *feature.Sources
	decoding  asr.Options
	shard     shard
	cache     cache.Cache
	temporary string

	corpus  *corpus.Corpus
	job     *extract.Job
	notes   []string
	skipped []results.Skipped
}

// Shelf returns the place that a recipe's encoders come from.
func (r Recipe) Shelf() (models.Shelf, error) {
	runtime, err := torch.NewRuntime(torch.Config{Device: r.Device, Precision: torch.Precision(strings.ToLower(r.Precision)), Threads: r.Threads})
	if err != nil {
		return models.Shelf{}, err
	}
	shared, err := cache.Default()
	return models.Shelf{Dir: filepath.Join(shared.Dir, "models"), Runtime: runtime, Log: progress.Log{To: r.Log}}, err
}

// open checks what it can of a recipe without reading the corpus. The caller must close the study.
func open(ctx context.Context, recipe Recipe) (s *study, err error) {
	s = &study{Recipe: recipe.anchored(".")}
	s.Encoder, s.Adapt = either(s.Encoder, []string{DefaultEncoder}), strings.ToLower(s.Adapt)
	if err := usage(s.checkSettings()); err != nil {
		return nil, err
	}
	if s.Map, err = expandScales(s.Map); err != nil {
		return nil, err
	}
	shelf, err := s.Shelf()
	if err != nil {
		return nil, err
	}
	s.runtime, s.log = shelf.Runtime, shelf.Log
	s.sources, err = feature.NewSources(s.Encoder, func(location string) (encoder.Encoder, error) { return shelf.Open(ctx, location) })
	if err != nil {
		return nil, usage(err)
	}
	if s.decoding, err = s.Decoding.options(); err != nil {
		return nil, err
	}
	if s.cache, err = cache.Default(); s.NoCache {
		s.cache.Dir, err = s.scratch()
	}
	return s, err
}

func (s *study) checkSettings() (err error) {
	switch {
	case !slices.Contains([]string{"", feature.BySpeaker, feature.ByCluster}, s.Adapt):
		return fmt.Errorf("--adapt is speaker or cluster, not %q", s.Adapt)
	case s.Seeds < 0 || s.Seeds > maxSeeds:
		return fmt.Errorf("--seeds is from 1 to %d", maxSeeds)
	case s.InnerFolds < 0 || s.InnerFolds == 1:
		return errors.New("--inner-folds is 2 or more")
	case s.Submission != "" && !slices.Contains(results.SubmissionFormats, s.Submission):
		return fmt.Errorf("--submission is %s, not %q", strings.Join(results.SubmissionFormats, " or "), s.Submission)
	case s.Shard != "" && s.NoCache:
		return errors.New("shards share their work through the cache, so leave out --no-cache")
	}
	s.shard, err = parseShard(s.Shard)
	return err
}

// expandScales replaces each table that `soundbite scale` wrote with its pairs.
func expandScales(entries []string) (pairs []string, err error) {
	for _, entry := range entries {
		more := []string{entry}
		if isScale(entry) {
			if more, err = results.ReadScale(entry); err != nil {
				return nil, err
			}
		}
		pairs = append(pairs, more...)
	}
	return pairs, nil
}

func isScale(entry string) bool { return !strings.Contains(entry, "=") && filepath.Ext(entry) != "" }

func (d Decoding) options() (options asr.Options, err error) {
	if options.Beam = d.Beam; d.LM == "" {
		return options, nil
	}
	options.Beam = cmp.Or(d.Beam, asr.DefaultBeam)
	options.LMWeight, options.WordScore = *cmp.Or(d.LMWeight, new(asr.DefaultLMWeight)), *cmp.Or(d.WordScore, new(asr.DefaultWordScore))
	options.LM, err = asr.ReadARPA(d.LM)
	return options, err
}

// scratch returns a folder that goes when the study closes.
func (s *study) scratch() (dir string, err error) {
	if s.temporary == "" {
		s.temporary, err = os.MkdirTemp("", "soundbite-")
	}
	return s.temporary, err
}

func (s *study) close() {
	_ = s.sources.Close() // only unmaps what was read
	if s.temporary != "" {
		_ = os.RemoveAll(s.temporary)
	}
}

// note tells the user now, and the report's readers later.
func (s *study) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.notes, note) {
		s.log.Note("%s", note)
		s.notes = append(s.notes, note)
	}
}

// CorpusOptions returns the recipe's choice of columns and rows.
func (r Recipe) CorpusOptions() corpus.Options {
	options := corpus.Options{Target: r.Target, Group: r.Group, Where: slices.Clone(r.Where), Map: r.Map}
	for _, partition := range r.Partitions {
		options.Where = append(options.Where, "partition="+strings.ToLower(partition))
	}
	return options
}

// adopt makes a corpus the study's.
func (s *study) adopt(c *corpus.Corpus, err error) error {
	if s.corpus = c; err == nil {
		for _, note := range c.Notes {
			s.note("%s", note)
		}
	}
	return err
}

func (s *study) planner() *feature.Planner {
	return &feature.Planner{
		Sources: s.sources, KeepPadding: s.KeepPadding, Precision: s.runtime.Precision(), Seed: uint64(s.Seed),
		Adapt: s.Adapt, Decoding: s.decoding, Annotations: s.corpus.Columns,
	}
}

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
