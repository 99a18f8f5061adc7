package experiment

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"soundbite/corpus"
	"soundbite/encoder/signal"
	"soundbite/internal/feature"
	"soundbite/internal/lists"
	"soundbite/matrix"
	"soundbite/results"
)

// Features is one feature set of some clips.
type Features struct {
	Name    string
	Columns []string
	Clips   []corpus.Clip
	// Values holds each clip's rows.
	Values []matrix.Dense
}

// unfittedSets compiles the recipe's features for a command that trains nothing.
func (s *study) unfittedSets(inputs []string) (sets []*feature.Set, leaves []*feature.Leaf, err error) {
	if err := s.adopt(corpus.Gather(inputs, s.corpusOptions())); err != nil {
		return nil, nil, err
	}
	if err := s.completeFeatures(); err != nil {
		return nil, nil, err
	}
	if pools, _ := items(s.Pool); len(pools) != 1 || len(s.Grids) > 0 {
		return nil, nil, usage(errors.New("give one --pool"))
	}
	planner := s.planner()
	err = s.eachSet(planner, s.Grid, func(set *feature.Set, _ string) error {
		if set.Learns || set.Members() > 1 {
			return usage(fmt.Errorf("%s is fitted on training speakers, so only evaluate, run and train take it", set.Name))
		}
		sets = append(sets, set)
		return nil
	})
	return sets, planner.Leaves, err
}

// values returns those of a set that learns nothing, with a name for every column.
func (c clips) values(ctx context.Context, set *feature.Set) (feature.Values, error) {
	members, _, err := set.Fit(ctx, c.Inputs, feature.Training{})
	if err != nil {
		return feature.Values{}, err
	}
	members[0].Columns, err = members[0].Names(set.Name)
	return members[0], err
}

// Extract returns the recipe's features of audio files, folders and corpora, in memory.
func Extract(ctx context.Context, recipe Recipe, inputs ...string) ([]Features, error) {
	return collect(ctx, recipe, inputs, func(values feature.Values) feature.Values { return values })
}

func collect(ctx context.Context, recipe Recipe, inputs []string, reduce func(feature.Values) feature.Values) (all []Features, err error) {
	s, err := open(ctx, recipe)
	if err != nil {
		return nil, err
	}
	defer s.close()
	sets, leaves, err := s.unfittedSets(inputs)
	if err != nil {
		return nil, err
	}
	c, err := s.extract(ctx, leaves)
	if err != nil {
		return nil, err
	}
	for _, set := range sets {
		values, err := c.values(ctx, set)
		if err != nil {
			return nil, err
		}
		loaded, err := reduce(values).All(ctx, s.runtime.Threads())
		if err != nil {
			return nil, err
		}
		all = append(all, Features{Name: set.Name, Columns: values.Columns, Clips: lists.Pick(c.Clips, c.listed), Values: lists.Pick(loaded, c.listed)})
	}
	return all, nil
}

// TestFeatures tests each of the recipe's features against the labels. A clip counts once, as the mean of its rows.
func TestFeatures(ctx context.Context, recipe Recipe) (*results.FeatureTests, error) {
	recipe.Features = []string{"concat(" + strings.Join(either(recipe.Features, []string{signal.Functionals}), ",") + ")"}
	sets, err := collect(ctx, recipe, []string{recipe.Corpus}, meanRows)
	if err != nil {
		return nil, err
	}
	labels := lists.Map(sets[0].Clips, func(clip corpus.Clip) string { return clip.Label })
	return results.DescribeFeatures(sets[0].Columns, matrix.Stack(sets[0].Values...), labels)
}
