package experiment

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

	"golang.org/x/sync/errgroup"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/feature"
	"soundbite/internal/cache"
	"soundbite/internal/checksum"
	"soundbite/internal/featurefile"
	"soundbite/internal/outdir"
	"soundbite/results"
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
	Skipped  []results.Skipped `json:"skipped,omitempty"`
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

// Output says where and how Export writes.
type Output struct {
	Dir string
	// Format is npy, csv, arff or parquet, and DType float32 or float16.
	Format, DType string
}

type exporter struct {
	*study
	Output
	sets     []*feature.Set
	leaves   []*feature.Leaf
	exported []Exported
	stage    string
}

// Export writes the recipe's features of audio files, folders and corpora. A shard does its share and returns no catalogue.
func Export(ctx context.Context, recipe Recipe, inputs []string, out Output) (*Catalogue, error) {
	out.Format, out.DType = strings.ToLower(cmp.Or(out.Format, "npy")), cmp.Or(out.DType, "float32")
	switch {
	case !slices.Contains(featurefile.Formats, out.Format):
		return nil, usage(fmt.Errorf("--format is one of %s, not %q", strings.Join(featurefile.Formats, ", "), out.Format))
	case out.DType != "float32" && (out.DType != "float16" || out.Format != "npy"):
		return nil, usage(errors.New("--dtype is float32 or, for npy, float16"))
	}
	s, err := open(ctx, recipe)
	if err != nil {
		return nil, err
	}
	defer s.close()
	e := &exporter{study: s, Output: out}
	if e.sets, e.leaves, err = s.unfittedSets(inputs); err != nil {
		return nil, err
	}
	if e.keepsFrames() {
		s.cache = cache.Cache{Dir: outdir.Work(out.Dir, "frames")}
	}
	if s.Shard != "" {
		return nil, s.extractShard(ctx, e.leaves)
	}
	files, taken := []string{catalogueFile, indexFile}, names{"index": true}
	for _, set := range e.sets {
		e.exported = append(e.exported, Exported{Name: set.Name, File: taken.add(set.Name) + "." + out.Format})
		files = append(files, e.exported[len(e.exported)-1].File)
	}
	dir, err := outdir.Open(out.Dir, checksum.Of(s.text(), s.corpus.Clips[0].Path, out.Format, out.DType), s.Overwrite, files...)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	e.stage = dir.Stage()
	catalogue, err := e.write(ctx)
	if err == nil {
		err = dir.Publish(catalogueFile)
	}
	if err != nil {
		return nil, err
	}
	return catalogue, os.RemoveAll(outdir.Work(out.Dir, "frames"))
}

// keepsFrames reports whether the features are too large for the shared cache, and stay beside the output.
func (e *exporter) keepsFrames() bool {
	pool, _ := feature.ParsePool(e.Pool[0])
	return pool.Kind == feature.Frames && len(e.leaves) > 0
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
	for i := range e.exported {
		set := &e.exported[i]
		for _, rows := range set.rows {
			set.Rows += rows
		}
		if set.Index = indexFile; !slices.Equal(set.rows, e.exported[0].rows) {
			set.Index = strings.TrimSuffix(set.File, e.Format) + indexFile
		} else if i > 0 {
			continue
		}
		if err := featurefile.WriteIndex(filepath.Join(e.stage, set.Index), clips, set.rows); err != nil {
			return nil, err
		}
	}
	catalogue := &Catalogue{catalogueVersion, e.Pool[0], e.encoders(), e.exported, e.skipped, e.text()}
	data, err := json.MarshalIndent(catalogue, "", " ")
	return catalogue, cmp.Or(err, os.WriteFile(filepath.Join(e.stage, catalogueFile), append(data, '\n'), 0o666))
}

func (e *exporter) writeThroughCache(ctx context.Context) ([]corpus.Clip, error) {
	c, err := e.extract(ctx, e.leaves)
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.runtime.Threads())
	for i, set := range e.sets {
		group.Go(func() error { return e.writeSet(ctx, c, set, &e.exported[i]) })
	}
	return pick(c.Clips, c.listed), group.Wait()
}

func (e *exporter) writeSet(ctx context.Context, c clips, set *feature.Set, into *Exported) error {
	values, err := c.values(ctx, set)
	if err != nil {
		return err
	}
	into.Width = len(values.Columns)
	options := featurefile.Options{Clips: c.Clips, Chunks: set.Sequential, Half: e.DType == "float16"}
	writer, err := featurefile.Create(filepath.Join(e.stage, into.File), e.Format, values.Columns, options)
	if err != nil {
		return err
	}
	defer writer.Abort()
	for _, row := range c.listed {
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

// writeFrames streams plain taps straight into their npy files. All else, and what shards have begun,
// goes through a cache beside the output.
func (e *exporter) writeFrames(ctx context.Context) ([]corpus.Clip, error) {
	if err := e.identify(ctx); err != nil {
		return nil, err
	}
	lengths, err := e.job.Measure(ctx, e.leaves)
	if err != nil {
		return nil, err
	}
	held, err := e.cache.Size()
	if err != nil {
		return nil, err
	}
	plain := !slices.ContainsFunc(e.sets, func(set *feature.Set) bool { return set.Leaf() == nil })
	if e.Format != "npy" || !plain || len(e.sets) != len(e.leaves) || held.Entries > 0 {
		if err := extract.CheckRoom(e.stage, e.roomThroughCache(lengths)-held.Bytes); err != nil {
			return nil, err
		}
		return e.writeThroughCache(ctx)
	}
	usable, err := e.usable()
	if err != nil {
		return nil, err
	}
	slices.Sort(usable)
	arrays, err := e.job.Stream(ctx, e.cache.Dir, e.leaves, usable, lengths, e.DType == "float16")
	if err != nil {
		return nil, err
	}
	if failed := errors.Join(pick(e.job.Faults, usable)...); failed != nil {
		return nil, fmt.Errorf("%w (frames have fixed places in their files, so remove such clips from the manifest)", failed)
	}
	for i, array := range arrays {
		e.exported[i].Width, e.exported[i].rows = array.Leaf.Width, array.Rows
		err = errors.Join(err, os.Rename(array.Path, filepath.Join(e.stage, e.exported[i].File)))
	}
	return pick(e.job.Clips, usable), err
}

// roomThroughCache estimates the bytes of the cached frames and of their files together.
func (e *exporter) roomThroughCache(lengths []int) (bytes int64) {
	perValue := map[string]int{"npy": 4 + 4, "parquet": 4 + 4, "csv": 4 + 11, "arff": 4 + 11}[e.Format]
	for _, leaf := range e.leaves {
		for _, clip := range e.job.Sound(e.job.Order) {
			_, rows := leaf.Rows(lengths[clip])
			bytes += int64(rows * leaf.Width * perValue)
		}
	}
	return bytes
}
