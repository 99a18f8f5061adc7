package predict

import (
	"context"
	"fmt"
	"io"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/progress"
)

// Pipe is audio that cannot be read twice.
type Pipe struct {
	// Name is what rows call it.
	Name   string
	Reader io.Reader
	Raw    audio.Raw
}

// Listen predicts a pipe, and emits each row as soon as it is final. The end of ctx ends the recording, whose
// last rows still come.
func Listen(ctx context.Context, m *model.Model, pipe Pipe, use recipe.Use, emit func(prediction.Row) error) error {
	predictor, err := m.OpenForSamples(ctx, use)
	if err != nil {
		return err
	}
	defer predictor.Close()
	note := func(sentence string) { progress.Log{To: use.Log}.Note("%s: %s", pipe.Name, sentence) }
	read := func(emit func([]float32) error) error {
		err := audio.StreamFrom(ctx, pipe.Reader, pipe.Raw, encoder.SampleRate, emit, note)
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("%s: %w", pipe.Name, err)
		}
		return nil
	}
	recording := model.Recording{Clip: corpus.Clip{File: pipe.Name}, Read: read, Live: true}
	return predictor.Timeline(context.WithoutCancel(ctx), recording, emit)
}
