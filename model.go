package soundbite

import (
	"context"
	"io"

	"soundbite/internal/model"
	"soundbite/internal/model/modelfile"
	"soundbite/internal/model/recipe"
	"soundbite/internal/use/experiment"
	"soundbite/internal/use/predict"
)

// Model is a trained system. It holds everything but the encoders' weights, which it names and checks.
type Model struct {
	// Classes is nil for a regression.
	Classes []string
	// Setting is what the inner folds chose, if there was a choice.
	Setting string

	trained *model.Model
}

func newModel(trained *model.Model, err error) (*Model, error) {
	if err != nil {
		return nil, err
	}
	return &Model{trained.Classes(), trained.Heads[0].Setting, trained}, nil
}

// Fit trains one model on the recipe's corpus.
func Fit(ctx context.Context, r Recipe) (*Model, error) {
	return newModel(experiment.Train(ctx, recipe.Recipe(r)))
}

// Load reads a model's file.
func Load(path string) (*Model, error) { return newModel(modelfile.Load(path)) }

// Save writes a model's file. It replaces an earlier model, and no other file.
func Save(m *Model, path string) error {
	return modelfile.Save(modelfile.Destination(path, false), m.trained)
}

// Write writes the content of the model's file.
func (m *Model) Write(w io.Writer) error { return modelfile.Write(w, m.trained) }

func (m *Model) String() string { return m.trained.String() }

// Predict applies the model to audio files, folders and corpora. Each call loads the encoders; a [Predictor] keeps them.
func (m *Model) Predict(ctx context.Context, inputs []string, use Use) (Predictions, error) {
	return predict.Files(ctx, m.trained, inputs, use.sorted())
}
