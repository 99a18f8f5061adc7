package experiment

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"soundbite/asr"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/checksum"
	"soundbite/internal/disk"
	"soundbite/internal/outdir"
	"soundbite/matrix"
)

const conditionsFile = "wer.csv"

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
