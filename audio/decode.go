package audio

import (
	"context"
	"errors"
	"fmt"

	"soundbite/matrix"
)

// blockSamples keeps a block within the processor's cache.
const blockSamples = 1 << 14

// A sink takes a block of samples, which is only valid during the call.
type sink func(block []float32) error

// openDirect opens a file whose length libsndfile knows and that it can seek in. For any other
// that looks whole, it returns errUnknownFormat.
func (f *file) openDirect() (*sound, error) {
	if err := checkContainer(container{f.bytes()}); err != nil {
		return nil, err
	}
	s, err := openSound(f.File)
	switch {
	case err != nil:
		return nil, err
	case s.frames < 0:
		s.close()
		return nil, errUnknownFormat
	case s.frames/int64(s.rate) > maxSeconds:
		s.close()
		return nil, errTooLong
	}
	return s, nil
}

// withSound lends use a file's sound, from whichever decoder suits it.
func withSound(ctx context.Context, path string, use func(*sound) error) error {
	return withFile(Segment{Path: path}, func(f *file) error {
		s, err := f.openDirect()
		if errors.Is(err, errUnknownFormat) {
			return f.withFFmpeg(ctx, use)
		}
		if err != nil {
			return err
		}
		defer s.close()
		return use(s)
	})
}

// decode emits count interleaved frames from first on; of a pipe, whose count is -1, all of them.
func (s *sound) decode(ctx context.Context, first, count int64, emit sink) error {
	if count > 0 {
		if err := s.seek(first); err != nil {
			return damaged(float64(first)/float64(s.rate), err)
		}
	}
	buffer := make([]float32, blockSamples/s.channels*s.channels)
	for done := int64(0); done != count; {
		if left := (count - done) * int64(s.channels); count >= 0 && left < int64(len(buffer)) {
			buffer = buffer[:left]
		}
		block, err := s.read(buffer)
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
		case seconds > maxSeconds:
			return errTooLong
		case !matrix.Vector(block).Finite():
			return fmt.Errorf("a sample before %.3f s is NaN or infinite (export the audio again)", seconds)
		}
		if err := emit(block); err != nil {
			return err
		}
	}
	return nil
}

func damaged(seconds float64, cause error) error {
	return fmt.Errorf("it is cut short or damaged at %.3f s: %w (copy it again)", seconds, cause)
}

// convert is decode, mixed down and resampled.
func (s *sound) convert(ctx context.Context, first, count int64, rate int, mix *mixer, emit sink) error {
	if index := mix.channel.Index(); index < -1 || index >= s.channels {
		return fmt.Errorf("it has no channel %d, as it has %d and they are counted from 0 (correct the channel)", index, s.channels)
	}
	if rate == s.rate {
		return s.decode(ctx, first, count, func(block []float32) error { return emit(mix.down(block, s.channels)) })
	}
	r, err := s.resampler(rate)
	if err != nil {
		return err
	}
	defer r.close()
	emitFinite := func(block []float32) error {
		if !matrix.Vector(block).Finite() {
			return errors.New("its samples are too large to resample (export the audio again)")
		}
		return emit(block)
	}
	err = s.decode(ctx, first, count, func(block []float32) error { return r.write(mix.down(block, s.channels), emitFinite) })
	if err != nil {
		return err
	}
	return r.write(nil, emitFinite)
}
