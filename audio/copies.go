package audio

import (
	"cmp"
	"math/bits"
	"slices"
)

// Comparing all pairs would not scale. So every frame gets a key of coarse bits, the keys are sorted,
// and a frame is compared with only a few that follow it. Those that agree propose an alignment of two
// fingerprints, which is then judged whole.
const (
	neighbours = 6
	// sharedKeyBits is how many leading bits two keys must share.
	sharedKeyBits = 16

	// A match must cover half of the shorter sound with fewestLoud loud frames, or enoughFrames with enoughLoud.
	fewestLoud               = 2 * lag
	enoughFrames, enoughLoud = framesPerSecond, 6 * lag
)

// Match says that two sounds hold the same stretch of one recording.
type Match struct {
	// A and B are positions among the fingerprints, and A is the lower.
	A, B int
	// Share is how much of the shorter sound lies in the other, without counting pauses.
	Share float64
	// Exact is set if their samples are equal.
	Exact bool
}

// FindCopies finds sounds that come from one recording, although they were encoded, resampled,
// rescaled, delayed, trimmed or padded. Its time grows little faster than their total length. Of many
// copies of one sound it returns enough pairs to link them all, and not every pair.
func FindCopies(prints []Fingerprint) []Match {
	var matches []Match
	var entries []entry
	firsts, sounding := map[uint64]int{}, make([]int, len(prints))
	for i, f := range prints {
		if first, seen := firsts[f.exact]; seen && f.exact != 0 {
			matches = append(matches, Match{first, i, 1, true})
			continue
		}
		firsts[f.exact] = i
		entries, sounding[i] = appendEntries(entries, i, f.frames)
	}
	// Ties go by content, so that the order of the fingerprints changes nothing.
	slices.SortFunc(entries, func(a, b entry) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Or(cmp.Compare(prints[a.print].exact, prints[b.print].exact), cmp.Compare(a.frame, b.frame))
	})
	shares := map[[2]int]float64{}
	for at := range alignments(prints, entries) {
		a, b := prints[at.a].frames[max(0, at.shift):], prints[at.b].frames[max(0, -at.shift):]
		c := compare(a, b)
		share := float64(c.frames) / float64(min(sounding[at.a], sounding[at.b]))
		loud := sharedForeground(a, b)
		longEnough := share >= 0.5 && loud >= fewestLoud || float64(c.frames) >= enoughFrames && loud >= enoughLoud
		if longEnough && c.convinces() && shareDetail(a, b) {
			pair := [2]int{at.a, at.b}
			shares[pair] = max(shares[pair], share)
		}
	}
	for pair, share := range shares {
		matches = append(matches, Match{pair[0], pair[1], share, false})
	}
	slices.SortFunc(matches, func(x, y Match) int { return cmp.Or(cmp.Compare(x.A, y.A), cmp.Compare(x.B, y.B)) })
	return matches
}

type entry struct {
	key          uint32
	print, frame int32
}

// appendEntries also counts the frames that are not quiet.
func appendEntries(entries []entry, print int, frames []printFrame) (_ []entry, sounding int) {
	var previous uint32
	for t, frame := range frames {
		if frame.Strong == 0 {
			continue
		}
		var key uint32
		for step := range 4 {
			key = key<<8 | uint32(frames[min(t+step*lag, len(frames)-1)].Coarse)
		}
		if sounding++; key != previous {
			entries, previous = append(entries, entry{key, int32(print), int32(t)}), key
		}
	}
	return entries, sounding
}

// alignment lays frame t of fingerprint b on frame t+shift of a.
type alignment struct{ a, b, shift int }

func alignments(prints []Fingerprint, sorted []entry) map[alignment]bool {
	const glance, look = 4 * lag, 128 // frames
	found := map[alignment]bool{}
	for i, first := range sorted {
		for _, second := range sorted[i+1 : min(i+1+neighbours, len(sorted))] {
			if bits.LeadingZeros32(first.key^second.key) < sharedKeyBits {
				break
			}
			x, y := first, second
			if x.print > y.print {
				x, y = y, x
			}
			at := alignment{int(x.print), int(y.print), int(x.frame - y.frame)}
			around := func(before, after int32) comparison {
				before = min(before, x.frame, y.frame)
				a := prints[at.a].frames
				return compare(a[x.frame-before:min(int(x.frame+after), len(a))], prints[at.b].frames[y.frame-before:])
			}
			if at.a != at.b && around(0, glance).agreement() >= minAgreement && !found[at] && around(look, look).convinces() {
				found[at] = true
			}
		}
	}
	return found
}
