// Package export gives the features of a corpus as they are: in files, in memory, or tested against the labels.
package export

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/judge/record"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/part/featurefile"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/outdir"
	"soundbite/internal/plumbing/parallel"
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
	Skipped  []record.Skipped  `json:"skipped,omitempty"`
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

type exporter struct {
	source
	Output
	recipe   string
	exported []Exported // by set
	stage    string
}

// Write writes the recipe's features of audio files, folders and corpora. A shard or a dry run returns no catalogue.
func Write(ctx context.Context, r recipe.Recipe, inputs []string, out Output) (*Catalogue, error) {
	out, err := out.settled()
	if err != nil {
		return nil, recipe.Usage(err)
	}
	e := &exporter{Output: out}
	if e.source, err = open(ctx, r, inputs); err != nil {
		return nil, err
	}
	defer e.Close()
	spelled, err := e.Spelled()
	if err != nil {
		return nil, err
	}
	e.recipe = spelled.Text()
	frames := outdir.Work(out.Dir, "frames")
	if e.keepsFrames() {
		e.Cache = frames
	}
	if r.Shard != "" && !r.DryRun {
		return nil, e.ExtractShard(ctx, e.leaves)
	}
	dir, err := outdir.Open(out.Dir, e.identity(inputs), r.Overwrite, e.nameFiles()...)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if r.DryRun {
		return nil, nil
	}
	e.stage = dir.Stage()
	catalogue, err := e.write(ctx)
	if err != nil {
		return nil, err
	}
	if err := dir.Publish(catalogueFile); err != nil {
		return nil, err
	}
	return catalogue, os.RemoveAll(frames)
}

// identity tells a repeated run from another one.
func (e *exporter) identity(inputs []string) string {
	parts := []any{e.recipe, e.Format, e.DType}
	for _, input := range inputs {
		path, _ := filepath.Abs(input) // it has been read, so there is a working folder
		parts = append(parts, path)
	}
	return checksum.Of(parts...)
}

// nameFiles gives each set its file, and returns the names that the run is sure to write.
func (e *exporter) nameFiles() []string {
	files, taken := []string{catalogueFile, indexFile}, pipeline.Names{"index": true}
	for _, set := range e.sets {
		file := taken.Add(set.Name) + "." + e.Format
		e.exported, files = append(e.exported, Exported{Name: set.Name, File: file}), append(files, file)
	}
	return files
}

func (e *exporter) write(ctx context.Context) (*Catalogue, error) {
	writeSets := e.writeThroughCache
	if e.keepsFrames() {
		writeSets = e.writeFrames
	}
	clips, err := writeSets(ctx)
	if err != nil {
		return nil, err
	}
	if err := e.writeIndexes(clips); err != nil {
		return nil, err
	}
	catalogue := &Catalogue{
		Version: catalogueVersion, Pool: e.Plan.Pool[0], Encoders: e.Encoders(), Sets: e.exported, Skipped: e.Skipped(), Recipe: e.recipe,
	}
	data, err := json.MarshalIndent(catalogue, "", " ")
	if err != nil {
		return nil, err
	}
	return catalogue, os.WriteFile(filepath.Join(e.stage, catalogueFile), append(data, '\n'), 0o666)
}

// writeIndexes writes the first set's index, and one for each set whose rows differ from that.
func (e *exporter) writeIndexes(clips []corpus.Clip) error {
	for i := range e.exported {
		set := &e.exported[i]
		set.Rows, set.Index = lists.Sum(set.rows), indexFile
		differs := !slices.Equal(set.rows, e.exported[0].rows)
		if differs {
			set.Index = strings.TrimSuffix(set.File, e.Format) + indexFile
		}
		if i == 0 || differs {
			if err := featurefile.WriteIndex(filepath.Join(e.stage, set.Index), clips, set.rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *exporter) writeThroughCache(ctx context.Context) ([]corpus.Clip, error) {
	c, err := e.Extract(ctx, e.leaves)
	if err != nil {
		return nil, err
	}
	return lists.Pick(c.Clips, c.Listed), parallel.Each(ctx, e.Runtime.Threads(), len(e.sets), func(i int) error {
		return e.writeSet(ctx, c, e.sets[i], &e.exported[i])
	})
}

func (e *exporter) writeSet(ctx context.Context, c dataset.Clips, set *feature.Set, into *Exported) error {
	values, err := set.Values(ctx, c.Inputs)
	if err != nil {
		return err
	}
	into.Width = len(values.Columns)
	options := featurefile.Options{Clips: c.Clips, Chunks: set.Sequential(c.Clips), Half: e.half()}
	writer, err := featurefile.Create(filepath.Join(e.stage, into.File), e.Format, values.Columns, options)
	if err != nil {
		return err
	}
	defer writer.Abort()
	for _, row := range c.Listed {
		rows, err := values.Load(row)
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = writer.Write(c.Clips[row], rows)
		}
		if err != nil {
			return err
		}
		into.rows = append(into.rows, rows.Rows)
	}
	return writer.Close()
}
