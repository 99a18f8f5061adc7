package export

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"soundbite/corpus"
	"soundbite/encoder/signal"
	"soundbite/internal/judge/audit"
	"soundbite/internal/model"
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
	// plan has its features spelled out.
	plan      recipe.Plan
	items     dataset.Items
	extractor *model.Extractor
	store     dataset.Store
}

// open reads audio files, folders and corpora. The caller must close the source.
func open(ctx context.Context, r recipe.Recipe, inputs []string) (source, error) {
	plan, err := r.ForFeatures()
	if err != nil {
		return source{}, err
	}
	c, err := corpus.Gather(inputs, plan.CorpusOptions())
	if err != nil {
		return source{}, err
	}
	extractor, err := model.OpenExtractor(ctx, plan.System, plan.Machine, c.Columns)
	if err != nil {
		return source{}, err
	}
	s, err := newSource(ctx, extractor, plan, c)
	if err != nil {
		return source{}, errors.Join(err, extractor.Close())
	}
	return s, nil
}

// newSource joins a corpus to an open extractor. The caller must close the source's store.
func newSource(ctx context.Context, extractor *model.Extractor, plan recipe.Plan, c *corpus.Corpus) (s source, err error) {
	for _, set := range extractor.Sets {
		if err := set.Require(c); err != nil {
			return source{}, err
		}
	}
	s = source{plan: plan, extractor: extractor}
	s.plan.System = extractor.System
	s.items, err = dataset.Record(ctx, extractor.Encoders.Runtime.Threads(), c.Clips)
	if err != nil {
		return source{}, err
	}
	s.store, err = dataset.OpenStore(plan.Machine, extractor.Encoders.Runtime)
	for _, note := range append(c.Notes, extractor.Notes...) {
		s.store.Log.Note("%s", note)
	}
	return s, err
}

func (s source) close() {
	_ = s.extractor.Close() // only unmaps what was read
	s.store.Close()
}

// extract returns the usable clips with their leaves, and their rows in the manifest's order.
func (s source) extract(ctx context.Context) (features dataset.Features, listed []int, err error) {
	features, err = s.store.Extract(ctx, s.items, dataset.OfAll(s.extractor.Leaves...), s.plan.SkipBad)
	return features, features.Items.OfKind(dataset.Recorded), err
}

// Extract returns the recipe's features of audio files, folders and corpora, in memory.
func Extract(ctx context.Context, r recipe.Recipe, inputs ...string) ([]Features, error) {
	return collect(ctx, r, inputs, allRows)
}

// With is Extract for an extractor that is open already.
func With(ctx context.Context, extractor *model.Extractor, plan recipe.Plan, inputs []string) ([]Features, error) {
	c, err := corpus.Gather(inputs, plan.CorpusOptions())
	if err != nil {
		return nil, err
	}
	s, err := newSource(ctx, extractor, plan, c)
	if err != nil {
		return nil, err
	}
	defer s.store.Close()
	return s.load(ctx, allRows)
}

// reduction is what is kept of each clip's rows.
type reduction func(feature.Values) feature.Values

func allRows(values feature.Values) feature.Values { return values }

func collect(ctx context.Context, r recipe.Recipe, inputs []string, reduce reduction) ([]Features, error) {
	s, err := open(ctx, r, inputs)
	if err != nil {
		return nil, err
	}
	defer s.close()
	return s.load(ctx, reduce)
}

func (s source) load(ctx context.Context, reduce reduction) (all []Features, err error) {
	features, listed, err := s.extract(ctx)
	if err != nil {
		return nil, err
	}
	in := features.All()
	for _, set := range s.extractor.Sets {
		values, err := set.Values(ctx, in)
		if err != nil {
			return nil, err
		}
		loaded, err := reduce(values).All(ctx, in.Runtime.Threads())
		if err != nil {
			return nil, err
		}
		all = append(all, Features{Name: set.Name, Columns: values.Columns, Clips: lists.Pick(in.Clips, listed), Values: lists.Pick(loaded, listed)})
	}
	return all, nil
}

// TestFeatures tests each of the recipe's features against the labels. A clip counts once, as the mean of its rows.
func TestFeatures(ctx context.Context, r recipe.Recipe) (*audit.FeatureTests, error) {
	r.Features = []string{"concat(" + cmp.Or(strings.Join(r.Features, ","), signal.Functionals) + ")"}
	sets, err := collect(ctx, r, r.AllCorpora(), feature.Values.Means)
	if err != nil {
		return nil, err
	}
	return audit.DescribeFeatures(sets[0].Columns, matrix.Stack(sets[0].Values...), sets[0].Clips)
}
