package audio

import (
	"context"
	"errors"
	"fmt"
)

// blockSamples keeps a block within the processor's cache.
const blockSamples = 1 << 14

// A sink takes a block of samples, which is only valid during the call.
type sink func(block []float32) error

// A listener takes a segment's mono samples.
type listener struct {
	emit sink
	// restart is called before the first block, with about how many samples will come, and again if
	// the channels turn out to cancel. Without it, they are compared beforehand in a pass of their own.
	restart func(samples int64)
	// previews is set if the segment is likely to be read again.
	previews bool
	// follows is set if the first block should not wait for the last.
	follows bool
}

// origin is what a recording was before it was mixed and resampled.
type origin struct {
	rate    int
	codec   string
	clipped float64
	ends    ends
}

// play is beneath every way to read a file.
func (f *file) play(ctx context.Context, segment Segment, rate int, to listener) (from origin, err error) {
	s, err := f.openDirect()
	if errors.Is(err, errUnknownFormat) {
		keep := to.previews || segment.Start > 0 || segment.End > 0
		if to.follows && !keep {
			return from, f.withFFmpeg(ctx, func(piped *sound) error {
				piped.limit = f.limit
				return piped.convert(ctx, 0, -1, rate, &mixer{channel: segment.Channel, adapts: true}, to.emit)
			})
		}
		err = f.withSpool(ctx, segment.Channel, rate, keep, func(s *spool) error {
			from = s.origin
			return s.play(ctx, segment, to)
		})
		return from, err
	}
	if err != nil {
		return from, err
	}
	defer s.close()
	if s.codec == "flac" && segment.End == 0 && (container{f.bytes()}).hasSecondFLAC() {
		return from, errJoined
	}
	first, count, err := segment.span(s.frames, s.rate)
	if err != nil {
		return from, err
	}
	if to.restart == nil && segment.Channel == Mix && s.channels > 1 {
		var trial mixer
		if err := s.convert(ctx, first, count, s.rate, &trial, func([]float32) error { return nil }); err != nil {
			return from, err
		}
		segment.Channel = trial.audible()
	}
	return withoutCancelling(segment.Channel, func(mix *mixer) error {
		if to.restart != nil {
			to.restart(count * int64(min(rate, maxRate)) / int64(s.rate))
		}
		return s.convert(ctx, first, count, rate, mix, to.emit)
	})
}

// openDirect opens a file whose length libsndfile knows and that it can seek in. For any other
// that looks whole, it returns errUnknownFormat.
func (f *file) openDirect() (*sound, error) {
	c := container{f.bytes()}
	if err := checkContainer(c); err != nil {
		return nil, err
	}
	s, err := openSound(f.File)
	switch {
	case err != nil:
		return nil, err
	case s.frames < 0:
		s.close()
		return nil, errUnknownFormat
	case float64(s.frames)/float64(s.rate) > f.limit:
		s.close()
		return nil, tooLong(f.limit)
	}
	s.codec = c.codec()
	return s, nil
}

// decode emits count interleaved frames from first on; of a pipe, whose count is -1, all of them.
func (s *sound) decode(ctx context.Context, first, count int64, emit sink) error {
	if count > 0 {
		if err := s.seek(first); err != nil {
			return damaged(float64(first)/float64(s.rate), err)
		}
	}
	emit = s.limiting(ctx, emit)
	if s.clock != nil {
		emit = s.clock.filling(s.channels, emit)
	}
	frames := blockSamples / s.channels
	if s.live != nil { // libsndfile waits until a block is full.
		frames = s.rate / liveBlocksPerSecond
	}
	buffer := make([]float32, frames*s.channels)
	for done := int64(0); done != count; {
		if left := (count - done) * int64(s.channels); count >= 0 && left < int64(len(buffer)) {
			buffer = buffer[:left]
		}
		block, err := s.read(buffer)
		if len(block) == 0 && s.mayLack(s.frames-first-done) {
			clear(buffer)
			block = buffer
		}
		done += int64(len(block) / s.channels)
		seconds := float64(first+done) / float64(s.rate)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return damaged(seconds, err)
		case len(block) == 0 && count < 0:
			return nil
		case len(block) == 0:
			return damaged(seconds, fmt.Errorf("the header promises %.3f s", float64(s.frames)/float64(s.rate)))
		}
		if err := s.live.checkSamples(block, s.secondsOf(len(block))); err != nil {
			return fmt.Errorf("before %.3f s, %w", seconds, err)
		}
		if err := emit(block); err != nil {
			return err
		}
	}
	return nil
}

// mayLack reports whether a whole file can end so many frames before its stated length. An Ogg file's length is a
// timestamp, which encoders let drift. A page that is lost holds far more than 20 ms.
func (s *sound) mayLack(frames int64) bool {
	return (s.codec == "vorbis" || s.codec == "opus") && frames > 0 && frames < int64(s.rate/50)
}

// limiting returns a sink that stops at the sound's limit, which the gaps count towards.
func (s *sound) limiting(ctx context.Context, emit sink) sink {
	samples := 0
	return func(block []float32) error {
		samples += len(block)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case s.secondsOf(samples) > s.limit:
			return tooLong(s.limit)
		}
		return emit(block)
	}
}

func (s *sound) secondsOf(samples int) float64 { return float64(samples/s.channels) / float64(s.rate) }

func damaged(seconds float64, cause error) error {
	return fmt.Errorf("it is cut short or damaged at %.3f s: %w (copy it again)", seconds, cause)
}

// convert is decode, mixed down and resampled.
func (s *sound) convert(ctx context.Context, first, count int64, rate int, mix *mixer, emit sink) error {
	if index := mix.channel.Index(); index < -1 || index >= s.channels {
		return fmt.Errorf("it has no channel %d, as it has %d and they are counted from 0 "+
			"(correct the channel)", index, s.channels)
	}
	mix.origin = origin{rate: s.rate, codec: s.codec}
	return resampling(s.rate, rate, emit, func(emit sink) error {
		return s.decode(ctx, first, count, func(block []float32) error {
			mono := mix.down(block, s.channels)
			mix.origin.ends.add(mono)
			return emit(mono)
		})
	})
}

// resampling gives emit what source emits, at another rate.
func resampling(from, to int, emit sink, source func(sink) error) error {
	if min(from, to) < minRate || max(from, to) > maxRate {
		return fmt.Errorf("cannot resample from %d to %d Hz (rates may be %d to %d Hz)", from, to, minRate, maxRate)
	}
	if from == to {
		return source(emit)
	}
	r, err := newResampler(from, to)
	if err != nil {
		return err
	}
	defer r.close()
	emitSome := func(block []float32) error {
		if len(block) == 0 {
			return nil
		}
		return emit(block)
	}
	if err := source(func(block []float32) error { return r.write(block, emitSome) }); err != nil {
		return err
	}
	return r.write(nil, emitSome)
}
