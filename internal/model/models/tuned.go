package models

import (
	"archive/zip"
	"context"
	"fmt"

	"soundbite/encoder"
	"soundbite/internal/model/finetune"
)

// openTuned returns the fine-tuned encoder of a model file, or nil for any other path.
func (l Loader) openTuned(ctx context.Context, path string) (encoder.Encoder, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, nil //nolint:nilerr // it is another kind of encoder
	}
	defer archive.Close()
	tuning, err := finetune.Read(&archive.Reader)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w (train the model again)", path, err)
	case tuning == nil || l.underTuning:
		return nil, fmt.Errorf("%s holds no fine-tuned encoder (give a model of --classifier finetune, a checkpoint or a model's folder)", path)
	}
	l.underTuning, l.TrainedOn = true, []string{tuning.Checksum}
	if l.TunedFrom != "" {
		tuning.Location = Moved(tuning.Location, l.TunedFrom)
	}
	base, err := l.Open(ctx, tuning.Location)
	if err != nil {
		return nil, fmt.Errorf("%s needs the encoder that it was tuned from (if that has moved, pass --tuned-from): %w", path, err)
	}
	return tuning.Over(base)
}
