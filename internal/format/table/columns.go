package table

import (
	"slices"
	"strings"
	"unicode"

	"soundbite/internal/plumbing/lists"
)

// synonyms lists the names that each standard column goes by, squashed, and the likeliest first.
var synonyms = map[string][]string{
	"file": {"file", "filepath", "audiofilepath", "audiopath", "wavpath", "path", "filename", "audiofile",
		"audiofilename", "wavfile", "wavfilename", "fname", "slicefilename", "audio", "wav", "name"},
	"speaker": {"speaker", "speakerid", "spk", "spkid", "subject", "subjectid", "participant", "participantid", "clientid",
		"speakercode", "subjectcode", "participantcode", "patient", "patientid", "patientcode", "person", "personid"},
	"label":     {"label", "class", "target", "foodtype", "food", "emotion", "category", "eventlabel"},
	"channel":   {"channel", "chan", "channelid"},
	"partition": {"partition", "split", "subset", "set"},
	"text":      {"text", "transcript", "transcription", "sentence"},
}

// Standard lists the columns that have a meaning of their own, besides those of times.
var Standard = []string{"file", "channel", "speaker", "label", "partition", "text"}

// Find returns the position of a column, or -1. It prefers the name as given, then ignores case,
// spaces and punctuation, then tries a [Standard] column's synonyms.
func Find(columns []string, name string) int {
	key := Squash(name)
	if i := slices.Index(columns, name); i >= 0 || key == "" {
		return i
	}
	keys := lists.Map(columns, Squash)
	for _, candidate := range append([]string{key}, synonyms[key]...) {
		if i := slices.Index(keys, candidate); i >= 0 {
			return i
		}
	}
	return -1
}

// Candidates returns the positions of the columns that could serve as a [Standard] one, the likeliest
// first. A column that has the name itself, or that name and id or code, is the only one.
func Candidates(columns []string, name string) (positions []int) {
	if best := Find(columns, name); best >= 0 && strings.HasPrefix(Squash(columns[best]), name) {
		return []int{best}
	}
	for _, synonym := range synonyms[name] {
		if i := findAny(columns, synonym); i >= 0 {
			positions = append(positions, i)
		}
	}
	return positions
}

// IsStandard reports whether a name is that of a [Standard] column, a start or an end, or a synonym.
func IsStandard(name string) bool {
	key := Squash(name)
	if parts := timeName.FindStringSubmatch(key); parts != nil {
		return parts[startRole]+parts[endRole] != ""
	}
	return slices.ContainsFunc(Standard, func(standard string) bool { return slices.Contains(synonyms[standard], key) })
}

// Squash reduces a name to its letters and digits, in lower case.
func Squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// SameName reports whether two column names differ at most in case, spaces and punctuation.
func SameName(a, b string) bool {
	return a == b || Squash(a) == Squash(b) && Squash(a) != ""
}
