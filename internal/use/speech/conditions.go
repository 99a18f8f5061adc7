package speech

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/model/finetune"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/outdir"
)

const conditionsFile = "wer.csv"

// AdaptOptions describe a study by condition.
type AdaptOptions struct {
	// TestSpeakers are held out.
	TestSpeakers []string
	finetune.Options
}

// DefaultAdaptation is how a recogniser is tuned. Its top blocks alone cannot undo a noise.
var DefaultAdaptation = finetune.Options{Blocks: 12, Epochs: 4, Batch: 2, Rate: 3e-5}

// AdaptRecogniser adapts a recogniser to each label of the recipe's corpus and to all, and writes the word
// error rates by training and test condition to out. Clips without a text or a label are left out.
func AdaptRecogniser(ctx context.Context, asked recipe.Recipe, options AdaptOptions, out string) (*ConditionMatrix, error) {
	if options.Blocks < 1 || options.Epochs < 1 || !(options.Rate > 0) {
		return nil, recipe.Usage(errors.New("--blocks, --epochs and --lr must be above 0"))
	}
	r, err := openRecogniser(ctx, asked, asked.AllCorpora(), keepTranscribed)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	a, err := r.newAdaptation(options)
	if err != nil {
		return nil, err
	}
	identity := checksum.Of(r.plan.Text(), options.TestSpeakers, options.Blocks, options.Epochs, options.Rate)
	dir, err := outdir.Open(out, identity, r.plan.Overwrite, conditionsFile)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	features, err := r.extract(ctx, a.top.Input)
	if err != nil {
		return nil, err
	}
	a.inputs = features.All()
	a.study, err = newStudy(a.inputs.Clips, options.TestSpeakers, a.seed)
	if err != nil {
		return nil, err
	}
	rates, err := a.byCondition(ctx)
	if err == nil {
		err = disk.Write(filepath.Join(dir.Stage(), conditionsFile), rates.WriteCSV)
	}
	if err != nil {
		return nil, err
	}
	return rates, dir.Publish(conditionsFile)
}

// newAdaptation checks all that needs no audio.
func (r *recogniser) newAdaptation(options AdaptOptions) (a adaptation, err error) {
	if r.alphabet.Blank < 0 {
		return a, errors.New("only a CTC recogniser can be adapted (use one such as " + DefaultRecogniser + ")")
	}
	for _, clip := range r.clips {
		if r.decoder.Normalise(clip.Text) == "" || clip.Speaker == "" {
			return a, fmt.Errorf("%s: adaptation needs a speaker, and a text with words (fill the row, or leave it out)", clip.Origin)
		}
	}
	a = adaptation{recogniser: r}
	a.study, err = newStudy(r.clips, options.TestSpeakers, uint64(r.plan.Seed))
	if err != nil {
		return a, err
	}
	a.top, err = finetune.NewTop([]*extract.Leaf{r.scores}, options.Options)
	return a, err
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
