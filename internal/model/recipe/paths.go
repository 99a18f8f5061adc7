package recipe

import (
	"cmp"
	"path/filepath"
	"slices"

	"soundbite/expr"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/models"
	"soundbite/internal/plumbing/lists"
)

// anchored returns the recipe with absolute paths, taking relative ones to start in dir.
func (r Recipe) anchored(dir string) Recipe {
	absolute := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		joined, err := filepath.Abs(filepath.Join(dir, path))
		if err != nil {
			return path
		}
		return joined
	}
	r.Corpus, r.Test, r.LM = absolute(r.Corpus), absolute(r.Test), absolute(r.LM)
	r.Noise = absolute(r.Noise)
	if len(r.Labels) > 0 {
		r.Labels = lists.Map(r.Labels, absolute)
	}
	r.Map, r.Encoder, r.Grids = slices.Clone(r.Map), slices.Clone(r.Encoder), slices.Clone(r.Grids)
	for i, entry := range r.Map {
		if isScale(entry) {
			r.Map[i] = absolute(entry)
		}
	}
	for i, spec := range r.Encoder {
		name, location := feature.SplitEncoder(spec)
		r.Encoder[i] = EncoderSpec(name, models.Resolve(dir, location))
	}
	r.Features = withTables(r.Features, absolute)
	for i, grid := range r.Grids {
		r.Grids[i].Features = withTables(grid.Features, absolute)
	}
	return r
}

// EncoderSpec writes [NAME=]ENCODER.
func EncoderSpec(name, location string) string {
	if name == "" {
		return location
	}
	return name + "=" + location
}

// withTables rewrites the path of each file(PATH). A list that does not parse is left for its compiler to refuse.
func withTables(features []string, rewrite func(path string) string) []string {
	parsed, err := Items(features)
	if err != nil {
		return features
	}
	var visit func(e *expr.Expr)
	visit = func(e *expr.Expr) {
		for i := range e.Args {
			if e.Name == "file" {
				e.Args[i].Name = cmp.Or(rewrite(e.Args[i].Name), e.Args[i].Name)
			}
			visit(&e.Args[i])
		}
	}
	rewritten := make([]string, len(parsed))
	for i := range parsed {
		visit(&parsed[i])
		rewritten[i] = parsed[i].String()
	}
	return rewritten
}
