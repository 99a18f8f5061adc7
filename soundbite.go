// Package soundbite tells what someone is eating, or any other state of a speaker, from speech.
//
// On files, it is the command line as a library: [Extract] features, [Fuse] them, [Fit] a [Model] and predict
// with it, or [Evaluate] a [Recipe] on speakers that it has not heard. On samples in memory, a [Predictor]
// and an [Extractor] keep their encoders loaded. This package is the stable API; those beneath it may
// change between releases.
//
// The native libraries are loaded when first needed, from $SOUNDBITE_NATIVE or ~/.local/lib/soundbite.
package soundbite

import (
	"context"

	"soundbite/cbp"
	"soundbite/classify"
	"soundbite/classify/kinds"
	"soundbite/encoder"
	"soundbite/internal/judge/record"
	"soundbite/internal/model/models"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/use/experiment"
	"soundbite/internal/use/export"
	"soundbite/matrix"
)

type (
	// Features is one feature set of some clips.
	Features = export.Features
	// Matrix holds a clip's float32 rows: one, or one for each chunk or frame.
	Matrix = matrix.Dense
	// Predictions holds a class or a number, and any scores, for each clip.
	Predictions = prediction.Table
	// Prediction is one of those.
	Prediction = prediction.Row
	// Run holds an evaluation's scores, as results.json does.
	Run = record.Run
)

// Extract returns each of the recipe's feature sets for audio files, folders and corpora, in their order.
func Extract(ctx context.Context, r Recipe, inputs ...string) ([]Features, error) {
	return export.Extract(ctx, recipe.Recipe(r), inputs...)
}

// Fuse returns the compact bilinear pooling of each row of a with the same row of b. One seed always
// gives the same sketches, so fuse all clips with one.
func Fuse(a, b Matrix, width int, seed uint64) (Matrix, error) {
	if err := cbp.CheckWidth(width); err != nil {
		return Matrix{}, err
	}
	pooling, err := cbp.New(cbp.NewSketch(checksum.Seed(seed, 0), a.Cols, width), cbp.NewSketch(checksum.Seed(seed, 1), b.Cols, width), width)
	if err != nil {
		return Matrix{}, err
	}
	return pooling.Fuse(a, b)
}

// Evaluate scores the recipe on held-out speakers, and writes predictions, results and a report to the folder out.
func Evaluate(ctx context.Context, r Recipe, out string) (*Run, error) {
	return experiment.Evaluate(ctx, recipe.Recipe(r), out)
}

// RegisterEncoder makes a name in Recipe.Encoder open a program's own encoder. A model that uses it needs the
// same registration to predict.
func RegisterEncoder(name string, open func() (encoder.Encoder, error)) error {
	return models.Register(name, open)
}

// RegisterClassifier makes a name in Grid.Classifier train a program's own classifier. A model that uses it
// needs the same registration to load.
func RegisterClassifier(name string, kind classify.Kind) error { return kinds.Register(name, kind) }
