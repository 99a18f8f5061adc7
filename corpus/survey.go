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

// surveyGroup names the descriptions in the cache. Its number rises when their arithmetic or the search for copies changes.
const surveyGroup = "survey-2"

// Survey is what the audio of some clips shows: what each is like, and which hold the same sound.
type Survey struct {
	Clips []Clip
	// Traits holds each clip's, which are zero where Faults says why it cannot be read.
	Traits []audio.Traits
	Faults []error

	// recordings identifies each clip's file: by its content or, if that cannot be read, by its path.
	recordings []string
	matches    []audio.Match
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
	err := parallel.Visit(ctx, cmp.Or(max(0, options.Threads), runtime.GOMAXPROCS(0)), files, func(rows []int) {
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
	// Overlapping parts of one file are alike, as are its channels if one bleeds into another. Their times say more.
	s.matches = slices.DeleteFunc(s.findCopies(store, prints), func(m audio.Match) bool {
		a, b := clips[m.A], clips[m.B]
		return !m.Exact && s.recordings[m.A] == s.recordings[m.B] && a.Start < b.reach() && b.Start < a.reach()
	})
	return s, nil
}

// findCopies is audio.FindCopies through the cache, where an entry serves one list of clips.
func (s *Survey) findCopies(store cache.Cache, prints []audio.Fingerprint) (matches []audio.Match) {
	if store.Dir == "" {
		return audio.FindCopies(prints)
	}
	keys := make([]string, len(s.Clips))
	for i, clip := range s.Clips {
		if s.Faults[i] == nil {
			keys[i] = clip.Key(s.recordings[i])
		}
	}
	key := "copies-" + checksum.Of(keys)
	if entry, err := store.ReadBytes(surveyGroup, key); err == nil && json.Unmarshal(entry, &matches) == nil {
		return matches
	}
	matches = audio.FindCopies(prints)
	if entry, err := json.Marshal(matches); err == nil {
		_ = store.WriteBytes(surveyGroup, key, entry) // A cache that cannot be written only costs time.
	}
	return matches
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
