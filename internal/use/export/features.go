package export

import (
	"cmp"
	"context"
	"strings"

	"soundbite/corpus"
	"soundbite/encoder/signal"
	"soundbite/extract"
	"soundbite/internal/judge/audit"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// Features is one feature set of some clips.
type Features struct {
	Name    string
	Columns []string
	Clips   []corpus.Clip
	// Values holds each clip's rows.
	Values []matrix.Dense
}

// source is some clips, and the feature sets that are wanted of them.
type source struct {
	*dataset.Dataset
	sets   []*feature.Set
	leaves []*extract.Leaf
}

// open reads audio files, folders and corpora. The caller must Close the source.
func open(ctx context.Context, r recipe.Recipe, inputs []string) (source, error) {
	plan, err := r.ForFeatures()
	if err != nil {
		return source{}, err
	}
	d, err := dataset.Gather(ctx, plan, inputs)
	if err != nil {
		return source{}, err
	}
	extractor, err := d.NewExtractor(d.Corpus.Columns)
	if err == nil {
		err = d.Require(extractor.Sets...)
	}
	if err != nil {
		d.Close()
		return source{}, err
	}
	return source{d, extractor.Sets, extractor.Leaves}, nil
}

// Extract returns the recipe's features of audio files, folders and corpora, in memory.
func Extract(ctx context.Context, r recipe.Recipe, inputs ...string) ([]Features, error) {
	return collect(ctx, r, inputs, func(values feature.Values) feature.Values { return values })
}

func collect(ctx context.Context, r recipe.Recipe, inputs []string, reduce func(feature.Values) feature.Values) (all []Features, err error) {
	s, err := open(ctx, r, inputs)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	c, err := s.Extract(ctx, s.leaves)
	if err != nil {
		return nil, err
	}
	for _, set := range s.sets {
		values, err := set.Values(ctx, c.Inputs)
		if err != nil {
			return nil, err
		}
		loaded, err := reduce(values).All(ctx, s.Runtime.Threads())
		if err != nil {
			return nil, err
		}
		all = append(all, Features{Name: set.Name, Columns: values.Columns, Clips: lists.Pick(c.Clips, c.Listed), Values: lists.Pick(loaded, c.Listed)})
	}
	return all, nil
}

// TestFeatures tests each of the recipe's features against the labels. A clip counts once, as the mean of its rows.
func TestFeatures(ctx context.Context, r recipe.Recipe) (*audit.FeatureTests, error) {
	r.Features = []string{"concat(" + cmp.Or(strings.Join(r.Features, ","), signal.Functionals) + ")"}
	sets, err := collect(ctx, r, []string{r.Corpus}, feature.Values.Means)
	if err != nil {
		return nil, err
	}
	return audit.DescribeFeatures(sets[0].Columns, matrix.Stack(sets[0].Values...), sets[0].Clips)
}
