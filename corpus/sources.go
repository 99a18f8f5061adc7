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
	"soundbite/internal/plumbing/wording"
)

// Sources are the recordings that some clips come from.
type Sources struct {
	// Numbers has one for each clip, from 0 up, which it shares with the clips that evidently come from the same
	// recording: segments of its file, its copies, clips that continue it, and clips with its background.
	Numbers []int
	// Doubts pairs the numbers that might yet stand for one recording, the likeliest first.
	Doubts [][2]int
}

// Sources finds those of the clips. Only the audio decides, and not the clips' labels, names or order.
func (s *Survey) Sources(ctx context.Context) (Sources, error) {
	contents := s.contents()
	order := lists.UpTo(len(s.Clips))
	slices.SortStableFunc(order, func(i, j int) int { return strings.Compare(contents[i], contents[j]) })
	place := make([]int, len(order))
	for at, i := range order {
		place[i] = at
	}
	known, segments := s.knownPairs(order, place)
	key := "sources-" + checksum.Of(lists.Pick(contents, order), fmt.Sprint(known))
	found, err := cached(cache.Cache{Dir: s.options.Cache}, key, func() (sources.Found, error) {
		clips := lists.Map(order, func(i int) sources.Clip {
			traits := s.Traits[i]
			return sources.Clip{
				Signature: s.signatures[i], Seconds: traits.Seconds, Rate: traits.Rate, Segment: segments[s.recordings[i]],
			}
		})
		return sources.Find(ctx, clips, known, s.options.Threads)
	})
	if err != nil {
		return Sources{}, err
	}
	distinct := lists.Distinct(found.Firsts)
	numberAt := func(at int) int {
		number, _ := slices.BinarySearch(distinct, found.Firsts[at])
		return number
	}
	return Sources{
		Numbers: lists.Map(place, numberAt),
		Doubts:  lists.Map(found.Doubts, func(pair sources.Pair) [2]int { return [2]int{numberAt(pair[0]), numberAt(pair[1])} }),
	}, nil
}

// knownPairs pairs the places of copies, of versions, and of clips of one recording. It also tells which recordings are in segments.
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
	versions := map[string]int{}
	for _, i := range order {
		original := s.Clips[i].Columns[MadeFrom]
		if other, seen := versions[original]; seen && original != "" {
			pairs = append(pairs, sources.Pair{place[other], place[i]})
		}
		versions[original] = i
	}
	for _, m := range s.matches {
		pairs = append(pairs, sources.Pair{place[m.A], place[m.B]})
	}
	return pairs, segments
}

// describeSources warns if different files evidently come from one recording, and names the largest such source.
func (s *Survey) describeSources(ctx context.Context) ([]Problem, error) {
	found, err := s.Sources(ctx)
	if err != nil {
		return nil, err
	}
	files := make([][]string, len(lists.Distinct(found.Numbers)))
	for i, number := range found.Numbers {
		files[number] = append(files[number], s.Clips[i].File)
	}
	files = lists.Map(files, lists.Distinct)
	total := len(slices.Concat(files...))
	if total == len(files) {
		return nil, nil
	}
	largest := slices.MaxFunc(files, func(a, b []string) int { return len(a) - len(b) })
	message := fmt.Sprintf("by their sound, the %d files come from only %s; the largest has %d, such as %s and %s "+
		"(--group file keeps each source in one fold)",
		total, wording.Counted(len(files), "source"), len(largest), largest[0], largest[1])
	return []Problem{{"shared sources", message}}, nil
}
