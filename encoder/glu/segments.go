package glu

import (
	"soundbite/encoder"
	"soundbite/internal/plumbing/lists"
	"soundbite/torch"
)

const (
	// A convolution transforms its kernels once a pass, which a batch of batchFrames repays.
	batchFrames = 8000
	// segmentFrames is the longest stretch of a clip that goes through the network at once.
	segmentFrames = 10_000
	// These bound the frames of one pass, margins included, and so its memory.
	cpuPassFrames = 12_000
	gpuPassFrames = 48_000
	// unusedFrames is about half of a block in which nn convolves.
	unusedFrames = 32
)

// span is the positions from first up to end.
type span struct{ first, end int }

func (s span) length() int { return s.end - s.first }

// segment is a stretch of one clip.
type segment struct {
	clip, clipFrames int
	frames           span
}

// limits returns the most frames of a pass and of a segment.
func limits(halvings int) (pass, segment int) {
	pass = cpuPassFrames
	if torch.CurrentDevice().IsCUDA() {
		pass = gpuPassFrames
	}
	pass = max(1, pass>>halvings)
	return pass, min(pass, segmentFrames)
}

// schedule cuts clips of so many frames into segments, by their own length alone, and groups those into even passes.
func (c *checkpoint) schedule(clips []int, deepest, halvings int) (passes [][]segment) {
	limit, longest := limits(halvings)
	var segments []segment
	for clip, frames := range clips {
		count := encoder.CeilDiv(frames, longest)
		for i := range count {
			segments = append(segments, segment{clip, frames, span{i * frames / count, (i + 1) * frames / count}})
		}
	}
	// On average a stage computes half the field beyond the audio.
	margins := c.field(deepest)/2 + unusedFrames
	total, filled := lists.Sum(clips)+len(segments)*margins, limit
	for _, s := range segments {
		cost := s.frames.length() + margins
		if filled+cost > limit || filled >= total/encoder.CeilDiv(total, limit) {
			passes, filled = append(passes, nil), 0
		}
		passes[len(passes)-1] = append(passes[len(passes)-1], s)
		filled += cost
	}
	return passes
}

// centre returns how far the middle of a stage's frame lies from its position.
func (c *checkpoint) centre(stage int) int { return (c.field(stage) - 1) / 2 }

// kept returns the frames of a stage that a segment yields: those centred on its audio, and with
// keepPadding also those that the original computes beyond the clip's ends.
func (c *checkpoint) kept(s segment, stage int, keepPadding bool) span {
	field, centre := c.field(stage), c.centre(stage)
	kept := span{s.frames.first - centre, s.frames.end - centre}
	if keepPadding && s.frames.first == 0 {
		kept.first = -c.padding
	}
	if keepPadding && s.frames.end == s.clipFrames {
		kept.end = s.clipFrames + c.padding - field + 1
	}
	return kept
}

func (c *checkpoint) keptOfClip(frames, stage int, keepPadding bool) span {
	return c.kept(segment{clipFrames: frames, frames: span{0, frames}}, stage, keepPadding)
}

// computed returns the frames of a stage that the deepest stage's kept frames depend on. Frames that
// see only padding are all alike, so just one of them is computed at each end.
func (c *checkpoint) computed(s segment, stage, deepest int, keepPadding bool) span {
	needed, field := c.kept(s, deepest, keepPadding), c.field(stage)
	needed.end += c.field(deepest) - field
	return span{max(needed.first, -field), min(needed.end, s.clipFrames+1)}
}
