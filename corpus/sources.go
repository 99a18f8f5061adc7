package corpus

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"soundbite/internal/ground/cache"
	"soundbite/internal/ground/sources"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
)

// Sources returns a number for each clip, from 0 up, which it shares with the clips that evidently come from the same
// recording: segments of its file, its copies, clips that continue it, and clips with its background. Only the audio
// decides, and not the clips' labels, names or order.
func (s *Survey) Sources(ctx context.Context) ([]int, error) {
	contents := s.contents()
	order := lists.UpTo(len(s.Clips))
	slices.SortStableFunc(order, func(i, j int) int { return strings.Compare(contents[i], contents[j]) })
	place := make([]int, len(order))
	for at, i := range order {
		place[i] = at
	}
	known, segments := s.knownPairs(order, place)
	key := "sources-" + checksum.Of(lists.Pick(contents, order), fmt.Sprint(known))
	firsts, err := cached(cache.Cache{Dir: s.options.Cache}, key, func() ([]int, error) {
		clips := lists.Map(order, func(i int) sources.Clip {
			traits := s.Traits[i]
			return sources.Clip{
				Signature: &s.signatures[i], Seconds: traits.Seconds, Rate: traits.Rate, Segment: segments[s.recordings[i]],
			}
		})
		return sources.Find(ctx, clips, known, s.options.Threads)
	})
	if err != nil {
		return nil, err
	}
	distinct := lists.Distinct(firsts)
	return lists.Map(place, func(at int) int {
		number, _ := slices.BinarySearch(distinct, firsts[at])
		return number
	}), nil
}

// knownPairs pairs the places of copies, and of clips of one recording. It also tells which recordings are in segments.
func (s *Survey) knownPairs(order, place []int) (pairs []sources.Pair, segments map[string]bool) {
	firsts, segments := map[string]int{}, map[string]bool{}
	for _, i := range order {
		recording := s.recordings[i]
		first, seen := firsts[recording]
		if !seen {
			firsts[recording] = i
			continue
		}
		pairs = append(pairs, sources.Pair{place[first], place[i]})
		segments[recording] = segments[recording] || s.Clips[i].Start != s.Clips[first].Start
	}
	for _, m := range s.matches {
		pairs = append(pairs, sources.Pair{place[m.A], place[m.B]})
	}
	return pairs, segments
}
