package featurefile

import (
	"errors"
	"fmt"
	"slices"

	"soundbite/corpus"
)

// A key is a column that says what a row's features belong to.
type key struct {
	name string
	// optional says that a zero value is a missing one: unknown text, or the end of a whole file.
	optional bool
	// value returns a string, a float64 of seconds, or an int.
	value func(clip corpus.Clip, chunk int) any
}

// cell returns the key's value, or nil if that is missing.
func (k key) cell(clip corpus.Clip, chunk int) any {
	if value := k.value(clip, chunk); !k.optional || value != k.sample() {
		return value
	}
	return nil
}

// keys are the columns of a table besides its features, with the clips that they describe.
type keys struct {
	columns []key
	clips   []corpus.Clip
}

func keysFor(options Options) keys {
	columns := []key{
		{"file", true, func(clip corpus.Clip, _ int) any { return clip.File }},
		{"start", false, func(clip corpus.Clip, _ int) any { return clip.Start }},
		{"end", true, func(clip corpus.Clip, _ int) any { return clip.End }},
	}
	if corpus.HasChannels(options.Clips) {
		columns = append(columns, key{"channel", true, func(clip corpus.Clip, _ int) any { return clip.Channel.Cell() }})
	}
	if options.Chunks {
		columns = append(columns, key{"chunk", false, func(_ corpus.Clip, chunk int) any { return chunk }})
	}
	for _, optional := range []key{
		{"speaker", true, func(clip corpus.Clip, _ int) any { return clip.Speaker }},
		{"label", true, func(clip corpus.Clip, _ int) any { return clip.Label }},
	} {
		if slices.ContainsFunc(options.Clips, func(clip corpus.Clip) bool { return optional.value(clip, 0) != "" }) {
			columns = append(columns, optional)
		}
	}
	return keys{columns, options.Clips}
}

// sample returns the zero value of the key's type.
func (k key) sample() any { return k.value(corpus.Clip{}, 0) }

func (k keys) names() []string {
	names := make([]string, len(k.columns))
	for i, column := range k.columns {
		names[i] = column.name
	}
	return names
}

func (k keys) check(features []string) error {
	if len(k.clips) == 0 || len(features) == 0 {
		return errors.New("a table needs clips and features")
	}
	seen := map[string]bool{}
	for _, name := range append(k.names(), features...) {
		if seen[name] {
			return fmt.Errorf("two columns would be called %q (list each feature once)", name)
		}
		seen[name] = true
	}
	return nil
}
