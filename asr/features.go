package asr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"soundbite/encoder"
	"soundbite/matrix"
)

// Version rises when the arithmetic of Measure changes, so that cached features are not reused.
const Version = 1

// Features measures how hard a recogniser finds a clip, after Hantke et al.:
//
//	wer, cer  word and character error rate against the clip's text
//	ll        the best hypothesis's log-likelihood per frame
//	rtf       the search's effort: hypotheses kept per second of audio
//	walltime  the search's seconds per second of audio, which no two runs agree on
//
// It is safe for concurrent use.
type Features struct {
	decoder *Decoder
	names   []string
}

var (
	repeatableFeatures = []string{"wer", "cer", "ll", "rtf"}
	allFeatures        = append(slices.Clone(repeatableFeatures), "walltime")
)

// NewFeatures prepares the named features, or with no names the four repeatable ones. They come
// from a beam search, so a Beam of 0 is DefaultBeam here.
func NewFeatures(alphabet encoder.Alphabet, options Options, names ...string) (*Features, error) {
	if len(names) == 0 {
		names = repeatableFeatures
	}
	for _, name := range names {
		if !slices.Contains(allFeatures, name) {
			return nil, fmt.Errorf("asr has no feature %q (it has %s)", name, strings.Join(allFeatures, ", "))
		}
	}
	options.Beam = cmp.Or(options.Beam, DefaultBeam)
	decoder, err := NewDecoder(alphabet, options)
	if err != nil {
		return nil, err
	}
	return &Features{decoder, slices.Clone(names)}, nil
}

// Names returns the features in the order of Measure's values.
func (f *Features) Names() []string { return slices.Clone(f.names) }

// NeedsText reports whether Measure reads a clip's text.
func (f *Features) NeedsText() bool {
	return slices.Contains(f.names, "wer") || slices.Contains(f.names, "cer")
}

// Measure returns the features of a clip from its scores, its length in seconds and its text.
func (f *Features) Measure(scores matrix.Dense, seconds float64, text string) ([]float32, error) {
	text = f.decoder.Normalise(text)
	if text == "" && f.NeedsText() {
		return nil, errors.New("wer and cer need the clip's words (fill the text column, or use asr(ll,rtf))")
	}
	start := time.Now()
	heard := f.decoder.Decode(scores)
	elapsed := time.Since(start)
	measured := map[string]float64{
		"wer":      WordErrors(text, heard.Text).Rate(),
		"cer":      CharacterErrors(text, heard.Text).Rate(),
		"ll":       heard.LogLikelihood / float64(max(scores.Rows, 1)),
		"rtf":      float64(heard.Effort) / seconds,
		"walltime": elapsed.Seconds() / seconds,
	}
	values := make([]float32, len(f.names))
	for i, name := range f.names {
		values[i] = float32(measured[name])
	}
	return values, nil
}
