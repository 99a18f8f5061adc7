package audio

import (
	"context"
	"math"
	"slices"

	"github.com/zeebo/xxh3"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"

	"soundbite/internal/ground/dft"
	"soundbite/matrix"
)

const (
	frameSize, frameHop = dft.Size, dft.Size / 2
	framesPerSecond     = float64(speechRate) / frameHop
	// lowestLevel stands for digital silence, in decibels.
	lowestLevel = -120
)

// Traits are what a segment is like apart from what is said in it. Levels are in decibels of full
// scale, leave out any offset, and are at least -120.
type Traits struct {
	Seconds float64
	// Level is the root mean square. NoiseFloor is the level that a tenth of the segment stays below.
	Level, NoiseFloor float64
	// LeadingSilence is the seconds until the level first comes within 25 dB of its highest.
	LeadingSilence float64
	// Bandwidth is the highest frequency, up to 8000 Hz, at which the spectrum is within 60 dB of its peak.
	Bandwidth float64
	// Peak is the largest magnitude of a sample. Clipped is the share of samples that stay at full
	// scale; if the file needs ffmpeg, it is that of the whole file.
	Peak, Clipped float64
	// Background is the mean spectrum of the quietest fifth of the segment, not counting digital silence: a level
	// for each of BackgroundBands bands, in which white noise has its own Level.
	Background []float32
	// Pauses is how many pauses the default rule would shorten, and PauseSeconds what it would cut from them.
	Pauses       int
	PauseSeconds float64
	// Rate and Codec are the file's. Codec is a name such as "pcm", "flac", "opus", "mp3" or "aac".
	Rate  int
	Codec string
}

// Silent reports whether the segment is digital silence, with at most an offset or dither.
func (t Traits) Silent() bool { return t.Level < -85 }

// PauseShare is how much of the segment the default rule would cut.
func (t Traits) PauseShare() float64 {
	if t.Seconds == 0 {
		return 0
	}
	return t.PauseSeconds / t.Seconds
}

// Describe decodes a segment once, without keeping its samples.
func Describe(ctx context.Context, segment Segment) (Traits, Fingerprint, error) {
	var a *analyser
	var from origin
	err := withFile(segment, func(f *file) (err error) {
		from, err = f.play(ctx, segment, speechRate, listener{
			restart: func(int64) { a = newAnalyser() }, emit: func(block []float32) error { return a.add(block) }, previews: true,
		})
		return err
	})
	if err != nil {
		return Traits{}, Fingerprint{}, err
	}
	traits, fingerprint := a.finish(&from.ends)
	traits.Rate, traits.Codec, traits.Clipped = from.rate, from.codec, from.clipped
	return traits, fingerprint, nil
}

// sineWindow's squares add up to 1 at this hop, so sums of power do not depend on where the frames fall.
var sineWindow = window.NewValues(window.Sine, frameSize)

// analyser takes the spectrum of each frame, for both the traits and the fingerprint.
type analyser struct {
	pending []float32
	all     moments
	peak    float32
	hash    *xxh3.Hasher

	total   spectrum
	levels  []float32
	printer printer
	pauses  pauseCounter
	bands   bandMeter
}

type spectrum = [dft.Bins]float64

func newAnalyser() *analyser { return &analyser{hash: xxh3.New()} }

func (a *analyser) add(block []float32) error {
	a.all.add(block, 1)
	a.pauses.add(block)
	for _, sample := range block {
		if sample*sample > a.peak*a.peak {
			a.peak = max(sample, -sample)
		}
	}
	a.pending = append(a.pending, block...)
	rest := a.pending
	for ; len(rest) >= frameSize; rest = rest[frameHop:] {
		a.addFrame(rest[:frameSize])
	}
	a.pending = append(a.pending[:0], rest...)
	_, err := a.hash.Write(matrix.Vector(block).Bytes())
	return err
}

func (a *analyser) addFrame(samples []float32) {
	var m moments
	m.add(samples, 1)
	a.levels = append(a.levels, float32(m.level()))
	offset := m.sum / m.count
	var frame [frameSize]float64
	for i, sample := range samples {
		frame[i] = (float64(sample) - offset) * sineWindow[i]
	}
	var power spectrum
	dft.Power(&power, &frame)
	floats.Add(a.total[:], power[:])
	a.printer.add(&power)
	a.bands.add(m.level(), &power)
}

func (a *analyser) finish(ends *ends) (Traits, Fingerprint) {
	t := Traits{Seconds: a.all.count / speechRate, Level: a.all.level(), NoiseFloor: a.all.level(), Peak: float64(a.peak)}
	t.Background = a.bands.background()
	t.Pauses, t.PauseSeconds = a.pauses.flush()
	if len(a.levels) > 0 {
		onset := slices.Max(a.levels) - 25
		t.LeadingSilence = float64(slices.IndexFunc(a.levels, func(level float32) bool { return level >= onset })) / framesPerSecond
		slices.Sort(a.levels)
		t.NoiseFloor = float64(a.levels[len(a.levels)/10])
	}
	faintest := slices.Max(a.total[:]) / 1e6
	for bin, power := range a.total {
		if power > faintest {
			t.Bandwidth = float64(bin) * speechRate / frameSize
		}
	}
	if t.Silent() { // All silences are alike, and none is a copy.
		return t, Fingerprint{}
	}
	return t, Fingerprint{Signature: newSignature(a.bands.frames, ends), exact: a.hash.Sum64(), frames: a.printer.finish()}
}

func (m *moments) level() float64 { return max(lowestLevel, 10*math.Log10(m.energy()/max(1, m.count))) }
