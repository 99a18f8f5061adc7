// Package activity tells sound from dead air. It knows nothing of speech, as chewing, coughs and
// sustained vowels are signal too. Samples are at 16 kHz.
package activity

// Rule says what counts as a pause, and what as no signal. A model keeps the rule that it was trained with.
type Rule string

const (
	// ByBackground takes only a recording's background for a pause. It is the default, and the zero Rule means it.
	ByBackground Rule = "background"
	// ByLoudness takes for a pause whatever is steady and well below the loudest sound, even a vowel, and takes any
	// tone at a multiple of 50 or 60 Hz for hum. Stored models and recipes need it, so its results must never change.
	ByLoudness Rule = "loudness"
)

// Version identifies the rule's results in cache keys and seeds. It is another number whenever they change.
func (r Rule) Version() int {
	if r == ByLoudness {
		return 2
	}
	return 4
}

// pauses marks the frames that lie in a pause.
func (r Rule) pauses(samples []float32) []bool {
	if r == ByLoudness {
		return quietFrames(samples)
	}
	return backgroundFrames(samples)
}

// hasTone reports whether there is a tone other than hum.
func (r Rule) hasTone(samples []float32) bool {
	if r == ByLoudness {
		return !areMainsHarmonics(peaksIn(samples, highestVoice))
	}
	return !isHum(peaksIn(samples, highestTone), samples)
}
