package glu

import (
	"soundbite/encoder"
	"soundbite/torch"
)

const (
	// segmentFrames is the longest stretch of a clip that goes through the network at once. It gives
	// the products of each frequency enough rows to run at full rate.
	segmentFrames = 6000
	// These bound the frames of one pass, margins included, and so its memory.
	cpuPassFrames = 12_000
	gpuPassFrames = 48_000
)

// span is the positions from first up to end.
type span struct{ first, end int }

func (s span) length() int { return s.end - s.first }

// segment is a stretch of one clip.
type segment struct {
	clip, clipFrames int
	frames           span
}

// schedule cuts clips into segments, by their own length alone, and groups those into passes.
func (n *network) schedule(clips [][]float32, deepest int) (passes [][]segment) {
	limit := cpuPassFrames
	if torch.CurrentDevice().IsCUDA() {
		limit = gpuPassFrames
	}
	// On average a stage computes half the field beyond the audio, and half a block beyond that.
	room, margins := 0, n.field(deepest)/2+blockFrames/2
	for clip, samples := range clips {
		frames := frameCount(len(samples))
		count := encoder.CeilDiv(frames, segmentFrames)
		for i := range count {
			s := segment{clip, frames, span{i * frames / count, (i + 1) * frames / count}}
			cost := s.frames.length() + margins
			if cost > room {
				passes, room = append(passes, nil), limit
			}
			passes[len(passes)-1] = append(passes[len(passes)-1], s)
			room -= cost
		}
	}
	return passes
}

// kept returns the frames of a stage that a segment yields: those centred on its audio, and with
// keepPadding also those that the original computes beyond the clip's ends.
func (n *network) kept(s segment, stage int, keepPadding bool) span {
	field := n.field(stage)
	centre := (field - 1) / 2
	kept := span{s.frames.first - centre, s.frames.end - centre}
	if keepPadding && s.frames.first == 0 {
		kept.first = -n.padding
	}
	if keepPadding && s.frames.end == s.clipFrames {
		kept.end = s.clipFrames + n.padding - field + 1
	}
	return kept
}

func (n *network) keptOfClip(frames, stage int, keepPadding bool) span {
	return n.kept(segment{clipFrames: frames, frames: span{0, frames}}, stage, keepPadding)
}

// computed returns the frames of a stage that the deepest stage's kept frames depend on. Frames that
// see only padding are all alike, so just one of them is computed at each end.
func (n *network) computed(s segment, stage, deepest int, keepPadding bool) span {
	needed, field := n.kept(s, deepest, keepPadding), n.field(stage)
	needed.end += n.field(deepest) - field
	return span{max(needed.first, -field), min(needed.end, s.clipFrames+1)}
}
