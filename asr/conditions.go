package asr

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"soundbite/encoder"
	"soundbite/internal/checksum"
	"soundbite/internal/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// Utterance is one clip of a study by condition.
type Utterance struct {
	// Name identifies the clip in errors.
	Name                     string
	Speaker, Condition, Text string
	// Hidden loads the frames at Alphabet.Hidden, and Scores those at encoder.Scores. They are
	// called concurrently and in every epoch, so that no more than a few clips are in memory.
	Hidden, Scores func() (matrix.Dense, error)
}

// AdaptOptions describe a study by condition. The zero value is ready.
type AdaptOptions struct {
	// Decoding is how the test clips are decoded.
	Decoding Options
	// TestSpeakers are held out. If there are none, Seed draws 4 speakers in 30, as in the paper.
	TestSpeakers []string
	// Epochs is the number of passes over a training set. 0 is DefaultEpochs.
	Epochs int
	Seed   uint64
}

// testShare is the share of the speakers that Hantke et al. hold out.
const testShare = 4.0 / 30

// AdaptByCondition adapts a CTC recogniser to each condition and to all together, and scores each
// result, and the recogniser as it came, on every condition of the held-out speakers.
func AdaptByCondition(ctx context.Context, runtime *torch.Runtime, alphabet encoder.Alphabet, clips []Utterance, options AdaptOptions) (*ConditionMatrix, error) {
	decoder, err := NewDecoder(alphabet, options.Decoding)
	if err != nil {
		return nil, err
	}
	s, err := newStudy(decoder, clips, options)
	if err != nil {
		return nil, err
	}
	m := &ConditionMatrix{Conditions: distinct(s.test, conditionOf), TestSpeakers: distinct(s.test, speakerOf)}
	m.Rows = []ConditionRow{{Training: Unadapted}}
	sets := [][]Utterance{nil}
	for _, condition := range distinct(s.training, conditionOf) {
		set := slices.DeleteFunc(slices.Clone(s.training), func(u Utterance) bool { return u.Condition != condition })
		m.Rows, sets = append(m.Rows, ConditionRow{Training: condition, Clips: len(set)}), append(sets, set)
	}
	m.Rows, sets = append(m.Rows, ConditionRow{Training: AllConditions, Clips: len(s.training)}), append(sets, s.training)

	err = runtime.EachExact(ctx, len(sets), func(job int) (err error) {
		row := len(sets) - 1 - job // the longest job first
		m.Rows[row].Errors, err = s.run(ctx, sets[row], m.Conditions)
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// study holds the clips, split by speaker and with their texts normalised.
type study struct {
	decoder        *Decoder
	options        AdaptOptions
	training, test []Utterance
}

func newStudy(decoder *Decoder, clips []Utterance, options AdaptOptions) (*study, error) {
	if decoder.alphabet.isASG() {
		return nil, errors.New("only a CTC recogniser can be adapted (use one such as facebook/wav2vec2-base-960h)")
	}
	if options.Epochs < 0 {
		return nil, fmt.Errorf("cannot adapt for %d epochs", options.Epochs)
	}
	held, err := options.heldOut(distinct(clips, speakerOf))
	if err != nil {
		return nil, err
	}
	s := &study{decoder: decoder, options: options}
	for _, clip := range clips {
		clip.Text = decoder.Normalise(clip.Text)
		switch {
		case clip.Text == "" || clip.Speaker == "" || clip.Condition == "":
			err = errors.Join(err, fmt.Errorf("%s: adaptation needs a text, a speaker and a condition (fill the row, or leave it out)", clip.Name))
		case slices.Contains(held, clip.Speaker):
			s.test = append(s.test, clip)
		default:
			s.training = append(s.training, clip)
		}
	}
	// The order of the manifest must not change the result.
	slices.SortStableFunc(s.training, func(a, b Utterance) int { return strings.Compare(a.Name, b.Name) })
	return s, err
}

func (o AdaptOptions) heldOut(speakers []string) ([]string, error) {
	held := lists.Distinct(o.TestSpeakers)
	for _, speaker := range held {
		if !slices.Contains(speakers, speaker) {
			return nil, fmt.Errorf("the test speaker %q has no clips", speaker)
		}
	}
	if len(speakers) <= max(len(held), 1) {
		return nil, fmt.Errorf("adaptation needs speakers to train on and others to test on, but of %d none would be left", len(speakers))
	}
	if len(held) > 0 {
		return held, nil
	}
	return shuffled(speakers, o.random("speakers"))[:max(1, int(math.Round(testShare*float64(len(speakers)))))], nil
}

func (o AdaptOptions) random(purpose string) *rand.Rand {
	return rand.New(rand.NewPCG(o.Seed, checksum.Seed(purpose)))
}

// run adapts to a training set, unless it is empty, and returns the test errors in each condition.
func (s *study) run(ctx context.Context, training []Utterance, conditions []string) ([]Errors, error) {
	rescore := func(u Utterance) (matrix.Dense, error) { return u.Scores() }
	if len(training) > 0 {
		adapted, err := adapt(ctx, s.decoder.alphabet, training, s.options)
		if err != nil {
			return nil, err
		}
		rescore = adapted.rescore
	}
	counts := make([]Errors, len(conditions))
	for _, clip := range s.test {
		scores, err := rescore(clip)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		column := slices.Index(conditions, clip.Condition)
		counts[column] = counts[column].Add(WordErrors(clip.Text, s.decoder.Decode(scores).Text))
	}
	return counts, nil
}

func speakerOf(u Utterance) string   { return u.Speaker }
func conditionOf(u Utterance) string { return u.Condition }

// distinct returns the sorted values of one field.
func distinct(clips []Utterance, field func(Utterance) string) []string {
	return lists.Distinct(lists.Map(clips, field))
}

func shuffled[T any](items []T, random *rand.Rand) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}
