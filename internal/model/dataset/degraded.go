package dataset

import (
	"context"
	"fmt"
	"math/rand/v2"

	"soundbite/extract"
	"soundbite/internal/ground/activity"
	pipeline "soundbite/internal/model"
	"soundbite/internal/part/degrade"
	"soundbite/internal/plumbing/checksum"
)

// Degraded is altered versions of a dataset's clips, and the leaves that are wanted of them.
type Degraded struct {
	d      *Dataset
	name   string
	leaves []*extract.Leaf
	// of holds each variant's clip in the dataset's job.
	variants []extract.Variant
	of       []int
	job      *extract.Job
}

// Copies returns so many degraded copies of each of some clips, to train on.
func (d *Dataset) Copies(clips []int, count int, noise Noise, leaves []*extract.Leaf) *Degraded {
	g := &Degraded{d: d, name: "degraded copies", leaves: leaves}
	for number := range count {
		g.add(clips, checksum.Of(number, d.Plan.WholeClips, noise.Key), func(_ context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
			if !d.Plan.WholeClips { // or the part that is copied could be a pause
				samples = activity.ByLoudness.Cut(samples)
			}
			backgrounds, _, err := noise.Split()
			return degrade.Copy(random, samples, backgrounds), err
		})
	}
	return g.planned()
}

// Under returns every clip under a condition, to test on.
func (d *Dataset) Under(condition degrade.Condition, noise Noise, leaves []*extract.Leaf) *Degraded {
	g := &Degraded{d: d, name: "the condition " + string(condition), leaves: leaves}
	g.add(d.Job.Order, checksum.Of(condition, noise.Key), func(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
		_, backgrounds, err := noise.Split()
		if err != nil {
			return nil, err
		}
		return condition.Apply(ctx, random, samples, backgrounds)
	})
	return g.planned()
}

// add plans a version of each clip, which the clip's content and the kind seed and identify.
func (g *Degraded) add(clips []int, kind string, alter extract.Alteration) {
	source := g.d.Job
	for _, clip := range clips {
		key := checksum.Of(degrade.Version, activity.ByLoudness.Version(), kind, source.Keys[clip])
		g.of, g.variants = append(g.of, clip), append(g.variants, source.Altered(clip, key, alter))
	}
}

func (g *Degraded) planned() *Degraded {
	g.job = extract.NewVariantJob(g.d.Runtime, g.d.Plan.Log, g.variants)
	g.job.Subject = g.name
	return g
}

// ExtractShard fills the cache for the shard's part, and reports whether that completes it.
func (g *Degraded) ExtractShard(ctx context.Context) (complete bool, err error) {
	if err := g.job.Fill(ctx, g.d.Cache, g.leaves, g.d.Plan.Share.Stretch(g.job.Order)); err != nil {
		return false, err
	}
	return g.job.Filled(ctx, g.d.Cache, g.leaves)
}

// Extract fills the cache, and returns the versions of the clips that the dataset's own Extract has found usable.
func (g *Degraded) Extract(ctx context.Context) (copies pipeline.Copies, err error) {
	if err := g.job.Fill(ctx, g.d.Cache, g.leaves, g.job.Order); err != nil {
		return copies, err
	}
	rows := map[int]int{}
	for row, clip := range g.d.Job.Usable(g.d.Job.Order) {
		rows[clip] = row
	}
	var kept []int
	for i, clip := range g.of {
		row, usable := rows[clip]
		if !usable {
			continue
		}
		if fault := g.job.Faults[i]; fault != nil {
			return copies, fmt.Errorf("%s, for %s: %w", g.job.Clips[i].File, g.name, fault)
		}
		kept, copies.Of = append(kept, i), append(copies.Of, row)
	}
	copies.Inputs = g.d.Inputs(g.job.Clips, g.job.Keys).Pick(kept)
	return copies, nil
}
