// Package soundbite tells what someone is eating, or any other state of a speaker, from speech.
//
// It is the command line's pipeline as a library: Extract features, Fuse them, Fit a Model, Predict
// with it, or Evaluate a Recipe on speakers that it has not heard. This package is the stable API;
// those beneath it may change between releases.
//
// The native libraries are loaded when first needed, from $SOUNDBITE_NATIVE or ~/.local/lib/soundbite.
package soundbite

import (
	"context"

	"soundbite/cbp"
	"soundbite/experiment"
	"soundbite/internal/checksum"
	"soundbite/matrix"
	"soundbite/results"
)

type (
	// Recipe says what to compute. Its fields are the command line's flags, and zero values their defaults.
	Recipe = experiment.Recipe
	// Grid holds a Recipe's features, poolings and classifiers.
	Grid = experiment.Grid
	// Machine holds a Recipe's device, threads and log.
	Machine = experiment.Machine
	// Features is one feature set of some clips.
	Features = experiment.Features
	// Matrix holds a clip's float32 rows: one, or one for each chunk or frame.
	Matrix = matrix.Dense
	// Model is a trained system. Its Predict method takes audio files, folders and corpora.
	Model = experiment.Model
	// Use says how to apply a Model.
	Use = experiment.Use
	// Predictions holds a class or a number, and any scores, for each clip.
	Predictions = results.Predictions
	// Run holds an evaluation's scores, as results.json does.
	Run = results.Run
)

// Extract returns each of the recipe's feature sets for audio files, folders and corpora, in their order.
func Extract(ctx context.Context, recipe Recipe, inputs ...string) ([]Features, error) {
	return experiment.Extract(ctx, recipe, inputs...)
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

// Fit trains one model on the recipe's corpus.
func Fit(ctx context.Context, recipe Recipe) (*Model, error) { return experiment.Train(ctx, recipe) }

// Save writes a model's file. It replaces an earlier model, and no other file.
func Save(model *Model, path string) error {
	return experiment.ModelFile(path, false).Write(model.Write)
}

// Load reads a model's file.
func Load(path string) (*Model, error) { return experiment.LoadModel(path) }

// LoadRecipe reads a recipe's TOML file.
func LoadRecipe(path string) (Recipe, error) { return experiment.LoadRecipe(path) }

// Evaluate scores the recipe on held-out speakers, and writes predictions, results and a report to the folder out.
func Evaluate(ctx context.Context, recipe Recipe, out string) (*Run, error) {
	return experiment.Evaluate(ctx, recipe, out)
}
