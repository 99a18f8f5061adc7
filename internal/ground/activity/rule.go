// Package activity tells sound from dead air. It knows nothing of speech, as chewing, coughs and
// sustained vowels are signal too. Samples are at 16 kHz.
//
// A pause of 0.3 s or more is shortened to 0.1 s, or 0.05 s at an end. By default a pause is whatever is 40 dB
// below the clip's sound, or 28 dB for 1.5 s beside it, or steady noise at its floor and 12 dB below. A voice or a
// tone is no such noise, and a pause under a second is judged only against the second around it.
//
// Silence, steady noise and mains hum have no signal, but any other tone has. A clip under half a second has signal
// unless it is digitally silent.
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
