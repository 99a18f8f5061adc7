package asr

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"soundbite/encoder"
	"soundbite/matrix"
)

// Settings that suit a letter-based recogniser, for a caller that has no better ones.
const (
	DefaultBeam      = 100
	DefaultThreshold = 10.0
	DefaultLMWeight  = 0.5
	DefaultWordScore = 1.0
)

const maxBeam = 100_000

// Options say how to search. The zero value takes the best path.
type Options struct {
	// Beam is the most hypotheses kept at a frame, or 0 for the best path.
	Beam int
	// Threshold is how far, in natural logarithms, a hypothesis may fall behind the best before it
	// is dropped. 0 is DefaultThreshold.
	Threshold float64
	// LM is optional, and needs a Beam.
	LM *LanguageModel
	// With an LM, a hypothesis gains LMWeight times the natural logarithm of its words'
	// probability, and WordScore for each word.
	LMWeight, WordScore float64
}

func (o Options) check() error {
	switch {
	case o.Beam < 0 || o.Beam > maxBeam:
		return fmt.Errorf("the beam must be from 0 (the best path) to %d, not %d", maxBeam, o.Beam)
	case o.LM != nil && o.Beam == 0:
		return fmt.Errorf("a language model needs a beam search (try a beam of %d)", DefaultBeam)
	case !(o.Threshold >= 0):
		return fmt.Errorf("the beam's threshold must be positive, not %v", o.Threshold)
	case !(o.LMWeight >= 0 && o.LMWeight <= 1000):
		return fmt.Errorf("the language model's weight must be from 0 to 1000, not %v", o.LMWeight)
	case !(math.Abs(o.WordScore) <= 1000):
		return fmt.Errorf("the word score must be from -1000 to 1000, not %v", o.WordScore)
	}
	return nil
}

// Hypothesis is what a decoder heard.
type Hypothesis struct {
	// Text is in the alphabet's case, with one space between words.
	Text string
	// LogLikelihood is the natural logarithm of the probability that the network gives to the best
	// path or, in a beam search, to the alignments of Text that were kept.
	LogLikelihood float64
	// Effort is the number of hypotheses kept, summed over the frames.
	Effort int
}

// Decoder reads the scores of one recogniser. It is safe for concurrent use.
type Decoder struct {
	alphabet *alphabet
	options  Options
	lexicon  *lexicon // nil without a language model
}

// NewDecoder checks the options and prepares a language model, if there is one, for the alphabet.
func NewDecoder(tokens encoder.Alphabet, options Options) (*Decoder, error) {
	alphabet, err := newAlphabet(tokens)
	if err := errors.Join(err, options.check()); err != nil {
		return nil, err
	}
	options.Threshold = cmp.Or(options.Threshold, DefaultThreshold)
	d := &Decoder{alphabet: alphabet, options: options}
	if options.LM != nil {
		if d.lexicon, err = newLexicon(options, alphabet); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Decode reads finite, unnormalised scores of [frames, tokens], in time linear in the frames.
func (d *Decoder) Decode(scores matrix.Dense) Hypothesis {
	if scores.Rows == 0 {
		return Hypothesis{}
	}
	var best Hypothesis
	if d.options.Beam > 0 {
		best = d.beamSearch(scores)
	} else {
		path, score := d.alphabet.bestPath(scores)
		best = Hypothesis{Text: d.alphabet.spell(path), LogLikelihood: score, Effort: scores.Rows}
	}
	best.LogLikelihood -= d.alphabet.allPaths(scores)
	return best
}

// Normalise writes a reference text as the recogniser would: in the alphabet's case, with one space
// between words, and without the punctuation that the alphabet lacks. Letters and digits that it
// lacks stay, and so count as errors.
func (d *Decoder) Normalise(text string) string { return d.alphabet.normalise(text) }
