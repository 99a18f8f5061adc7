package linear

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"golang.org/x/sync/semaphore"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// fitMemory bounds the working memory of the fits that run at once. A larger fit runs alone.
const fitMemory = 4 << 30

// linear is the Classifier of every kind whose scores are linear in the features.
type linear struct {
	kind  string
	solve func(ctx context.Context, l *linear, t *task) planes
	// grid holds the values of the setting named key, from the most regularised to the least.
	key  string
	grid []float64

	scale         string
	penalisedBias bool
	balanced      bool
	epsilon       amount
	// side is the most rows that a square matrix may have.
	side int
	// leastSplit is the fewest examples for which svm uses splitting.
	leastSplit int
}

// task is one training set, in which each chunk of a clip is an example.
type task struct {
	x       *design
	targets []float64
	// weights says how much each example counts, 1 on average.
	weights []float64
	// classes lists those that have examples, in order. It is empty for regression.
	classes []int
	// nearGram, unless nil, returns a matrix near X·Xᵀ for far less work than that takes.
	nearGram func() torch.Tensor
	// report is told what share of the work is done.
	report func(done float64)
}

// planes holds a solver's result: the weights and the bias of each output, setting by setting.
type planes struct {
	// weights returns the weights at some coordinates.
	weights     func(coordinates torch.Tensor) torch.Tensor
	outputs     int
	coordinates torch.Tensor
	biases      []float64
}

func newPlanes(s space, settings, outputs int) planes {
	return planes{s.weights, outputs, origin(s, settings*outputs), make([]float64, settings*outputs)}
}

// set stores one output for each bias, from the given one on.
func (p planes) set(setting, output int, coordinates torch.Tensor, biases ...float64) {
	first := setting*p.outputs + output
	p.coordinates.Narrow(0, first, len(biases)).CopyFrom(coordinates)
	copy(p.biases[first:], biases)
}

func (l *linear) Settings() []string {
	if len(l.grid) == 1 {
		return []string{""}
	}
	names := make([]string, len(l.grid))
	for i, value := range l.grid {
		names[i] = l.key + "=" + strconv.FormatFloat(value, 'g', -1, 64)
	}
	return names
}

// Train solves together the fits that gain by it, and the others one by one. What a GPU has no room
// for is left to the CPU.
func (l *linear) Train(ctx context.Context, runtime *torch.Runtime, data classify.Dataset, fits []classify.Fit) ([][]*classify.Model, error) {
	models, together := make([][]*classify.Model, len(fits)), newShared(l, data, fits)
	runtime, err := together.runtime(runtime)
	if err != nil {
		return nil, err
	}
	if together.pays(fits) {
		err = runtime.EachExact(ctx, 1, func(int) error { return together.train(ctx, coresOf(ctx, runtime), fits, models) })
	}
	// A fit alone takes less memory, and turns to float64 where the shared design's float32 is too coarse.
	if err == nil || errors.Is(err, torch.ErrOutOfMemory) || errors.Is(err, errTooCoarse) {
		err = l.trainAlone(ctx, runtime, data, fits, models)
	}
	if errors.Is(err, torch.ErrOutOfMemory) {
		err = l.trainAlone(ctx, runtime.OnCPU(), data, fits, models)
	}
	return models, err
}

// runtime returns one that multiplies in full precision, and on the CPU if the fits are small: their
// many short steps would only wait for a GPU.
func (s *shared) runtime(given *torch.Runtime) (*torch.Runtime, error) {
	if s.shorterSide() < leastSide {
		return given.OnCPU(), nil
	}
	devices, err := given.Devices()
	if err != nil {
		return nil, err
	}
	return torch.NewRuntime(torch.Config{Device: torch.DeviceList(devices), Precision: torch.Full, Threads: given.Threads()})
}

// trainAlone fills in the models that are missing.
func (l *linear) trainAlone(ctx context.Context, runtime *torch.Runtime, data classify.Dataset, fits []classify.Fit, models [][]*classify.Model) error {
	missing := slices.DeleteFunc(lists.UpTo(len(fits)), func(i int) bool { return models[i] != nil })
	shared, err := l.shareGram(ctx, runtime, data, lists.Pick(fits, missing))
	if err != nil {
		return err
	}
	memory, each := semaphore.NewWeighted(fitMemory), coresOf(ctx, runtime.Among(len(missing)))
	return runtime.EachExact(ctx, len(missing), func(job int) error {
		fit := fits[missing[job]]
		vectors, t, err := l.examples(data, fit.Rows)
		if err != nil {
			return err
		}
		side := min(len(vectors), len(vectors[0])*3/2, l.side)
		need := int64(min(4*len(vectors)*len(vectors[0])+32*side*side, fitMemory))
		if err := memory.Acquire(ctx, need); err != nil {
			return err
		}
		defer memory.Release(need)
		t.report = fit.Report
		if shared != nil {
			t.nearGram = func() torch.Tensor { return shared.among(fit.Rows, t.weights) }
		}
		torch.Scoped(func() { models[missing[job]] = lists.Pick(l.fit(ctx, each, vectors, t, data.Classes), fit.Settings) })
		fit.Report(1)
		return ctx.Err()
	})
}

// examples lists the chunks of the training rows, and makes their task, but for its design.
func (l *linear) examples(data classify.Dataset, rows []int) ([][]float32, *task, error) {
	vectors := make([][]float32, 0, len(rows))
	t, counts := &task{targets: make([]float64, 0, len(rows))}, make([]int, data.Classes)
	for _, row := range rows {
		clip, target := data.Clips[row], data.Targets[row]
		if !clip.Whole() || clip.Cols != data.Clips[rows[0]].Cols {
			return nil, nil, fmt.Errorf("%s: clip %d has no vectors, or not of the others' width", l.kind, row+1)
		}
		for chunk := range clip.Rows {
			vectors, t.targets = append(vectors, clip.Row(chunk)), append(t.targets, target)
		}
		if data.Classes > 0 {
			counts[int(target)] += clip.Rows
		}
	}
	for class, count := range counts {
		if count > 0 {
			t.classes = append(t.classes, class)
		}
	}
	if len(rows) == 0 || len(t.classes) == 1 {
		return nil, nil, fmt.Errorf("%s: a training set has no clips, or only one class (add speakers or use fewer folds)", l.kind)
	}
	t.weights = slices.Repeat([]float64{1}, len(vectors))
	if l.balanced && data.Classes > 0 {
		for i, target := range t.targets {
			t.weights[i] = float64(len(vectors)) / float64(len(t.classes)*counts[int(target)])
		}
	}
	return vectors, t, nil
}

var errNotFinite = errors.New("the features or targets are too large, or not finite (check them, and leave scale at its default)")

var errStepLimit = errors.New("the solver reached its step limit short of the minimum (leave scale at its default, or lower c)")

// checkStep ends a fit that is cancelled, or that has used up its steps: its model would be arbitrary.
func checkStep(ctx context.Context, step, limit int) {
	if err := ctx.Err(); err != nil {
		torch.Abort(err)
	}
	if step >= limit {
		torch.Abort(errStepLimit)
	}
}

// fit solves the whole grid, so that a model is the same whichever others are wanted.
func (l *linear) fit(ctx context.Context, each cores, vectors [][]float32, t *task, classes int) []*classify.Model {
	var scaling featureScale
	t.x, scaling = newDesign(each, vectors, t.weights, l.scale, l.penalisedBias)
	if !(t.x.trace() < math.MaxFloat32) {
		torch.Abort(fmt.Errorf("%s: %w", l.kind, errNotFinite))
	}
	found := l.solve(ctx, l, t)
	width, solved := t.x.width-1, found.weights(found.coordinates)
	weights := solved.Narrow(1, 0, width).MulInPlace(torch.From(scaling.factor))
	biases := torch.Values[float64](torch.From(found.biases).Add(solved.Select(1, width).Mul(t.x.constant)))
	models := make([]*classify.Model, len(l.grid))
	for i := range models {
		first := i * found.outputs
		models[i] = l.model(t, classes, scaling.centre, weights.Narrow(0, first, found.outputs).Matrix(), biases[first:][:found.outputs])
	}
	return models
}

func (l *linear) model(t *task, classes int, centre []float32, weights matrix.Dense, biases []float64) *classify.Model {
	column := matrix.Dense{Rows: len(biases), Cols: 1, Data: lists.Map(biases, func(b float64) float32 { return float32(b) })}
	parts := map[string]matrix.Dense{centreKey: matrix.Vector(centre), weightKey: weights, biasKey: column}
	if !parts[weightKey].Finite() || !parts[biasKey].Finite() {
		torch.Abort(fmt.Errorf("%s: %w", l.kind, errNotFinite))
	}
	if classes > 0 {
		parts[trainedKey] = matrix.New(1, classes)
		for _, class := range t.classes {
			parts[trainedKey].Data[class] = 1
		}
	}
	return &classify.Model{Kind: l.kind, Classes: classes, Weights: parts}
}
