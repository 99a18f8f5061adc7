package experiment

import (
	"fmt"
	"strings"

	"soundbite/encoder/signal"
	"soundbite/feature"
)

// The default system. docs/results.md has the experiments that chose it.
const (
	DefaultEncoder    = "openai/whisper-small"
	defaultPool       = feature.MeanStd
	defaultClassifier = "ridge"
)

// complete writes the defaults into each grid, so that a stored recipe means the same if they change.
func (s *study) complete(fill func(grid *Grid) error) error {
	grids := s.grids()
	for i := range grids {
		if err := fill(&grids[i]); err != nil {
			return err
		}
	}
	if s.Grid, s.Grids = (Grid{}), grids; len(grids) == 1 {
		s.Grid, s.Grids = grids[0], nil
	}
	return nil
}

// completeClassifiers also gives networks the inputs that they are made for.
func (s *study) completeClassifiers() error {
	return s.complete(func(grid *Grid) error {
		grid.Classifier = either(grid.Classifier, []string{defaultClassifier})
		classifiers, err := items(grid.Classifier)
		for _, classifier := range classifiers {
			switch classifier.Name {
			case "svr":
				s.Regress = true
			case "cnnrnn":
				grid.Features, grid.Pool = either(grid.Features, []string{signal.Wave}), either(grid.Pool, []string{feature.Frames})
			case "rnn1", "rnn2":
				grid.Pool = either(grid.Pool, []string{feature.Chunks})
			}
		}
		return err
	})
}

func (s *study) completeFeatures() error {
	return s.complete(func(grid *Grid) (err error) {
		if grid.Pool = either(grid.Pool, []string{defaultPool}); len(grid.Features) == 0 {
			grid.Features, err = s.defaultFeatures()
		}
		return err
	})
}

// defaultFeatures joins the layers of every encoder.
func (s *study) defaultFeatures() ([]string, error) {
	networks, err := s.sources.Networks("")
	var ranges []string
	for _, network := range networks {
		var layers []string
		for _, tap := range network.Info.Taps {
			if strings.HasPrefix(tap.Name, "block") || strings.HasPrefix(tap.Name, "conv") {
				layers = append(layers, tap.Name)
			}
		}
		ranges = append(ranges, network.Qualified(layers[0]+".."+layers[len(layers)-1]))
	}
	return []string{fmt.Sprintf("concat(%s)", strings.Join(ranges, ","))}, err
}
