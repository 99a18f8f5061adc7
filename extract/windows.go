package extract

import (
	"errors"
	"slices"

	"soundbite/encoder"
	"soundbite/internal/ground/spill"
	"soundbite/torch"
)

// prepare cuts a clip's pauses if the leaf has a ClipLength, unless that would leave too little. It takes over
// the loan of the samples.
func (l *Leaf) prepare(samples []float32, free func()) ([]float32, func()) {
	if l.ClipLength == 0 {
		return samples, free
	}
	room, freeRoom := spill.Make[float32](len(samples))
	if cut := l.Pauses.CutInto(room, samples); len(cut) >= l.Source.Info.MinSamples {
		samples = cut
	}
	return samples, func() {
		free()
		freeRoom()
	}
}

// encoder returns what computes the leaf's frames.
func (l *Leaf) encoder() encoder.Encoder {
	if l.ClipLength == 0 {
		return l.Source.Encoder
	}
	return windowed{l.Source.Encoder, max(int(l.ClipLength/encoder.SampleTime), 2*l.Source.Info.MinSamples)}
}

// windowed shows an encoder each clip in equal windows of about size samples, and joins their frames. A
// transformer's frames depend on how much audio it sees, so a long clip would be unlike any that a model was trained on.
type windowed struct {
	encoder.Encoder
	size int
}

const (
	// A clip of fewer than minWindows stays whole: it is like many training clips, which lose by being split.
	minWindows = 3
	// extraWindows is how many more windows than its clips a batch may hold at once.
	extraWindows = 32
)

// lengths returns those of a clip's windows: the first's, which takes the remainder, and that of each of the others.
func (w windowed) lengths(samples int) (first, other, others int) {
	count := (samples + w.size/2) / w.size
	if count < minWindows {
		count = 1
	}
	return samples/count + samples%count, samples / count, count - 1
}

func (w windowed) Frames(tap string, samples int, keepPadding bool) int {
	first, other, others := w.lengths(samples)
	return w.Encoder.Frames(tap, first, keepPadding) + others*w.Encoder.Frames(tap, other, keepPadding)
}

// window is one of a clip's.
type window struct{ clip, index int }

func (w windowed) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	var windows []window
	for clip, samples := range batch.Clips {
		_, _, others := w.lengths(len(samples))
		for index := range 1 + others {
			windows = append(windows, window{clip, index})
		}
	}
	for group := range slices.Chunk(windows, len(batch.Clips)+extraWindows) {
		w.encodeGroup(batch, group, emit)
	}
}

func (w windowed) encodeGroup(whole encoder.Batch, group []window, emit func(encoder.Piece)) {
	// start measures what comes before a window, in samples or in a tap's frames.
	start := func(at window, measure func(samples int) int) int {
		first, other, _ := w.lengths(len(whole.Clips[at.clip]))
		return min(at.index, 1)*measure(first) + max(at.index-1, 0)*measure(other)
	}
	samples := func(count int) int { return count }
	frames := func(tap string) func(int) int {
		return func(samples int) int { return w.Encoder.Frames(tap, samples, whole.KeepPadding) }
	}
	batch := whole
	batch.Clips, batch.Averaged = nil, map[string]func(int, int) int{}
	for _, at := range group {
		batch.Clips = append(batch.Clips, whole.Clips[at.clip][start(at, samples):start(window{at.clip, at.index + 1}, samples)])
	}
	for tap, end := range whole.Averaged {
		batch.Averaged[tap] = func(i, frame int) int {
			first := start(group[i], frames(tap))
			return min(end(group[i].clip, first+frame)-first, frames(tap)(len(batch.Clips[i])))
		}
	}
	latest := map[string]int{}
	w.Encoder.Encode(batch, func(piece encoder.Piece) {
		if piece.Clip < latest[piece.Tap] {
			torch.Abort(errors.New("the encoder gives its clips out of order, so it cannot run in windows (pass --whole-clips)"))
		}
		at := group[piece.Clip]
		latest[piece.Tap], piece.Clip, piece.First = piece.Clip, at.clip, piece.First+start(at, frames(piece.Tap))
		emit(piece)
	})
}
