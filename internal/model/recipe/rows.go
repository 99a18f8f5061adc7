package recipe

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/model/prediction"
)

// CorpusOptions returns the recipe's choice of columns and rows.
func (r Recipe) CorpusOptions() corpus.Options {
	options := corpus.Options{Pattern: r.Pattern, Labels: r.Labels, Target: r.Target, Group: r.Group, Where: slices.Clone(r.Where), Map: r.Map}
	for _, partition := range r.Partitions {
		options.Where = append(options.Where, "partition="+strings.ToLower(partition))
	}
	return options
}

// LoadCorpus reads the recipe's corpus, with its choice of columns and rows.
func (r Recipe) LoadCorpus() (*corpus.Corpus, error) {
	r, err := r.withScales()
	if err != nil {
		return nil, err
	}
	return corpus.Load(r.Corpus, r.CorpusOptions())
}

// withScales checks the form of Where and Map, and replaces each table that `soundbite scale` wrote with its pairs.
func (r Recipe) withScales() (Recipe, error) {
	for _, condition := range r.Where {
		if !strings.Contains(condition, "=") {
			return r, Usage(fmt.Errorf("--where %s: write it as COLUMN=VALUE", condition))
		}
	}
	var pairs []string
	for _, entry := range r.Map {
		switch {
		case isScale(entry):
			scale, err := prediction.ReadScale(entry)
			if err != nil {
				return r, err
			}
			pairs = append(pairs, scale...)
		case strings.Contains(entry, "="):
			pairs = append(pairs, entry)
		default:
			return r, Usage(fmt.Errorf("--map %s: write it as OLD=NEW, or name a table such as scale.csv", entry))
		}
	}
	r.Map = pairs
	return r, nil
}

// isScale reads only the last part of a path, as a folder's name may hold "=".
func isScale(entry string) bool {
	if filepath.IsAbs(entry) {
		entry = filepath.Base(entry)
	}
	return !strings.Contains(entry, "=") && filepath.Ext(entry) != ""
}
