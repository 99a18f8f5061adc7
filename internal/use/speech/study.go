package speech

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"soundbite/corpus"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
)

// Of the speakers, Hantke et al. hold out testShare. Of the others, stopShare tell a training when to stop.
const testShare, stopShare = 4.0 / 30, 1.0 / 6

// study divides the rows of some clips by speaker.
type study struct {
	clips          []corpus.Clip
	seed           uint64
	training, test []int
}

// newStudy holds out the speakers named, or else those of the test partition, or else some that the seed draws.
func newStudy(clips []corpus.Clip, held []string, seed uint64) (study, error) {
	s, all := study{clips: clips, seed: seed}, lists.UpTo(len(clips))
	speakers := s.speakers(all)
	for _, speaker := range held {
		if !slices.Contains(speakers, speaker) {
			return s, fmt.Errorf("the test speaker %q has no clips", speaker)
		}
	}
	if len(held) == 0 {
		held = s.speakers(s.where(all, func(clip corpus.Clip) bool { return clip.Partition == corpus.Test }))
	}
	if len(held) == 0 {
		held = s.draw(speakers, testShare)
	}
	if s.training, s.test = s.holdOut(all, held); len(s.training) == 0 || len(s.test) == 0 {
		return s, errors.New("adaptation needs speakers to train on and others to test on (add speakers, or name fewer --test-speakers)")
	}
	return s, nil
}

// draw returns a share of some speakers: at least one, unless that is all.
func (s study) draw(speakers []string, share float64) []string {
	count := min(max(1, int(math.Round(share*float64(len(speakers))))), len(speakers)-1)
	return lists.Pick(speakers, rand.New(rand.NewPCG(s.seed, checksum.Seed("speakers"))).Perm(len(speakers))[:count])
}

func (s study) holdOut(rows []int, speakers []string) (rest, held []int) {
	isHeld := func(clip corpus.Clip) bool { return slices.Contains(speakers, clip.Speaker) }
	return s.where(rows, func(clip corpus.Clip) bool { return !isHeld(clip) }), s.where(rows, isHeld)
}

func (s study) where(rows []int, keep func(corpus.Clip) bool) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !keep(s.clips[row]) })
}

func (s study) speakers(rows []int) []string {
	return lists.Distinct(lists.Map(rows, func(row int) string { return s.clips[row].Speaker }))
}

func (s study) conditions(rows []int) []string {
	return lists.Distinct(lists.Map(rows, func(row int) string { return s.clips[row].Label }))
}
