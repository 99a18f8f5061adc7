package experiment

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"soundbite/encoder/signal"
	"soundbite/internal/feature"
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

// defaultDepths holds, for each kind of layer, the shares of a network's depth between which the default
// features lie: a transformer's middle blocks, and the convolutions that Sertolli et al. tap.
var defaultDepths = map[string][2]float64{"block": {1. / 3, 3. / 4}, "conv": {3. / 18, 8. / 18}}

// defaultFeatures joins those layers of every encoder.
func (s *study) defaultFeatures() ([]string, error) {
	networks, err := s.sources.Networks("")
	var ranges []string
	for _, network := range networks {
		kind, depth := "", 0
		for _, tap := range network.Info.Taps {
			name := strings.TrimRight(tap.Name, "0123456789")
			if _, layered := defaultDepths[name]; layered {
				kind = name
				depth, _ = strconv.Atoi(tap.Name[len(name):])
			}
		}
		layer := func(share float64) string { return fmt.Sprint(kind, max(1, math.Round(share*float64(depth)))) }
		ranges = append(ranges, network.Qualified(layer(defaultDepths[kind][0])+".."+layer(defaultDepths[kind][1])))
	}
	return []string{fmt.Sprintf("concat(%s)", strings.Join(ranges, ","))}, err
}
