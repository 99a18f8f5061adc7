package rnn

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

// networkReference is one case of scripts/reference/networks.py.
type networkReference struct {
	Classifier         string
	Classes, Width     int
	Rows               []int
	Gradients, Weights map[string][]float32
	Losses, Outputs    []float64
}

// namedNoise repeats the script's noise.
func namedNoise(name string, rows, cols int, scale, offset float32) matrix.Dense {
	values := matrix.New(rows, cols)
	for i := range values.Data {
		digest := sha256.Sum256(fmt.Appendf(nil, "%s:%d", name, i))
		values.Data[i] = scale*(float32(binary.BigEndian.Uint16(digest[:]))/65536-0.5) + offset
	}
	return values
}

func evenlySpaced(values []float32) (some []float32) {
	for i := 0; i < len(values); i += len(values)/48 | 1 {
		some = append(some, values[i])
	}
	return some
}

func (r networkReference) dataset() classify.Dataset {
	data := classify.Dataset{Classes: r.Classes}
	for i, rows := range r.Rows {
		data.Clips = append(data.Clips, namedNoise(fmt.Sprint("clip", i), rows, r.Width, 3, 2))
		data.Targets = append(data.Targets, float64(i%3))
	}
	return data
}

// onTrainer runs work on a trainer that starts from the script's weights.
func (r networkReference) onTrainer(t *testing.T, work func(*trainer)) {
	n := tested.MustParse(t, r.Classifier, r.Classes == 0).(network)
	n.units, n.epochs, n.dropout = 5, len(r.Losses), 0
	data := r.dataset()
	tensors.Run(t, func() {
		clips := newSequences(n.kind, data.Clips)
		defer clips.free()
		trainer := newTrainer(n, data, clips, []*foldState{newFold(n, classify.Fit{Rows: lists.UpTo(len(r.Rows))})})
		for name := range r.Weights {
			weight, offset := trainer.weights[name], float32(0)
			if strings.HasSuffix(name, "gain") || strings.HasSuffix(name, "variance") {
				offset = 1
			}
			weight.CopyFrom(torch.FromMatrix(namedNoise(name, weight.Size(0), weight.Size(1), 1, offset)))
		}
		work(trainer)
	})
}

func eachNetworkReference(t *testing.T, test func(*testing.T, networkReference)) {
	text, err := os.ReadFile("testdata/networks.json")
	require.NoError(t, err)
	var references []networkReference
	require.NoError(t, json.Unmarshal(text, &references))
	require.NotEmpty(t, references)
	for _, r := range references {
		t.Run(r.Classifier, func(t *testing.T) { test(t, r) })
	}
}

func TestNetworkGradientsMatchPyTorch(t *testing.T) {
	eachNetworkReference(t, func(t *testing.T, r networkReference) {
		r.onTrainer(t, func(trainer *trainer) {
			for _, w := range trainer.learned {
				assert.Contains(t, r.Gradients, w.name)
			}
			// Repeating a batch changes no gradient, but a large one is normalised in another way.
			for _, repeats := range []int{1, 64} {
				_, gradients := trainer.differentiate([][]int{slices.Repeat(lists.UpTo(len(r.Rows)), repeats)})
				for name, want := range r.Gradients {
					if i := slices.IndexFunc(trainer.learned, func(w weightSpec) bool { return w.name == name }); i >= 0 {
						assert.InDeltaSlice(t, want, evenlySpaced(torch.Values[float32](gradients[i])), 2e-6, name)
					} else {
						assert.InDeltaSlice(t, want, make([]float64, len(want)), 0, name)
					}
				}
			}
		})
	})
}

func TestNetworkTrainingMatchesPyTorch(t *testing.T) {
	eachNetworkReference(t, func(t *testing.T, r networkReference) {
		var model *classify.Model
		r.onTrainer(t, func(trainer *trainer) {
			assert.NoError(t, trainer.run(t.Context()))
			model = trainer.models[0]
		})
		assert.InDeltaSlice(t, r.Losses, model.Losses, 1e-5)
		for name, want := range r.Weights {
			assert.Less(t, testenv.RelativeError(want, evenlySpaced(model.Weights[name].Data)), 1e-5, name)
		}
		var outputs []float64
		for _, outcome := range tested.MustPredict(t, model, r.dataset().Clips) {
			if outputs = append(outputs, outcome.Scores...); r.Classes == 0 {
				outputs = append(outputs, outcome.Target)
			}
		}
		assert.Less(t, testenv.RelativeError(r.Outputs, outputs), 1e-5)
	})
}
