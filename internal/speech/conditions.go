package speech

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
	"soundbite/internal/recipe"
	"soundbite/matrix"
)

const conditionsFile = "wer.csv"

// AdaptRecogniser adapts a recogniser to each label of the recipe's corpus and to all, and writes the word
// error rates by training and test condition to out. Clips without a text or a label are left out.
func AdaptRecogniser(ctx context.Context, asked recipe.Recipe, options asr.AdaptOptions, out string) (*asr.ConditionMatrix, error) {
	r, err := openRecogniser(ctx, asked, []string{asked.Corpus}, keepTranscribed)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	dir, err := outdir.Open(out, checksum.Of(r.Plan.Text(), options.TestSpeakers, options.Epochs), r.Plan.Overwrite, conditionsFile)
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
	options.Decoding, options.Seed = r.Decoding, uint64(r.Plan.Seed)
	rates, err := asr.AdaptByCondition(ctx, r.Runtime, r.alphabet, utterances, options)
	if err == nil {
		err = disk.Write(filepath.Join(dir.Stage(), conditionsFile), rates.WriteCSV)
	}
	if err != nil {
		return nil, err
	}
	return rates, dir.Publish(conditionsFile)
}

// keepTranscribed leaves out the clips that lack a text or a label.
func keepTranscribed(c *corpus.Corpus) error {
	if err := c.Require("speaker", "label", "text"); err != nil {
		return err
	}
	listed := len(c.Clips)
	c.Clips = slices.DeleteFunc(c.Clips, func(clip corpus.Clip) bool { return clip.Text == "" || clip.Label == "" })
	kept := len(c.Clips)
	if kept == 0 {
		return fmt.Errorf("no row of %s has both a text and a label (fill in those columns)", c.Path)
	}
	if kept < listed {
		c.Notes = append(c.Notes, fmt.Sprintf("%d of %d clips lack a text or a label, and are left out.", listed-kept, listed))
	}
	return nil
}
