package audio

import (
	"context"
	"math"

	"github.com/zeebo/xxh3"

	"soundbite/matrix"
)

const (
	stepsPerSecond = 100
	// fullScale allows for 8-bit audio, whose largest value is 127/128.
	fullScale = 0.99
)

// Profile is what one pass over a whole file shows, before any mixing or resampling.
type Profile struct {
	Rate, Channels int
	// Digest is a hash of the samples, which tags and lossless re-encoding do not change.
	Digest string

	path   string
	frames int64
	steps  []step
}

// step sums up 10 ms, so that any segment can be judged without decoding again.
type step struct {
	peak    float32
	clipped int32
}

// Levels describes a segment.
type Levels struct {
	Seconds float64
	Peak    float64
	// Clipped is the share of samples that stay at full scale from the frame before.
	Clipped float64
}

// Survey decodes a whole file without keeping its samples.
func Survey(ctx context.Context, path string) (profile *Profile, err error) {
	err = withSound(ctx, path, func(s *sound) (err error) {
		profile, err = s.survey(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	profile.path = path
	return profile, nil
}

func (s *sound) survey(ctx context.Context) (*Profile, error) {
	p := &Profile{Rate: s.rate, Channels: s.channels}
	hash := xxh3.New()
	previous := make([]float32, s.channels)
	err := s.decode(ctx, 0, s.frames, func(block []float32) error {
		p.add(block, previous)
		_, err := hash.Write(matrix.Vector(block).Bytes())
		return err
	})
	p.Digest = hexDigest(hash)
	return p, err
}

func (p *Profile) stepFrames() int64 { return int64(p.Rate / stepsPerSecond) }

// add takes interleaved frames, and the frame before them, which it updates.
func (p *Profile) add(block, previous []float32) {
	for len(block) > 0 {
		used := p.frames % p.stepFrames()
		if used == 0 {
			p.steps = append(p.steps, step{})
		}
		part := block[:min(len(block), int(p.stepFrames()-used)*p.Channels)]
		current := &p.steps[len(p.steps)-1]
		for channel, before := range previous {
			for i := channel; i < len(part); i += p.Channels {
				level := math.Float32frombits(math.Float32bits(part[i]) &^ (1 << 31))
				if level > current.peak {
					current.peak = level
				}
				if level >= fullScale && part[i] == before {
					current.clipped++
				}
				before = part[i]
			}
			previous[channel] = before
		}
		p.frames += int64(len(part) / p.Channels)
		block = block[len(part):]
	}
}

// Levels describes the segment from start to end, to the nearest 10 ms. It refuses the same times
// that [Read] does.
func (p *Profile) Levels(start, end float64) (levels Levels, err error) {
	defer blame(p.path, &err)
	first, count, err := Segment{Start: start, End: end}.span(p.frames, p.Rate)
	if err != nil || count == 0 {
		return Levels{}, err
	}
	levels.Seconds = float64(count) / float64(p.Rate)
	for _, step := range p.steps[first/p.stepFrames() : (first+count-1)/p.stepFrames()+1] {
		levels.Peak = max(levels.Peak, float64(step.peak))
		levels.Clipped += float64(step.clipped) / float64(count*int64(p.Channels))
	}
	return levels, nil
}
