package audio

import (
	"math"
	"math/bits"
	"slices"
)

// minAgreement is about what a speech codec at its lowest rate leaves.
const minAgreement = 0.55

// comparison sums over the frames in which neither of two fingerprints is quiet.
type comparison struct {
	frames int
	// bits counts those that are strong in both.
	bits, differing, coarseDiffering int
	// levelGaps holds the differences of their levels, in decibels.
	levelGaps moments
}

func compare(a, b []printFrame) (c comparison) {
	var gaps, squares int
	for t := range min(len(a), len(b)) {
		if x, y := a[t], b[t]; x.Strong != 0 && y.Strong != 0 {
			strong, gap := x.Strong&y.Strong, int(x.Fall)-int(y.Fall)
			c.bits += bits.OnesCount32(strong)
			c.differing += bits.OnesCount32(strong & (x.Signs ^ y.Signs))
			c.coarseDiffering += bits.OnesCount8(x.Coarse ^ y.Coarse)
			c.frames, gaps, squares = c.frames+1, gaps+gap, squares+gap*gap
		}
	}
	c.levelGaps = moments{float64(c.frames), fallStep * float64(gaps), fallStep * fallStep * float64(squares)}
	return c
}

// agreement is the share of strong bits that are equal, less the share that differ.
func (c comparison) agreement() float64 { return 1 - 2*float64(c.differing)/float64(max(1, c.bits)) }

// convinces asks more of short sounds, which are more often alike by chance. The strong bits of two
// voices also agree if their pitch glides alike, so the levels and coarse bits must agree too, unless
// the evidence is such that only a compressor can have changed those.
func (c comparison) convinces() bool {
	const (
		minEvidence, ampleEvidence, ampleAgreement = 18, 40, 0.9
		minCoarseAgreement, maxLevelSpread         = 0.3, 3.5 // dB, at full agreement
	)
	agreement := c.agreement()
	if agreement < minAgreement || c.bits == 0 {
		return false
	}
	evidence := math.Atanh(min(agreement, 0.95)) * math.Sqrt(float64(c.bits)) // Fisher's z, as of a correlation
	coarse, spread := 1-2*float64(c.coarseDiffering)/float64(8*c.frames), math.Sqrt(c.levelGaps.energy()/float64(c.frames))
	return evidence >= minEvidence && coarse >= minCoarseAgreement && spread <= maxLevelSpread*agreement ||
		evidence >= ampleEvidence && agreement >= ampleAgreement
}

// sharedForeground returns in how many frames either of two aligned sounds is loud, or 0 if they disagree there.
// Different speakers who were mixed with one background agree only in their pauses.
func sharedForeground(a, b []printFrame) int {
	const deepest = 15 / fallStep // dB below the highest level
	foreground := slices.Clone(a[:min(len(a), len(b))])
	for t := range foreground {
		if min(a[t].Fall, b[t].Fall) > deepest {
			foreground[t] = printFrame{}
		}
	}
	c := compare(foreground, b)
	if c.agreement() < minAgreement {
		return 0
	}
	return c.frames
}

// shareDetail reports whether two aligned sounds also change together from moment to moment. A glide repeats the same
// few bits in every frame, so that two which pass through the same pitches seem to agree in thousands.
func shareDetail(a, b []printFrame) bool {
	const leastPerFrame = 1.2 // Copies of speech, vowels and noise have about four.
	frames, reversals := 0, 0
	for t := lag; t < min(len(a), len(b)); t++ {
		if a[t].Strong != 0 && b[t].Strong != 0 {
			frames++
			reversals += bits.OnesCount32(reversed(a[t-lag], a[t]) & reversed(b[t-lag], b[t]))
		}
	}
	return float64(reversals) >= leastPerFrame*float64(frames)
}

// reversed marks the bits that are strong in two frames, and differ.
func reversed(x, y printFrame) uint32 { return x.Strong & y.Strong & (x.Signs ^ y.Signs) }
