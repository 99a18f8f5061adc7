// Package filename recognises the names of audio files, and matches them between tables that
// spell them differently.
package filename

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

var (
	soundExtensions = strings.Fields(`.wav .wave .w64 .rf64 .flac .ogg .oga .opus .aif .aiff .aifc .au .caf .sph
		.mp3 .mp2 .m4a .m4b .aac .ac3 .amr .wma .wv .mka`)
	videoExtensions = strings.Fields(`.3gp .mp4 .m4v .mov .mkv .webm .avi .wmv .flv .mpg .mpeg .mts`)
)

// IsAudio reports whether a name ends as an audio or video file's does.
func IsAudio(name string) bool {
	return slices.Contains(soundExtensions, strings.ToLower(path.Ext(name))) || IsVideo(name)
}

// IsVideo reports whether a name ends as a video's does.
func IsVideo(name string) bool {
	return slices.Contains(videoExtensions, strings.ToLower(path.Ext(name)))
}

// Stem returns a name without its audio extension.
func Stem(name string) string {
	if IsAudio(name) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// Clean gives a path one spelling, whichever system wrote it.
func Clean(name string) string {
	return path.Clean(norm.NFC.String(strings.ReplaceAll(name, `\`, "/")))
}

// Index finds which of a table's file names means a given file. It is safe for concurrent use.
type Index struct {
	first    string
	exact    map[string]bool
	byEnding map[string][]string
	claims   sync.Map // a name -> the file that it was matched with
}

// NewIndex indexes names, which may repeat.
func NewIndex(names []string) *Index {
	index := &Index{exact: map[string]bool{}, byEnding: map[string][]string{}}
	for _, name := range names {
		if name = Clean(name); !index.exact[name] {
			index.first, index.exact[name] = cmp.Or(index.first, name), true
			for _, ending := range endings(name) {
				index.byEnding[ending] = append(index.byEnding[ending], name)
			}
		}
	}
	return index
}

// Match returns the [Clean] name that equals file, else the one that shares most of the end of its
// path, extensions aside, else "". It is an error if two names fit equally, or if one name is
// matched with two files.
func (x *Index) Match(file string) (string, error) { return x.MatchAt(file, file) }

// MatchAt is Match for a file that was written in one way and lies at a fuller path, which tells
// apart more names.
func (x *Index) MatchAt(file, location string) (string, error) {
	file, location = Clean(file), Clean(location)
	names := []string{file}
	if !x.exact[file] {
		names = x.candidates(location)
	}
	if len(names) == 0 {
		return "", nil
	}
	if len(names) > 1 {
		return "", ambiguous(file, names[0], names[1])
	}
	if other, _ := x.claims.LoadOrStore(names[0], location); other != location {
		return "", ambiguous(names[0], other.(string), location)
	}
	return names[0], nil
}

// Pair matches all files with names at once, and returns each matched file's [Clean] name. Unlike
// [Index.Match], it lets a name go to the file that fits it best: with a/1.wav alone in the table,
// b/1.wav has no name.
func Pair(files, names []string) (pairs map[string]string, problems []error) {
	fileIndex, nameIndex := NewIndex(files), NewIndex(names)
	pairs = map[string]string{}
	for _, file := range files {
		var fitting []string
		clean := Clean(file)
		for _, name := range nameIndex.likeliest(clean) {
			owners := fileIndex.likeliest(name)
			if !slices.Contains(owners, clean) {
				continue
			}
			if fitting = append(fitting, name); len(owners) > 1 && owners[0] == clean {
				problems = append(problems, ambiguous(name, owners[0], owners[1]))
			}
		}
		if len(fitting) > 1 {
			problems = append(problems, ambiguous(file, fitting[0], fitting[1]))
		} else if len(fitting) == 1 {
			pairs[file] = fitting[0]
		}
	}
	return pairs, problems
}

func ambiguous(name, one, other string) error {
	return fmt.Errorf("%s could be %s or %s (write the same paths in both places)", name, one, other)
}

// Example returns the first name, for messages.
func (x *Index) Example() string { return x.first }

// likeliest returns enough candidates to show a tie. There may be one for every folder.
func (x *Index) likeliest(file string) []string {
	names := x.candidates(file)
	return names[:min(len(names), 2)]
}

func (x *Index) candidates(file string) []string {
	if x.exact[file] {
		return []string{file}
	}
	for _, ending := range endings(file) {
		if names := x.byEnding[ending]; names != nil {
			return names
		}
	}
	return nil
}

// endings turns a/b/c.wav into a/b/c, b/c and c.
func endings(name string) []string {
	var all []string
	for rest, more := Stem(name), true; more; _, rest, more = strings.Cut(rest, "/") {
		all = append(all, rest)
	}
	return all
}
