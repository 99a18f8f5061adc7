package export

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/part/featurefile"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
)

// writer puts a source's features into a folder.
type writer struct {
	source source
	out    Output
	// sets names each one's file.
	sets  []Exported
	stage string
}

// written is the clips that the files hold, and the files with their sizes.
type written struct {
	clips   []corpus.Clip
	skipped []dataset.Skipped
	sets    []Exported
}

func (w writer) write(ctx context.Context) (*Catalogue, error) {
	writeSets := w.writeThroughCache
	if w.source.keepsFrames() {
		writeSets = w.writeFrames
	}
	done, err := writeSets(ctx)
	if err != nil {
		return nil, err
	}
	if err := w.writeIndexes(done); err != nil {
		return nil, err
	}
	catalogue := &Catalogue{
		Version: catalogueVersion, Pool: w.source.plan.Pool[0], Encoders: w.source.extractor.Encoders.Checksums(),
		Sets: done.sets, Skipped: done.skipped, Recipe: w.source.plan.Text(),
	}
	data, err := json.MarshalIndent(catalogue, "", " ")
	if err != nil {
		return nil, err
	}
	return catalogue, os.WriteFile(filepath.Join(w.stage, catalogueFile), append(data, '\n'), 0o666)
}

// writeIndexes writes the first set's index, and one for each set whose rows differ from that. It tells each set its own.
func (w writer) writeIndexes(done written) error {
	for i := range done.sets {
		set := &done.sets[i]
		set.Rows, set.Index = lists.Sum(set.rows), indexFile
		differs := !slices.Equal(set.rows, done.sets[0].rows)
		if differs {
			set.Index = strings.TrimSuffix(set.File, w.out.Format) + indexFile
		}
		if i == 0 || differs {
			if err := featurefile.WriteIndex(filepath.Join(w.stage, set.Index), done.clips, set.rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w writer) writeThroughCache(ctx context.Context) (written, error) {
	features, listed, err := w.source.extract(ctx)
	if err != nil {
		return written{}, err
	}
	in := features.All()
	done := written{clips: lists.Pick(in.Clips, listed), skipped: features.Skipped, sets: slices.Clone(w.sets)}
	return done, parallel.Each(ctx, in.Runtime.Threads(), len(done.sets), func(i int) error {
		return w.writeSet(ctx, in, listed, w.source.extractor.Sets[i], &done.sets[i])
	})
}

func (w writer) writeSet(ctx context.Context, in feature.Inputs, listed []int, set *feature.Set, into *Exported) error {
	values, err := set.Values(ctx, in)
	if err != nil {
		return err
	}
	into.Width = len(values.Columns)
	options := featurefile.Options{Clips: in.Clips, Chunks: set.Sequential(in.Clips), Half: w.out.half()}
	file, err := featurefile.Create(filepath.Join(w.stage, into.File), w.out.Format, values.Columns, options)
	if err != nil {
		return err
	}
	defer file.Abort()
	for _, row := range listed {
		rows, err := values.Load(row)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := file.Write(in.Clips[row], rows); err != nil {
			return err
		}
		into.rows = append(into.rows, rows.Rows)
	}
	return file.Close()
}
