package experiment

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"soundbite/asr"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/feature"
	"soundbite/internal/checksum"
	"soundbite/internal/disk"
	"soundbite/internal/lists"
	"soundbite/internal/outdir"
	"soundbite/internal/parallel"
	"soundbite/internal/table"
	"soundbite/matrix"
)

// DefaultRecogniser is the encoder of the commands that need letter scores.
const DefaultRecogniser = "facebook/wav2vec2-base-960h"

const conditionsFile = "wer.csv"

// recogniser is a study's network that gives letter scores.
type recogniser struct {
	*study
	network  *feature.Source
	alphabet encoder.Alphabet
}

// openRecogniser reads the inputs, which must have the given columns. The caller must close it.
func openRecogniser(ctx context.Context, recipe Recipe, inputs []string, columns ...string) (*recogniser, error) {
	recipe.Encoder, recipe.KeepPadding = either(recipe.Encoder, []string{DefaultRecogniser}), false
	s, err := open(ctx, recipe)
	if err != nil {
		return nil, err
	}
	r := &recogniser{study: s}
	if err := r.load(inputs, columns); err != nil {
		s.close()
		return nil, err
	}
	return r, nil
}

func (r *recogniser) load(inputs, columns []string) (err error) {
	if err := r.adopt(corpus.Gather(inputs, r.CorpusOptions())); err != nil {
		return err
	}
	if err := r.corpus.Require(columns...); err != nil {
		return err
	}
	if r.network, err = r.sources.Recogniser(""); err != nil {
		return err
	}
	r.alphabet = *r.network.Info.Alphabet
	return nil
}

// frames extracts taps, and returns the leaf of each.
func (r *recogniser) frames(ctx context.Context, taps ...string) (clips, []*feature.Leaf, error) {
	planner := r.planner()
	for _, tap := range taps {
		if _, err := planner.Compile(r.network.Qualified(tap), feature.Pool{Kind: feature.Frames}); err != nil {
			return clips{}, nil, err
		}
	}
	c, err := r.extract(ctx, planner.Leaves)
	return c, planner.Leaves, err
}

// Transcripts are what a recogniser heard, with its errors on the clips that have a text.
type Transcripts struct {
	Clips             []corpus.Clip
	Texts             []string
	Words, Characters asr.Errors
}

// Transcribe recognises audio files, folders and corpora.
func Transcribe(ctx context.Context, recipe Recipe, inputs ...string) (*Transcripts, error) {
	r, err := openRecogniser(ctx, recipe, inputs)
	if err != nil {
		return nil, err
	}
	defer r.close()
	decoder, err := asr.NewDecoder(r.alphabet, r.decoding)
	if err != nil {
		return nil, usage(err)
	}
	c, leaves, err := r.frames(ctx, encoder.Scores)
	if err != nil {
		return nil, err
	}
	t := &Transcripts{Clips: lists.Pick(c.Clips, c.listed), Texts: make([]string, len(c.listed))}
	err = parallel.Each(ctx, r.runtime.Threads(), len(c.listed), func(i int) error {
		scores, err := c.Load(leaves[0], c.listed[i])
		if err == nil {
			t.Texts[i] = decoder.Decode(scores).Text
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, clip := range t.Clips {
		if reference := decoder.Normalise(clip.Text); reference != "" {
			t.Words = t.Words.Add(asr.WordErrors(reference, t.Texts[i]))
			t.Characters = t.Characters.Add(asr.CharacterErrors(reference, t.Texts[i]))
		}
	}
	return t, nil
}

// WriteCSV writes file, start, end and transcript.
func (t *Transcripts) WriteCSV(w io.Writer) error {
	rows := make([][]string, len(t.Clips))
	for i, clip := range t.Clips {
		rows[i] = []string{clip.File, table.FormatSeconds(clip.Start), table.FormatEnd(clip.End), t.Texts[i]}
	}
	return table.Write(w, []string{"file", "start", "end", "transcript"}, rows)
}

// Rates gives the error rates, or "" if no clip has a text.
func (t *Transcripts) Rates() string {
	if t.Words.Length == 0 {
		return ""
	}
	return fmt.Sprintf("WER %.2f %% (%d errors in %d words), CER %.2f %%", 100*t.Words.Rate(), t.Words.Edits, t.Words.Length, 100*t.Characters.Rate())
}

// AdaptRecogniser adapts a recogniser to each label of the recipe's corpus and to all, and writes the word
// error rates by training and test condition to out. Clips without a text or a label are left out.
func AdaptRecogniser(ctx context.Context, recipe Recipe, options asr.AdaptOptions, out string) (*asr.ConditionMatrix, error) {
	r, err := openRecogniser(ctx, recipe, []string{recipe.Corpus}, "speaker", "label", "text")
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.keepTranscribed(); err != nil {
		return nil, err
	}
	dir, err := outdir.Open(out, checksum.Of(r.text(), options.TestSpeakers, options.Epochs), r.Overwrite, conditionsFile)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	c, leaves, err := r.frames(ctx, r.alphabet.Hidden, encoder.Scores)
	if err != nil {
		return nil, err
	}
	utterances := make([]asr.Utterance, len(c.Clips))
	for row, clip := range c.Clips {
		utterances[row] = asr.Utterance{
			Name: clip.File, Speaker: clip.Speaker, Condition: clip.Label, Text: clip.Text,
			Hidden: func() (matrix.Dense, error) { return c.Load(leaves[0], row) },
			Scores: func() (matrix.Dense, error) { return c.Load(leaves[1], row) },
		}
	}
	options.Decoding, options.Seed = r.decoding, uint64(r.Seed)
	rates, err := asr.AdaptByCondition(ctx, r.runtime, r.alphabet, utterances, options)
	if err == nil {
		err = disk.Write(filepath.Join(dir.Stage(), conditionsFile), rates.WriteCSV)
	}
	if err != nil {
		return nil, err
	}
	return rates, dir.Publish(conditionsFile)
}

// keepTranscribed leaves out the clips that lack a text or a label.
func (r *recogniser) keepTranscribed() error {
	listed := len(r.corpus.Clips)
	r.corpus.Clips = slices.DeleteFunc(r.corpus.Clips, func(clip corpus.Clip) bool { return clip.Text == "" || clip.Label == "" })
	kept := len(r.corpus.Clips)
	if kept == 0 {
		return fmt.Errorf("no row of %s has both a text and a label (fill in those columns)", r.corpus.Path)
	}
	if kept < listed {
		r.note("%d of %d clips lack a text or a label, and are left out.", listed-kept, listed)
	}
	return nil
}
