// Package dataset brings a corpus to a pipeline: it extracts the clips' leaves through the cache, and names
// the clips that cannot be used.
package dataset

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/ground/cache"
	"soundbite/internal/judge/record"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// Dataset is a pipeline with a corpus.
type Dataset struct {
	*pipeline.Pipeline
	Corpus *corpus.Corpus
	Job    *extract.Job
	// Survey is nil until Examine. Its first clips are those of Corpus and Job, in the same order.
	Survey *corpus.Survey
	// Cache is the folder of the cache.
	Cache string

	temporary string
	skipped   bool
}

// Open reads a corpus, and hashes its audio. The caller must Close the dataset.
func Open(ctx context.Context, plan recipe.Plan, load func() (*corpus.Corpus, error)) (d *Dataset, err error) {
	d = &Dataset{}
	if d.Pipeline, err = pipeline.Open(ctx, plan); err != nil {
		return nil, err
	}
	if d.Corpus, err = load(); err != nil {
		return nil, err
	}
	for _, note := range d.Corpus.Notes {
		d.Note("%s", note)
	}
	if d.Job, err = extract.NewJob(ctx, d.Runtime, plan.Log, d.Corpus.Clips); err != nil {
		return nil, err
	}
	if plan.NoCache {
		d.temporary, err = os.MkdirTemp("", "soundbite-")
		d.Cache = d.temporary
		return d, err
	}
	shared, err := cache.Default()
	d.Cache = shared.Dir
	return d, err
}

// Gather is Open for audio files, folders and corpora.
func Gather(ctx context.Context, plan recipe.Plan, inputs []string) (*Dataset, error) {
	return Open(ctx, plan, func() (*corpus.Corpus, error) { return corpus.Gather(inputs, plan.CorpusOptions()) })
}

// Close frees the encoders, and removes a temporary cache.
func (d *Dataset) Close() {
	_ = d.Pipeline.Close() // only unmaps what was read
	_ = os.RemoveAll(d.temporary)
}

// Require checks that the corpus has the columns that some features read.
func (d *Dataset) Require(sets ...*feature.Set) error {
	for _, set := range sets {
		if err := d.Corpus.Require(set.Needs...); err != nil {
			return fmt.Errorf("%s: %w", set.Name, err)
		}
	}
	return nil
}

// Clips are the usable clips in the order of their keys, which no manifest's order can change.
type Clips struct {
	feature.Inputs
	// Listed holds their rows in the manifest's order.
	Listed []int
}

// Extract fills the cache with the leaves. Features without leaves are imported, and need no audio.
func (d *Dataset) Extract(ctx context.Context, leaves []*extract.Leaf) (c Clips, err error) {
	usable := d.Job.Order
	if len(leaves) > 0 {
		if err := d.Job.Fill(ctx, d.Cache, leaves, usable); err != nil {
			return c, err
		}
		if usable, err = d.Usable(); err != nil {
			return c, err
		}
	}
	c.Inputs, c.Listed = d.Inputs(lists.Pick(d.Job.Clips, usable), lists.Pick(d.Job.Keys, usable)), lists.UpTo(len(usable))
	slices.SortFunc(c.Listed, func(a, b int) int { return usable[a] - usable[b] })
	return c, nil
}

// Inputs serves the leaves that the cache holds of some clips.
func (d *Dataset) Inputs(clips []corpus.Clip, keys []string) feature.Inputs {
	return feature.Inputs{
		Runtime: d.Runtime, Clips: clips, Keys: keys,
		Load: func(leaf *extract.Leaf, row int) (matrix.Dense, error) { return d.Job.Load(d.Cache, leaf, keys[row]) },
	}
}

// ExtractShard fills the cache for the shard's clips. Bad clips are left for the closing run to name.
func (d *Dataset) ExtractShard(ctx context.Context, leaves []*extract.Leaf) error {
	own := d.Plan.Share.Stretch(d.Job.Order)
	if err := d.Job.Fill(ctx, d.Cache, leaves, own); err != nil {
		return err
	}
	d.Log.Note("Shard %s has extracted %d of its %d clips. Run the same command without --shard to finish.", d.Plan.Shard, len(d.Job.Usable(own)), len(own))
	return nil
}

// Skipped lists the clips that Usable left out.
func (d *Dataset) Skipped() (skipped []record.Skipped) {
	for i, fault := range d.Job.Faults {
		if fault != nil && d.skipped {
			skipped = append(skipped, record.Skipped{File: d.Job.Clips[i].File, Cause: fault.Error()})
		}
	}
	return skipped
}

// Usable returns the job's clips that have no fault, or names all those that have one.
func (d *Dataset) Usable() ([]int, error) {
	d.skipped = true
	return d.Job.Usable(d.Job.Order), ReportFaults(d.Pipeline, d.Job.Clips, d.Job.Faults)
}

// ReportFaults names each clip that has a fault: in an error, or in a note if the plan skips those and some are left.
func ReportFaults(p *pipeline.Pipeline, clips []corpus.Clip, faults []error) error {
	var lines []string
	for i, fault := range faults {
		if clip := clips[i]; fault != nil {
			lines = append(lines, strings.TrimPrefix(fmt.Sprintf("%s: %v", clip.Origin, fault), clip.File+": "))
		}
	}
	count := fmt.Sprintf("%d of %d clips cannot be used", len(lines), len(clips))
	switch list := strings.Join(lines, "\n"); {
	case len(lines) == len(clips):
		return fmt.Errorf("%s:\n%s", count, list)
	case len(lines) > 0 && !p.Plan.SkipBad:
		return fmt.Errorf("%s (fix them, or pass --skip-bad; finished work is kept):\n%s", count, list)
	case len(lines) > 0:
		p.Log.Note("%s, and are skipped:\n%s", count, list)
	}
	return nil
}
