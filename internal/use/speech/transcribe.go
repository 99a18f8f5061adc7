package speech

import (
	"context"
	"fmt"
	"io"

	"soundbite/asr"
	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/parallel"
)

// Transcripts are what a recogniser heard, with its errors on the clips that have a text.
type Transcripts struct {
	Clips             []corpus.Clip
	Texts             []string
	Words, Characters asr.Errors
}

// Transcribe recognises audio files, folders and corpora.
func Transcribe(ctx context.Context, asked recipe.Recipe, inputs ...string) (*Transcripts, error) {
	r, err := openRecogniser(ctx, asked, inputs, nil)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	features, err := r.extract(ctx, r.scores)
	if err != nil {
		return nil, err
	}
	listed := features.Inputs(features.Items.OfKind(dataset.Recorded))
	t := &Transcripts{Clips: listed.Clips, Texts: make([]string, len(listed.Clips))}
	err = parallel.Each(ctx, listed.Runtime.Threads(), len(listed.Clips), func(i int) error {
		scores, err := listed.Load(r.scores, i)
		if err == nil {
			t.Texts[i] = r.decoder.Decode(scores).Text
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, clip := range t.Clips {
		if reference := r.decoder.Normalise(clip.Text); reference != "" {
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
	header, rows := corpus.WithChannels(t.Clips, []string{"file", "start", "end", "transcript"}, rows)
	return table.Write(w, header, rows)
}

// Rates gives the error rates, or "" if no clip has a text.
func (t *Transcripts) Rates() string {
	if t.Words.Length == 0 {
		return ""
	}
	return fmt.Sprintf("WER %.2f %% (%d errors in %d words), CER %.2f %%", 100*t.Words.Rate(), t.Words.Edits, t.Words.Length, 100*t.Characters.Rate())
}
