package experiment

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/lists"
	"soundbite/results"
)

// corpusOptions returns the recipe's choice of columns and rows.
func (r Recipe) corpusOptions() corpus.Options {
	options := corpus.Options{Target: r.Target, Group: r.Group, Where: slices.Clone(r.Where), Map: r.Map}
	for _, partition := range r.Partitions {
		options.Where = append(options.Where, "partition="+strings.ToLower(partition))
	}
	return options
}

// LoadCorpus reads the recipe's corpus, with its choice of columns and rows.
func (r Recipe) LoadCorpus() (*corpus.Corpus, error) {
	if err := r.settleRows(); err != nil {
		return nil, err
	}
	return corpus.Load(r.Corpus, r.corpusOptions())
}

// Score scores a file of predictions against the labels of the recipe's corpus.
func Score(predictions string, recipe Recipe) (*results.FileScore, error) {
	c, err := recipe.LoadCorpus()
	if err != nil {
		return nil, err
	}
	return results.ScoreFile(predictions, c, lists.Map(recipe.By, c.Key))
}

// settleRows checks the form of Where and Map, and replaces each table that `soundbite scale` wrote with its pairs.
func (r *Recipe) settleRows() error {
	for _, condition := range r.Where {
		if !strings.Contains(condition, "=") {
			return usage(fmt.Errorf("--where %s: write it as COLUMN=VALUE", condition))
		}
	}
	var pairs []string
	for _, entry := range r.Map {
		switch {
		case isScale(entry):
			scale, err := results.ReadScale(entry)
			if err != nil {
				return err
			}
			pairs = append(pairs, scale...)
		case strings.Contains(entry, "="):
			pairs = append(pairs, entry)
		default:
			return usage(fmt.Errorf("--map %s: write it as OLD=NEW, or name a table such as scale.csv", entry))
		}
	}
	r.Map = pairs
	return nil
}

// isScale reads only the last part of a path, as a folder's name may hold "=".
func isScale(entry string) bool {
	if filepath.IsAbs(entry) {
		entry = filepath.Base(entry)
	}
	return !strings.Contains(entry, "=") && filepath.Ext(entry) != ""
}
