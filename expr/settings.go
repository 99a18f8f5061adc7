package expr

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Setting stores the value of one key=value argument, or says what it should be.
type Setting func(value string) error

// Bind stores a call's key=value arguments through their settings, and returns the other arguments.
func (e Expr) Bind(settings map[string]Setting) ([]Expr, error) {
	var positional []Expr
	for _, arg := range e.Args {
		set, known := settings[arg.Key]
		switch {
		case arg.Key == "":
			positional = append(positional, arg)
		case !known && len(settings) == 0:
			return nil, fmt.Errorf("%s: %s has no settings", e, e.Name)
		case !known:
			keys := slices.Sorted(maps.Keys(settings))
			return nil, fmt.Errorf("%s: %s has no setting %q (it has %s)", e, e.Name, arg.Key, strings.Join(keys, ", "))
		default:
			if err := set(strings.TrimPrefix(arg.String(), arg.Key+"=")); err != nil {
				return nil, fmt.Errorf("%s: %s %w", e, arg.Key, err)
			}
		}
	}
	return positional, nil
}

// Number is a setting from low to high, both included.
func Number[T int | float64](into *T, low, high T) Setting {
	return func(value string) error {
		number, err := strconv.ParseFloat(value, 64)
		if err != nil || !(number >= float64(low) && number <= float64(high)) {
			return fmt.Errorf("must be a number from %v to %v", low, high)
		}
		if *into = T(number); math.Abs(float64(*into)-number) > 0 {
			return fmt.Errorf("must be a whole number from %v to %v", low, high)
		}
		return nil
	}
}

// Choice is a setting that is one of a few words.
func Choice(into *string, words ...string) Setting {
	return func(value string) error {
		if !slices.Contains(words, value) {
			return fmt.Errorf("must be one of %s", strings.Join(words, ", "))
		}
		*into = value
		return nil
	}
}

// Bool is a setting that is true or false.
func Bool(into *bool) Setting {
	return func(value string) error {
		var word string
		err := Choice(&word, "true", "false")(value)
		*into = word == "true"
		return err
	}
}
