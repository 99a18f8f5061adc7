// Package recipe holds what a user asks for, from flags or a file, and resolves it once into a Plan.
//
// Options are sorted by concern: [Data], [System], [Protocol] and [Machine]. A package below `experiment` takes only its own.
package recipe

import (
	"io"
	"strings"

	"soundbite/expr"
)

// Recipe says what to compute. Flags and recipe files fill it alike, under the same names. The zero
// value of each field is its default.
type Recipe struct {
	Version int `toml:"version"`
	Data
	System
	Protocol
	Machine `toml:"-"`
}

// Machine says how to compute. It changes no result beyond rounding, and is never stored.
type Machine struct {
	Device  string
	Threads int
	NoCache bool
	// Shard is I/N, for one of N processes that share the work.
	Shard     string
	Overwrite bool
	// NoAudio leaves the playable clips out of the report.
	NoAudio bool
	// DryRun checks all that can be checked without decoding audio, and writes nothing.
	DryRun bool
	// Log takes progress and messages. With nil there are none.
	Log io.Writer
}

// UsageError is a mistake in a Recipe itself, as opposed to one in the files that it names.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usage marks an error, if there is one, as a UsageError.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

// Calls parses a list whose entries are comma-separated lists.
func Calls(list []string) ([]expr.Expr, error) {
	parsed, err := expr.Parse(strings.Join(list, ","))
	return parsed, Usage(err)
}

func either(list, otherwise []string) []string {
	if len(list) > 0 {
		return list
	}
	return otherwise
}
