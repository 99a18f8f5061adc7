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
	"soundbite/internal/cache"
	"soundbite/internal/feature"
	"soundbite/internal/models"
	"soundbite/internal/progress"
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
	if runtime == nil { // as opposed to a GPU that is well named, but absent
		err = usage(err)
	}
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
	if err := s.settleRows(); err != nil {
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
	if s.decoding, err = s.searchOptions(); err != nil {
		return nil, err
	}
	if s.NoCache {
		s.cache.Dir, err = s.scratch()
	} else {
		s.cache, err = cache.Default()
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
	case s.LM == "" && (s.LMWeight != nil || s.WordScore != nil):
		return errors.New("--lm-weight and --word-score need --lm")
	case s.Shard != "" && s.NoCache:
		return errors.New("shards share their work through the cache, so leave out --no-cache")
	}
	s.shard, err = parseShard(s.Shard)
	return err
}

func (d Decoding) searchOptions() (options asr.Options, err error) {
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

// adopt makes a corpus the study's.
func (s *study) adopt(c *corpus.Corpus, err error) error {
	if err != nil {
		return err
	}
	s.corpus = c
	for _, note := range c.Notes {
		s.note("%s", note)
	}
	return nil
}

func (s *study) planner() *feature.Planner {
	return &feature.Planner{
		Sources: s.sources, KeepPadding: s.KeepPadding, Precision: s.runtime.Precision(), Seed: uint64(s.Seed),
		Adapt: s.Adapt, Decoding: s.decoding, Annotations: s.corpus.Columns,
	}
}
