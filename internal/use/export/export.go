// Package export gives the features of a corpus as they are: in files, in memory, or tested against the labels.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/part/featurefile"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/filename"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/outdir"
)

const (
	catalogueVersion = 1
	catalogueFile    = "features.json"
	indexFile        = "index.csv"
)

// Catalogue is the content of features.json.
type Catalogue struct {
	Version  int               `json:"version"`
	Pool     string            `json:"pool"`
	Encoders map[string]string `json:"encoders"`
	Sets     []Exported        `json:"features"`
	Skipped  []dataset.Skipped `json:"skipped,omitempty"`
	Recipe   string            `json:"recipe"`
}

// Exported is one feature set's file.
type Exported struct {
	Name  string `json:"name"`
	File  string `json:"file"`
	Index string `json:"index"`
	Rows  int    `json:"rows"`
	Width int    `json:"width"`

	rows []int // by clip
}

// Output says where and how Write writes.
type Output struct {
	Dir string
	// Format is npy, csv, arff or parquet, and DType float32 or float16.
	Format, DType string
}

// settled fills in the defaults, and checks the settings.
func (o Output) settled() (Output, error) {
	o.Format, o.DType = strings.ToLower(cmp.Or(o.Format, "npy")), strings.ToLower(cmp.Or(o.DType, "float32"))
	switch {
	case !slices.Contains(featurefile.Formats, o.Format):
		return o, fmt.Errorf("--format is one of %s, not %q", strings.Join(featurefile.Formats, ", "), o.Format)
	case o.DType != "float32" && (!o.half() || o.Format != "npy"):
		return o, errors.New("--dtype is float32 or, for npy, float16")
	}
	return o, nil
}

func (o Output) half() bool { return o.DType == "float16" }

// Write writes the recipe's features of audio files, folders and corpora. A shard or a dry run returns no catalogue.
func Write(ctx context.Context, r recipe.Recipe, inputs []string, out Output) (*Catalogue, error) {
	out, err := out.settled()
	if err != nil {
		return nil, recipe.Usage(err)
	}
	s, err := open(ctx, r, inputs)
	if err != nil {
		return nil, err
	}
	defer s.close()
	frames := outdir.Work(out.Dir, "frames")
	if s.keepsFrames() {
		s.store.Dir = frames
	}
	if r.Shard != "" && !r.DryRun {
		_, err := s.store.ExtractShare(ctx, s.items, dataset.OfAll(s.extractor.Leaves...), r.Share())
		return nil, err
	}

	sets := nameFiles(s.extractor.Sets, out.Format)
	files := append(lists.Map(sets, func(set Exported) string { return set.File }), catalogueFile, indexFile)
	dir, err := outdir.Open(out.Dir, identity(s.plan, out, inputs), r.Overwrite, files...)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if r.DryRun {
		return nil, nil
	}
	catalogue, err := writer{source: s, out: out, sets: sets, stage: dir.Stage()}.write(ctx)
	if err != nil {
		return nil, err
	}
	if err := dir.Publish(catalogueFile); err != nil {
		return nil, err
	}
	return catalogue, os.RemoveAll(frames)
}

// identity tells a repeated run from another one.
func identity(plan recipe.Plan, out Output, inputs []string) string {
	parts := []any{plan.Text(), out.Format, out.DType}
	for _, input := range inputs {
		path, _ := filepath.Abs(input) // it has been read, so there is a working folder
		parts = append(parts, path)
	}
	return checksum.Of(parts...)
}

// nameFiles gives each set its file.
func nameFiles(sets []*feature.Set, format string) []Exported {
	names := filename.Names{"index": true}
	return lists.Map(sets, func(set *feature.Set) Exported {
		return Exported{Name: set.Name, File: names.Add(set.Name) + "." + format}
	})
}
