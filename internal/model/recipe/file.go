package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// File is the name of a recipe in a run's folder and in a model.
	File          = "recipe.toml"
	version       = 3
	maxRecipeSize = 1 << 20
)

// spellings turns the keys that people try into the flags' names.
var spellings = strings.NewReplacer("_", "-", "encoders", "encoder", "pools", "pool", "pooling", "pool", "classifiers", "classifier", "grids", "grid")

// Load reads a TOML file. Relative paths in it start in its folder.
func Load(path string) (Recipe, error) {
	file, err := os.Open(path)
	if err != nil {
		return Recipe{}, err
	}
	defer file.Close()
	recipe, err := Read(file)
	if err != nil {
		return Recipe{}, fmt.Errorf("%s: %w", path, err)
	}
	return recipe.anchored(filepath.Dir(path)), nil
}

// Read parses a recipe of any released version, into the options of this one.
func Read(from io.Reader) (recipe Recipe, err error) {
	data, err := io.ReadAll(io.LimitReader(from, maxRecipeSize+1))
	if err != nil {
		return recipe, err
	}
	if len(data) > maxRecipeSize {
		return recipe, fmt.Errorf("a recipe is at most %d bytes", maxRecipeSize)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return recipe, err
	}
	var table map[string]any
	if err := toml.Unmarshal(data, &table); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			err = fmt.Errorf("line %d: %w (text goes in straight quotes, and a path with backslashes in single ones)", line, err)
		}
		return recipe, err
	}
	if written, _ := table["version"].(int64); written > version {
		return recipe, fmt.Errorf("the recipe has format version %d, and this soundbite reads %d (upgrade soundbite)", written, version)
	}
	if err := decode(table, &recipe); err != nil {
		return recipe, err
	}
	return recipe.migrated(), nil
}

// decode sets fields from a table as people write it: keys in any case, and one text for a list of one.
func decode(table map[string]any, into any) error {
	seen := map[string]bool{}
	for _, typed := range slices.Sorted(maps.Keys(table)) {
		key, value := spellings.Replace(strings.ToLower(typed)), table[typed]
		if _, several := value.([]any); several && key == "corpus" {
			key = "corpora"
		}
		if seen[key] {
			return fmt.Errorf("%s is set twice", key)
		}
		seen[key] = true
		if recipe, top := into.(*Recipe); top && key == "grid" {
			if err := recipe.decodeGrids(value); err != nil {
				return err
			}
			continue
		}
		err := decodeKey(key, value, into)
		if _, unknown := errors.AsType[*toml.StrictMissingError](err); unknown {
			return fmt.Errorf("there is no setting %q here (the settings are the flags of evaluate; all but a grid's go above the first [[grid]])", typed)
		}
		if err != nil && decodeKey(key, []any{value}, into) != nil {
			shown := fmt.Sprintf("%.40s", fmt.Sprint(value))
			if _, isText := value.(string); isText {
				shown = "the text " + strconv.Quote(shown)
			}
			return fmt.Errorf("%s cannot be %s (text goes in quotes; numbers, true and false go without, and a count is whole)", typed, shown)
		}
	}
	return nil
}

func decodeKey(key string, value, into any) error {
	data, err := toml.Marshal(map[string]any{key: value})
	if err != nil {
		return err
	}
	return toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(into)
}

func (r *Recipe) decodeGrids(value any) error {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	r.Grids = make([]Grid, len(list))
	for i, item := range list {
		table, isTable := item.(map[string]any)
		if !isTable {
			return errors.New("grid: write a table, under [[grid]]")
		}
		if err := decode(table, &r.Grids[i]); err != nil {
			return err
		}
	}
	return nil
}

// Text returns the recipe as a file.
func (r Recipe) Text() string {
	r.Version = version
	data, _ := toml.Marshal(r) // a Recipe holds only what TOML can
	return string(data)
}

// WithFlags returns the recipe with the Machine and the given keys of another, which replace those of every grid too.
func (r Recipe) WithFlags(by Recipe, keys []string) (merged Recipe, err error) {
	var own, other map[string]any
	if err := errors.Join(toml.Unmarshal([]byte(r.Text()), &own), toml.Unmarshal([]byte(by.Text()), &other)); err != nil {
		return merged, err
	}
	if slices.Contains(keys, "corpus") { // one flag sets both
		keys = append(slices.Clone(keys), "corpora")
	}
	grids, _ := own["grid"].([]any)
	for _, key := range keys {
		for _, table := range append(grids, own) {
			delete(table.(map[string]any), key)
		}
		if value, set := other[key]; set {
			own[key] = value
		}
	}
	merged.Machine = by.Machine
	err = decode(own, &merged)
	return merged, err
}
