package experiment

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	recipeVersion = 1
	recipeFile    = "recipe.toml"
	maxRecipeSize = 1 << 20
)

// spellings turns the keys that people try into the flags' names.
var spellings = strings.NewReplacer("_", "-", "encoders", "encoder", "pools", "pool", "pooling", "pool", "classifiers", "classifier", "grids", "grid")

// LoadRecipe reads a TOML file. Relative paths in it start in its folder.
func LoadRecipe(path string) (Recipe, error) {
	file, err := os.Open(path)
	if err != nil {
		return Recipe{}, err
	}
	defer file.Close()
	recipe, err := readRecipe(file)
	if err != nil {
		return Recipe{}, fmt.Errorf("%s: %w", path, err)
	}
	return recipe.anchored(filepath.Dir(path)), nil
}

func readRecipe(from io.Reader) (recipe Recipe, err error) {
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
	if version, _ := table["version"].(int64); version > recipeVersion {
		return recipe, fmt.Errorf("the recipe has format version %d, and this soundbite reads %d (upgrade soundbite)", version, recipeVersion)
	}
	return recipe, fill(reflect.ValueOf(&recipe).Elem(), table)
}

func fieldsByKey(of reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(of.Type()) {
		if key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); key != "" && key != "-" {
			fields[key] = of.FieldByIndex(field.Index)
		}
	}
	return fields
}

// Overridden returns the recipe, and each of its grids, with the Machine and the given keys of another.
func (r Recipe) Overridden(by Recipe, given func(key string) bool) Recipe {
	r.Machine, r.Grids = by.Machine, slices.Clone(r.Grids)
	targets := []any{&r}
	for i := range r.Grids {
		targets = append(targets, &r.Grids[i])
	}
	overrides := fieldsByKey(reflect.ValueOf(by))
	for _, target := range targets {
		for key, field := range fieldsByKey(reflect.ValueOf(target).Elem()) {
			if given(key) {
				field.Set(overrides[key])
			}
		}
	}
	return r
}

// fill sets a struct's fields from a table as people write it: keys in any case, and one value for a list of one.
func fill(into reflect.Value, table map[string]any) error {
	fields := fieldsByKey(into)
	known := slices.Sorted(maps.Keys(fields))
	for _, typed := range slices.Sorted(maps.Keys(table)) {
		key := spellings.Replace(strings.ToLower(typed))
		field, found := fields[key]
		switch {
		case !slices.Contains(known, key):
			return fmt.Errorf("there is no setting %q here (there are %s; all but a grid's go above the first [[grid]])", typed, strings.Join(known, ", "))
		case !found:
			return fmt.Errorf("%s is set twice", key)
		}
		delete(fields, key)
		if err := set(field, table[typed]); err != nil {
			return fmt.Errorf("%s: %w", typed, err)
		}
	}
	return nil
}

// forms says how a value of each kind is written.
var forms = map[reflect.Kind]string{
	reflect.String: "text in quotes", reflect.Int: "a whole number, without quotes", reflect.Float64: "a number, without quotes",
	reflect.Bool: "true or false, without quotes", reflect.Struct: "a table, under [[grid]]",
}

func set(field reflect.Value, value any) error {
	given := reflect.ValueOf(value)
	switch kind := field.Kind(); {
	case kind == reflect.Slice:
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		field.Set(reflect.MakeSlice(field.Type(), len(list), len(list)))
		for i, item := range list {
			if err := set(field.Index(i), item); err != nil {
				return err
			}
		}
	case kind == reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return set(field.Elem(), value)
	case kind == reflect.Struct && given.Kind() == reflect.Map:
		return fill(field, value.(map[string]any))
	case kind == given.Kind() && kind != reflect.Struct, given.CanInt() && (field.CanInt() || field.CanFloat()):
		field.Set(given.Convert(field.Type()))
	default:
		return fmt.Errorf("write %s", forms[kind])
	}
	return nil
}

// text returns the recipe as a file.
func (r Recipe) text() string {
	r.Version = recipeVersion
	data, _ := toml.Marshal(r) // a Recipe holds only what TOML can
	return string(data)
}
