package rnn

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"soundbite/classify"
	"soundbite/expr"
	"soundbite/torch"
)

// Kinds holds the networks. They differ in their defaults, and cnnrnn in its convolutions.
var Kinds = classify.Kinds{"rnn1": recurrent("", stepPool), "rnn2": recurrent("", stepPool), waveKind: recurrent("wave", "frames")}

// stepPool gives even a single word several steps.
const stepPool = "chunks:500ms"

func recurrent(features, pool string) classify.Kind {
	return classify.Kind{Parse: parseNetwork, Width: networkWidth, Predict: predictNetwork, Features: features, Pool: pool}
}

// network is a classifier of two LSTM layers: rnn1, rnn2 or cnnrnn.
type network struct {
	kind      string
	units     int
	batchNorm bool
	dropout   float64
	scale     string
	balanced  bool

	optimiser string
	// The learning rate in epoch e, counted from 0, is rate·decayᵉ.
	rate, decay, momentum float64
	epochs, batch         int
}

// networks holds each kind's defaults. Those of rnn1 and rnn2 are from Sertolli et al.
var networks = map[string]network{
	"rnn1": {
		units: 256, scale: scaleStandard,
		optimiser: "adam", rate: 0.001, decay: 1, momentum: 0.9, epochs: 100, batch: 128,
	},
	"rnn2": {
		units: 192, batchNorm: true, dropout: 0.1, scale: scaleStandard,
		optimiser: "sgd", rate: 0.02, decay: 0.95, momentum: 0.9, epochs: 100, batch: 128,
	},
	waveKind: {
		units: 64, batchNorm: true, dropout: 0.1, scale: scaleStandard,
		optimiser: "adam", rate: 0.002, decay: 0.95, momentum: 0.9, epochs: 30, batch: 32,
	},
}

const maxUnits = 4096

// The ways to scale each feature on a fit's own rows.
const (
	scaleStandard = "standard" // to unit variance
	scaleNone     = "none"
)

func parseNetwork(call expr.Expr, _ bool) (classify.Classifier, error) {
	n := networks[call.Name]
	n.kind, n.balanced = call.Name, true
	positional, err := call.Bind(map[string]expr.Setting{
		"units":     expr.Number(&n.units, 1, maxUnits),
		"batchnorm": expr.Bool(&n.batchNorm),
		"dropout":   expr.Number(&n.dropout, 0, 0.95),
		"scale":     expr.Choice(&n.scale, scaleStandard, scaleNone),
		"balanced":  expr.Bool(&n.balanced),
		"optimiser": expr.Choice(&n.optimiser, "adam", "sgd"),
		"lr":        expr.Number(&n.rate, 1e-10, 100),
		"decay":     expr.Number(&n.decay, 0, 1),
		"momentum":  expr.Number(&n.momentum, 0, 0.999),
		"epochs":    expr.Number(&n.epochs, 1, 100_000),
		"batch":     expr.Number(&n.batch, 2, 100_000),
	})
	switch {
	case err != nil:
		return nil, err
	case len(positional) > 0:
		return nil, fmt.Errorf("%s: a setting needs its name, as in %s(epochs=50)", call, call.Name)
	case n.optimiser != "sgd" && slices.ContainsFunc(call.Args, func(arg expr.Expr) bool { return arg.Key == "momentum" }):
		return nil, fmt.Errorf("%s: momentum needs optimiser=sgd", call)
	}
	return n, nil
}

func (network) Settings() []string { return []string{""} }

// Train gives each core one fit at a time, and each GPU as many at once as it has room for.
func (n network) Train(ctx context.Context, runtime *torch.Runtime, data classify.Dataset, fits []classify.Fit) ([][]*classify.Model, error) {
	if len(fits) == 0 {
		return nil, nil
	}
	if err := checkWave(n.kind, data.Clips[fits[0].Rows[0]].Cols); err != nil {
		return nil, err
	}
	together, err := n.foldsTogether(runtime, data, fits)
	if err != nil {
		return nil, err
	}
	return n.trainTogether(ctx, runtime, data, fits, together)
}

// trainTogether trains the fits in groups of the given size.
func (n network) trainTogether(ctx context.Context, runtime *torch.Runtime, data classify.Dataset, fits []classify.Fit, together int) ([][]*classify.Model, error) {
	folds := make([]*foldState, len(fits))
	for i, fit := range fits {
		folds[i] = newFold(n, fit)
	}
	busiestFirst := slices.SortedStableFunc(slices.Values(folds), func(a, b *foldState) int { return cmp.Compare(b.batches, a.batches) })
	groups := slices.Collect(slices.Chunk(busiestFirst, together))

	clips := newSequences(n.kind, data.Clips)
	defer clips.free()
	err := runtime.EachExact(ctx, len(groups), func(i int) error {
		return newTrainer(n, data, clips, groups[i]).run(ctx)
	})
	if err != nil {
		return nil, err
	}
	models := make([][]*classify.Model, len(fits))
	for i, fold := range folds {
		models[i] = slices.Repeat([]*classify.Model{fold.model}, len(fold.Settings))
	}
	return models, nil
}

func (n network) foldsTogether(runtime *torch.Runtime, data classify.Dataset, fits []classify.Fit) (int, error) {
	devices, err := runtime.Devices()
	if err != nil || !devices[0].IsCUDA() {
		return 1, err
	}
	together := (len(fits) + len(devices) - 1) / len(devices)
	err = runtime.Run(func() error {
		for _, device := range devices {
			if device.IsCUDA() {
				together = min(together, max(1, device.FreeMemory()/2/n.foldBytes(data, fits[0])))
			}
		}
		return nil
	})
	return together, err
}

// foldBytes is a generous estimate of the memory that training one fit takes.
func (n network) foldBytes(data classify.Dataset, fit classify.Fit) int {
	width, longest := data.Clips[fit.Rows[0]].Cols, 0
	for _, clip := range data.Clips {
		longest = max(longest, clip.Rows)
	}
	weights := 4 * n.units * (width + 3*n.units)
	activations := min(n.batch, len(data.Clips)) * longest * (24*width + 64*n.units)
	return torch.Float32.Size() * (8*weights + activations)
}
