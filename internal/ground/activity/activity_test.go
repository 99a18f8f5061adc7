package activity_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/internal/ground/activity"
	"soundbite/internal/part/degrade"
	"soundbite/internal/testenv"
)

const rate, frameSize = 16000, 160

// hiss is noise that a pole colours: brown near 1, white at 0, and blue below.
func hiss(seed uint64, samples int, pole float32, level float64) []float32 {
	noise := testenv.Noise(seed, samples)
	for i := 1; i < samples; i++ {
		noise[i] += pole * noise[i-1]
	}
	return degrade.AtLevel(noise, level)
}

func hum(random *rand.Rand, samples int, mains float64, level float64) []float32 {
	sound, slope := make([]float32, samples), 2*random.Float64()
	for harmonic := range 1 + random.IntN(20) {
		step, phase := 2*math.Pi*mains*float64(harmonic+1)/rate, 2*math.Pi*random.Float64()
		gain := (0.2 + random.Float64()) * math.Pow(float64(harmonic+1), -slope)
		for i := range sound {
			sound[i] += float32(gain * math.Sin(phase+step*float64(i)))
		}
	}
	return degrade.AtLevel(sound, level)
}

func read(t *testing.T, path string) []float32 {
	samples, err := audio.Read(t.Context(), audio.Segment{Path: path}, rate)
	require.NoError(t, err)
	return samples
}

func speech(t *testing.T) []float32 {
	return activity.ByLoudness.Cut(degrade.AtLevel(read(t, testenv.Repo("examples", "eating", "audio", "voice1_Apple_1.flac")), -20))
}

// recordings returns every so-manyth of the real recordings that match a pattern.
func recordings(t *testing.T, pattern string, every int) map[string][]float32 {
	paths, err := filepath.Glob(testenv.Data(t, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	all := map[string][]float32{}
	for group := range slices.Chunk(paths, every) {
		all[group[0]] = read(t, group[0])
	}
	return all
}

func energy(samples []float32) float64 {
	return degrade.Level(samples) + 10*math.Log10(float64(len(samples)))
}

// steadyVowel has the harmonics of a pitch up to 4 kHz, of which those near 700 Hz are the strongest.
func steadyVowel(pitch float64, samples int, level float64) []float32 {
	sound := make([]float32, samples)
	for hertz := pitch; hertz < 4000; hertz += pitch {
		for i := range sound {
			sound[i] += float32(math.Sin(2*math.Pi*hertz*float64(i)/rate) / (1 + math.Abs(hertz-700)/100))
		}
	}
	return degrade.AtLevel(sound, level)
}

func forEachRule(t *testing.T, test func(*testing.T, activity.Rule)) {
	for _, rule := range []activity.Rule{activity.ByLoudness, activity.ByBackground} {
		t.Run(string(rule), func(t *testing.T) { test(t, rule) })
	}
}

func TestCutShortensPausesOfEveryKind(t *testing.T) {
	forEachRule(t, func(t *testing.T, rule activity.Rule) {
		clip := speech(t)
		floors := map[string][]float32{
			"digital silence": make([]float32, 3*rate),
			"faint hiss":      hiss(1, 3*rate, 0, -70),
			"loud hiss":       hiss(2, 3*rate, 0, -40),
			"rumble":          hiss(3, 3*rate, 0.99, -35),
			"hum":             hum(rand.New(rand.NewPCG(1, 1)), 3*rate, 50, -45),
			"several floors":  slices.Concat(hiss(4, rate, 0, -50), make([]float32, rate), hiss(5, rate, 0.9, -60)),
		}
		for name, floor := range floors {
			paused := slices.Concat(floor, clip, floor, clip, floor)
			original := slices.Clone(paused)
			cut := rule.Cut(paused)
			assert.InDelta(t, 2*len(clip)+rate/5, len(cut), rate/2, name)
			assert.InDelta(t, degrade.Level(clip), degrade.Level(cut), 1, name)
			assert.Equal(t, original, paused, name)
		}
	})
}

func TestCutLeavesWhatHasNoPause(t *testing.T) {
	forEachRule(t, func(t *testing.T, rule activity.Rule) {
		for _, length := range []int{0, 1, frameSize, 30*frameSize + 1, 2 * rate} {
			assert.Len(t, rule.Cut(make([]float32, length)), length)
			assert.Len(t, rule.Cut(hiss(1, length, 0, -20)), length)
		}
	})
}

func TestCutKeepsEnoughOfAClick(t *testing.T) {
	forEachRule(t, func(t *testing.T, rule activity.Rule) {
		for _, at := range []int{0, rate, 2*rate - 1} {
			click := make([]float32, 2*rate)
			click[at] = 1
			assert.GreaterOrEqual(t, len(rule.Cut(click)), rate/10)
			assert.Equal(t, float32(1), slices.Max(rule.Cut(click)))
		}
	})
}

func TestCutKeepsChewingBesideSpeechAndSustainedVowels(t *testing.T) {
	forEachRule(t, func(t *testing.T, rule activity.Rule) {
		clip := speech(t)
		for path, chewing := range recordings(t, "chewing/audio/*", 3) {
			kept := len(rule.Cut(slices.Concat(clip, degrade.AtLevel(chewing, -35)))) - len(clip)
			assert.Greater(t, float64(kept), 0.7*float64(len(chewing)), path)
		}
		for path, vowel := range recordings(t, "als/*/*.flac", 8) {
			assert.InDelta(t, energy(vowel), energy(rule.Cut(vowel)), 0.1, path)
		}
	})
}

func TestSilenceHissAndHumHaveNoSignal(t *testing.T) {
	forEachRule(t, func(t *testing.T, rule activity.Rule) {
		random := rand.New(rand.NewPCG(1, 2))
		for seed := range uint64(12) {
			length, level := rate/2+random.IntN(4*rate), -10-70*random.Float64()
			pole, mains := []float32{0, 0.9, 0.999, -0.9}[seed%4], []float64{50, 60, 100}[seed%3]+0.4*(random.Float64()-0.5)
			noise, buzz := hiss(seed, length, pole, level), hum(random, length, mains, level)
			about := fmt.Sprintf("%d samples at %.0f dB, pole %g, mains %.2f", length, level, pole, mains)
			assert.False(t, rule.HasSignal(noise), "hiss: "+about)
			if rule == activity.ByBackground && mains > 90 && level > -40 {
				continue // A loud buzz at the pitch of a man's voice may be one.
			}
			assert.False(t, rule.HasSignal(buzz), "hum: "+about)
			assert.False(t, rule.HasSignal(degrade.Mix(buzz, noise, 60*random.Float64()-20)), "both: "+about)
		}
		assert.False(t, rule.HasSignal(slices.Concat(make([]float32, rate), hiss(1, 2*rate, 0, -40), make([]float32, rate))))
		for _, length := range []int{0, 1, rate / 10, 10 * rate} {
			assert.False(t, rule.HasSignal(make([]float32, length)))
		}
	})
}

func TestABriefSoundInALongRecordingIsSignal(t *testing.T) {
	forEachRule(t, func(t *testing.T, rule activity.Rule) {
		for _, at := range []int{0, 3 * rate, 10*rate - rate/10} {
			noise := hiss(1, 10*rate, 0, -50)
			copy(noise[at:], hiss(2, rate/10, 0, -35))
			assert.True(t, rule.HasSignal(noise), at)
		}
	})
}

func TestRealSoundsHaveSignalWhenQuietOrInNoise(t *testing.T) {
	forEachRule(t, func(t *testing.T, rule activity.Rule) {
		for pattern, every := range map[string]int{"als/*/*.flac": 4, "emodb/audio/*": 20, "chewing/audio/*": 3} {
			for path, clip := range recordings(t, pattern, every) {
				second := rule.Cut(clip)[:rate]
				assert.True(t, rule.HasSignal(second), path)
				assert.True(t, rule.HasSignal(degrade.AtLevel(second, -70)), path)
				assert.True(t, rule.HasSignal(degrade.Mix(second, hiss(1, rate, 0.5, 0), 5)), path)
			}
		}
	})
}

func TestOnlyBackgroundIsCutAfterALouderSound(t *testing.T) {
	kept := func(loud, sound []float32) float64 {
		return float64(len(activity.ByBackground.Cut(slices.Concat(loud, sound)))-len(loud)) / float64(len(sound))
	}
	knock, clip := hiss(1, rate*15/100, 0, -10), degrade.AtLevel(speech(t), -10)
	for _, pitch := range []float64{100, 120, 137, 200} {
		assert.InDelta(t, 1, kept(knock, steadyVowel(pitch, 3*rate, -25)), 0, pitch)
	}
	fricative := slices.Concat(hiss(2, 2*rate, -0.9, -28), hiss(3, 2*rate, 0, -60))
	assert.InDelta(t, 0.5, kept(clip, fricative), 0.05, "noise is a sound where the floor lies far below it")

	vowels := recordings(t, "als/*/*.flac", 8)
	vowels["a fading one"] = read(t, testenv.Data(t, "als", "HC", "125_i.flac"))
	for path, vowel := range vowels {
		assert.Len(t, activity.ByBackground.Cut(vowel), len(vowel), path)
		assert.Greater(t, kept(knock, degrade.AtLevel(vowel, -25)), 0.9, path)
	}
	for path, chewing := range recordings(t, "chewing/audio/*", 2) {
		assert.Greater(t, kept(clip, degrade.AtLevel(chewing, -30)), 0.9*kept(nil, chewing), path)
	}
}

func TestAPauseIsCutWithTheDistantSoundsInIt(t *testing.T) {
	clip, pause := speech(t), hiss(1, 3*rate, 0, -62)
	for at := rate / 4; at < len(pause)-rate/4; at += rate / 4 {
		copy(pause[at:], hiss(2, rate/10, 0, -50))
	}
	assert.InDelta(t, 2*len(clip), len(activity.ByBackground.Cut(slices.Concat(clip, pause, clip))), rate/2)
}

func TestSteadyTonesAndVowelsAreSignal(t *testing.T) {
	for _, pitch := range []float64{100, 120, 150, 200, 300} {
		assert.True(t, activity.ByBackground.HasSignal(steadyVowel(pitch, 2*rate, -20)), pitch)
	}
	for _, hertz := range []float64{250, 440, 1000, 3000, 6000} {
		tone := make([]float32, 2*rate)
		for i := range tone {
			tone[i] = float32(math.Sin(2 * math.Pi * hertz * float64(i) / rate))
		}
		assert.True(t, activity.ByBackground.HasSignal(degrade.AtLevel(tone, -10)), hertz)
		assert.True(t, activity.ByBackground.HasSignal(degrade.AtLevel(tone, -55)), hertz)
	}
}

// Stored models depend on these results, faults and all.
func TestTheEarlierRuleIsUnchanged(t *testing.T) {
	assert.Equal(t, 2, activity.ByLoudness.Version())
	assert.Len(t, activity.ByLoudness.Cut(slices.Concat(hiss(1, rate*15/100, 0, -10), steadyVowel(137, 3*rate, -25))), 22*frameSize)
	assert.False(t, activity.ByLoudness.HasSignal(steadyVowel(200, 2*rate, -20)))
}
