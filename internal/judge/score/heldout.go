package score

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/model/prediction"
)

// HeldOut says what the rows' Speaker names, and so what the folds hold out. Empty means Speakers.
type HeldOut string

// The things that folds can hold out.
const (
	Speakers HeldOut = "speakers"
	// Recordings are files, or clips that share a source.
	Recordings HeldOut = "recordings"
	// Blocks are parts of recordings whose other parts are trained on.
	Blocks HeldOut = "blocks of time"
)

// Plural is, for example, "speakers".
func (h HeldOut) Plural() string { return string(cmp.Or(h, Speakers)) }

// Singular is, for example, "speaker".
func (h HeldOut) Singular() string {
	if h == Blocks {
		return "block of time"
	}
	return strings.TrimSuffix(h.Plural(), "s")
}

// Counted is, for example, "1 speaker" or "6 speakers".
func (h HeldOut) Counted(count int) string {
	if count == 1 {
		return "1 " + h.Singular()
	}
	return strconv.Itoa(count) + " " + h.Plural()
}

// HeldOutOf is Recordings if a file stands in for a speaker, by its name or by its path.
func HeldOutOf(rows []prediction.Row) HeldOut {
	isFile := func(row prediction.Row) bool {
		return row.Speaker != "" && filepath.Base(row.Speaker) == filepath.Base(row.File)
	}
	if slices.ContainsFunc(rows, isFile) {
		return Recordings
	}
	return ""
}
