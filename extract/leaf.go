package extract

import (
	"time"

	"soundbite/cbp"
	"soundbite/encoder"
	"soundbite/internal/ground/activity"
)

// Source is an open encoder.
type Source struct {
	// Name is what expressions call it, and Location what the user gave to find it.
	Name, Location string
	Encoder        encoder.Encoder
	Info           encoder.Info
}

// Qualified returns what expressions call one of the source's taps.
func (s *Source) Qualified(tap string) string {
	if s.Name == "" {
		return tap
	}
	return s.Name + ":" + tap
}

// Tap finds a tap by its name or an alias.
func (s *Source) Tap(name string) (encoder.Tap, bool) {
	if target, ok := s.Info.Aliases[name]; ok {
		name = target
	}
	i := s.Info.Depth(name)
	if i < 0 {
		return encoder.Tap{}, false
	}
	return s.Info.Taps[i], true
}

// Leaf is one tap, or the fusion of two taps' frames, pooled.
type Leaf struct {
	// Name is the leaf's expression, and Key identifies its values for a given clip.
	Name, Key   string
	Source      *Source
	Taps        []encoder.Tap
	Fusion      *cbp.Pooling
	Pool        Pool
	KeepPadding bool
	// ClipLength, if set, has pauses cut and the encoder run in windows of about that length.
	ClipLength time.Duration
	// Pauses is the rule by which they are cut.
	Pauses activity.Rule
	// Width is that of a pooled row.
	Width int
}

// Rows returns how many frames a clip has at the leaf's taps, and how many rows they are pooled into.
func (l *Leaf) Rows(samples int) (frames, rows int) {
	frames = l.encoder().Frames(l.Taps[0].Name, samples, l.KeepPadding)
	return frames, l.Pool.Rows(samples, frames)
}

// Columns names the values of a leaf's rows, if its tap's have names.
func (l *Leaf) Columns() (names []string) {
	switch {
	case l.Fusion != nil:
		return nil
	case l.Pool.Kind != MeanStd:
		return l.Taps[0].Columns
	}
	for _, statistic := range []string{".mean", ".std"} {
		for _, column := range l.Taps[0].Columns {
			names = append(names, column+statistic)
		}
	}
	return names
}
