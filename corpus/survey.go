package corpus

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"runtime"
	"slices"

	"soundbite/audio"
	"soundbite/internal/ground/cache"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/parallel"
)

// surveyGroup names the descriptions in the cache. Its number rises when their arithmetic changes, or
// the search for copies or sources.
const surveyGroup = "survey-8"

// Survey is what the audio of some clips shows: what each is like, and which hold the same sound.
type Survey struct {
	Clips []Clip
	// Traits holds each clip's, which are zero where Faults says why it cannot be read.
	Traits []audio.Traits
	Faults []error

	// recordings identifies each clip's file: by its content or, if that cannot be read, by its path.
	recordings []string
	matches    []audio.Match
	signatures []*audio.Signature
	options    SurveyOptions
}

// SurveyOptions say how a survey is made, and change nothing of what it finds.
type SurveyOptions struct {
	// Threads is 0 for all.
	Threads int
	// Cache is the folder of the feature cache, which spares decoding a clip that it has seen. It may be empty.
	Cache string
	// Progress, if set, is called from any goroutine with each number of clips that are done.
	Progress func(clips int)
}

// NewSurvey decodes each clip once. It fails only if ctx ends.
func NewSurvey(ctx context.Context, clips []Clip, options SurveyOptions) (*Survey, error) {
	n := len(clips)
	s := &Survey{Clips: clips, Traits: make([]audio.Traits, n), Faults: make([]error, n), recordings: make([]string, n)}
	options.Threads = cmp.Or(max(0, options.Threads), runtime.GOMAXPROCS(0))
	s.options = options
	byPath := map[string][]int{}
	for i, clip := range clips {
		byPath[clip.Path] = append(byPath[clip.Path], i)
	}
	store, prints := cache.Cache{Dir: options.Cache}, make([]audio.Fingerprint, n)
	if store.Dir != "" {
		store.Touch(surveyGroup)
	}
	// A map's order is random, so processes that share a cache also share the work.
	files := slices.Collect(maps.Values(byPath))
	err := parallel.Visit(ctx, options.Threads, files, func(rows []int) {
		digest, unreadable := audio.Digest(clips[rows[0]].Path)
		for _, i := range rows {
			segment := clips[i].Segment
			segment.Digest, s.recordings[i] = digest, cmp.Or(digest, segment.Path)
			if s.Faults[i] = unreadable; unreadable == nil {
				s.Traits[i], prints[i], s.Faults[i] = describe(ctx, store, segment)
			}
			if s.Faults[i] != nil { // Two files that are broken alike hold no audio to share.
				s.recordings[i] = segment.Path
			}
		}
		if options.Progress != nil {
			options.Progress(len(rows))
		}
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	// Clips without audio share one, as a table of features may have very many.
	s.signatures = slices.Repeat([]*audio.Signature{new(audio.Signature)}, n)
	for i, fault := range s.Faults {
		if fault == nil {
			s.signatures[i] = new(prints[i].Signature)
		}
	}
	matches, err := cached(store, "copies-"+checksum.Of(s.contents()), func() ([]audio.Match, error) {
		return audio.FindCopies(prints), nil
	})
	// Overlapping parts of one file are alike, as are its channels if one bleeds into another. Their times say more.
	s.matches = slices.DeleteFunc(matches, func(m audio.Match) bool {
		a, b := clips[m.A], clips[m.B]
		overlap := s.recordings[m.A] == s.recordings[m.B] && a.Start < b.reach() && b.Start < a.reach()
		return !m.Exact && (overlap || alikeByDesign(a, b))
	})
	return s, err
}

// contents identifies each clip's audio. It is empty for a clip that cannot be read.
func (s *Survey) contents() []string {
	keys := make([]string, len(s.Clips))
	for i, clip := range s.Clips {
		if s.Faults[i] == nil {
			keys[i] = clip.Key(s.recordings[i])
		}
	}
	return keys
}

// cached returns what a search over a whole list of clips found before, or else runs it.
func cached[T any](store cache.Cache, key string, search func() (T, error)) (T, error) {
	if store.Dir == "" {
		return search()
	}
	var stored T
	if entry, err := store.ReadBytes(surveyGroup, key); err == nil && json.Unmarshal(entry, &stored) == nil {
		return stored, nil
	}
	found, err := search()
	if err != nil {
		return found, err
	}
	if entry, err := json.Marshal(found); err == nil {
		_ = store.WriteBytes(surveyGroup, key, entry) // A cache that cannot be written only costs time.
	}
	return found, nil
}

// describe is audio.Describe through the cache, where an entry is a line of JSON and then the fingerprint.
func describe(ctx context.Context, store cache.Cache, segment audio.Segment) (traits audio.Traits, print audio.Fingerprint, err error) {
	if store.Dir == "" {
		return audio.Describe(ctx, segment)
	}
	key := segment.Key(segment.Digest)
	if entry, err := store.ReadBytes(surveyGroup, key); err == nil {
		line, rest, _ := bytes.Cut(entry, []byte("\n"))
		if errors.Join(json.Unmarshal(line, &traits), print.UnmarshalBinary(rest)) == nil {
			return traits, print, nil
		}
	}
	if traits, print, err = audio.Describe(ctx, segment); err != nil {
		return traits, print, err
	}
	line, noLine := json.Marshal(traits)
	rest, noRest := print.MarshalBinary()
	if noLine == nil && noRest == nil {
		_ = store.WriteBytes(surveyGroup, key, slices.Concat(line, []byte("\n"), rest)) // likewise
	}
	return traits, print, nil
}
