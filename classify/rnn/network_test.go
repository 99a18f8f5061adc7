package rnn

import (
	"context"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"soundbite/classify"
	"soundbite/classify/classifytest"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

var tested = classifytest.Kinds{Kinds: Kinds}

// noisySequences returns clips of noise, from 1 to longest rows long, whose class is marked in the
// first row only: a network must carry it to the last.
func noisySequences(count, width, longest, classes int) classify.Dataset {
	data := classify.Dataset{Classes: classes}
	for i := range count {
		rows := 1 + i/classes%longest
		clip := testenv.NoiseMatrix(uint64(i), rows, width)
		clip.Data[i%classes] += 6
		data.Clips, data.Targets = append(data.Clips, clip), append(data.Targets, float64(i%classes))
	}
	return data
}

// tonesInNoise returns waveforms whose class is a pitch.
func tonesInNoise(count int) classify.Dataset {
	data := classify.Dataset{Classes: 2}
	for i := range count {
		rows := 8 + i%17
		clip := testenv.NoiseMatrix(uint64(i), rows, waveWidth)
		for n := range clip.Data {
			clip.Data[n] = 0.01*clip.Data[n] + 0.02*float32(math.Sin(float64(n*(1+i%2))/5))
		}
		data.Clips, data.Targets = append(data.Clips, clip), append(data.Targets, float64(i%2))
	}
	return data
}

func networkFit(first, end int) classify.Fit {
	return classify.Fit{Rows: lists.UpTo(end)[first:], Settings: []int{0}, Seed: uint64(first + end)}
}

func TestNetworksLearn(t *testing.T) {
	for classifier, data := range map[string]classify.Dataset{
		"rnn1(units=16,epochs=30,lr=0.01,batch=32)": noisySequences(240, 6, 3, 3),
		"rnn2(units=16,epochs=30,lr=0.1,batch=32)":  noisySequences(240, 6, 3, 3),
		"cnnrnn(units=8,epochs=8,batch=8)":          tonesInNoise(80),
	} {
		t.Run(classifier, func(t *testing.T) {
			split := len(data.Clips) * 3 / 4
			model := classifytest.MustTrain(t, tested.MustParse(t, classifier, false), data, networkFit(0, split))[0][0]
			right := 0.0
			for i, outcome := range tested.MustPredict(t, model, data.Clips[split:]) {
				assert.InDelta(t, 1, floats.Sum(outcome.Scores), 1e-12)
				if outcome.Target == data.Targets[split+i] {
					right++
				}
			}
			assert.Greater(t, right/float64(len(data.Clips)-split), 0.9)
		})
	}
}

func TestNetworkRegressesOnAnyScale(t *testing.T) {
	data := noisySequences(240, 6, 3, 3)
	data.Classes = 0
	floats.Scale(1000, data.Targets)
	floats.AddConst(50_000, data.Targets)
	model := classifytest.MustTrain(t, tested.MustParse(t, "rnn2(units=16,epochs=30,batch=32)", true), data, networkFit(0, 180))[0][0]
	distance := 0.0
	for i, outcome := range tested.MustPredict(t, model, data.Clips[180:]) {
		assert.Nil(t, outcome.Scores)
		distance += math.Abs(outcome.Target-data.Targets[180+i]) / 60
	}
	assert.Less(t, distance, 250.0, "the mean alone is 667 away")
}

func TestARareClassWeighsAsMuchAsACommonOne(t *testing.T) {
	data := classify.Dataset{Classes: 2, Clips: slices.Repeat([]matrix.Dense{matrix.New(2, 3)}, 40), Targets: make([]float64, 40)}
	copy(data.Targets, []float64{1, 1, 1, 1})
	for setting, want := range map[string]float64{"": 0.5, ",balanced=false": 0.1} {
		model := classifytest.MustTrain(t, tested.MustParse(t, "rnn1(units=2,lr=0.1"+setting+")", false), data, networkFit(0, 40))[0][0]
		assert.InDelta(t, want, tested.MustPredict(t, model, data.Clips[:1])[0].Scores[1], 0.02, "the clips are all alike")
	}
}

func TestEveryNetworkWeightMoves(t *testing.T) {
	data, fit := tonesInNoise(12), networkFit(0, 12)
	n := tested.MustParse(t, "cnnrnn(units=4,epochs=1)", false).(network)
	trained := classifytest.MustTrain(t, n, data, fit)[0][0]
	for name, start := range (geometry{n.kind, waveWidth, 4, 2, true}).initialWeights(newFold(n, fit).random) {
		assert.NotEqual(t, start.Data, trained.Weights[name].Data, name)
	}
}

func TestNetworkBitsDependOnlyOnRowsAndSeed(t *testing.T) {
	data, fit := noisySequences(90, 200, 3, 3), networkFit(0, 70)
	classifier := tested.MustParse(t, "rnn2(units=48,epochs=2,batch=32)", false)
	trainOn := func(threads int, fits ...classify.Fit) *classify.Model {
		runtime, err := torch.NewRuntime(torch.Config{Device: "cpu", Threads: threads})
		require.NoError(t, err)
		models, err := classifier.Train(t.Context(), runtime, data, fits)
		require.NoError(t, err)
		return models[len(fits)-1][0]
	}
	alone := trainOn(1, fit)
	assert.Equal(t, alone, trainOn(4, fit))
	assert.Equal(t, alone, trainOn(3, networkFit(5, 90), networkFit(20, 60), fit))

	data.Clips[80].Data[0], data.Targets[80] = 1e6, math.NaN()
	assert.Equal(t, alone, trainOn(1, fit), "a held-out clip leaked")
	fit.Seed++
	assert.NotEqual(t, alone.Losses, trainOn(1, fit).Losses)
}

// The folds differ in their number of batches and in the lengths within each batch.
func TestFoldsTrainedTogetherEqualFoldsTrainedApart(t *testing.T) {
	values := noisySequences(40, 6, 3, 3)
	values.Classes = 0
	fits := []classify.Fit{networkFit(0, 17), networkFit(0, 40), networkFit(0, 3), networkFit(3, 38), networkFit(20, 38)}
	for classifier, data := range map[string]classify.Dataset{
		"rnn2(units=6,epochs=3,batch=8)":                 noisySequences(40, 6, 3, 3),
		"rnn1(units=6,epochs=3,batch=8)":                 values,
		"cnnrnn(units=4,epochs=1,batch=8,optimiser=sgd)": tonesInNoise(40),
	} {
		t.Run(classifier, func(t *testing.T) {
			n, runtime := tested.MustParse(t, classifier, data.Classes == 0).(network), tensors.Runtime(t)
			apart, err := n.trainTogether(t.Context(), runtime, data, fits, 1)
			require.NoError(t, err)
			together, err := n.trainTogether(t.Context(), runtime, data, fits, len(fits))
			require.NoError(t, err)
			for i := range fits {
				assert.InDeltaSlice(t, apart[i][0].Losses, together[i][0].Losses, 1e-4)
				for name, want := range apart[i][0].Weights {
					assert.InDeltaSlice(t, want.Data, together[i][0].Weights[name].Data, 1e-4, "fold %d, %s", i, name)
				}
			}
		})
	}
}

func TestALastBatchOfOneJoinsTheOneBefore(t *testing.T) {
	for rows, want := range map[int][]int{1: {1}, 4: {4}, 5: {5}, 6: {4, 2}, 9: {4, 5}} {
		fold := newFold(network{batch: 4}, networkFit(0, rows))
		var sizes []int
		for i := range fold.batches {
			sizes = append(sizes, len(fold.batch(i, 4)))
		}
		assert.Equal(t, want, sizes)
	}
}

func TestDropoutKeepsTheMeanAndVariesByRow(t *testing.T) {
	fold := newFold(network{batch: 4}, networkFit(0, 4))
	tensors.Run(t, func() {
		masks := newDropout(0.2, 100, []*foldState{fold}).apply(torch.Zeros(500, 100).Add(1), [][]int{lists.UpTo(500)})
		assert.InDelta(t, 1, masks.Mean().Item(), 0.02)
		assert.Equal(t, []float32{0, 1.25}, slices.Compact(slices.Sorted(slices.Values(masks.Matrix().Data))))
		assert.Less(t, torch.Call("aten::max", masks.Mean(0).Sub(1).Abs()).Item(), 0.1, "one unit is dropped more than others")
	})
}

func TestNetworkReadsLongSequencesWhateverTheirBatchMates(t *testing.T) {
	data := noisySequences(6, 4, 1, 2)
	for i, rows := range []int{1500, 700, 1} {
		data.Clips[i] = testenv.NoiseMatrix(uint64(i), rows, 4)
	}
	model := classifytest.MustTrain(t, tested.MustParse(t, "rnn2(units=4,epochs=1)", false), data, networkFit(0, 6))[0][0]
	many := slices.Repeat(data.Clips, 9) // more than one batch
	outcomes := tested.MustPredict(t, model, many)
	for _, i := range []int{1, 2, len(many) - 5} {
		assert.InDeltaSlice(t, tested.MustPredict(t, model, many[i:i+1])[0].Scores, outcomes[i].Scores, 1e-5)
	}
}

func TestNetworkSettings(t *testing.T) {
	assert.Equal(t,
		network{"rnn1", 8, true, 0.2, scaleNone, true, "sgd", 1e-5, 0.9, 0.5, 400, 64},
		tested.MustParse(t, "rnn1(units=8,batchnorm=true,dropout=0.2,scale=none,optimiser=sgd,lr=1e-5,decay=0.9,momentum=0.5,epochs=400,batch=64)", false))
	for text, want := range map[string]string{
		"rnn2(50)": "needs its name", "rnn2(batch=1)": "from 2", "rnn2(dropout=1)": "dropout must",
		"rnn1(momentum=0.5)": "optimiser=sgd", "rnn2(layers=3)": "no setting",
	} {
		_, err := tested.Parse(text, false)
		assert.ErrorContains(t, err, want)
	}
}

func TestNetworkTrainingErrors(t *testing.T) {
	data := noisySequences(30, 6, 3, 3)
	trainWith := func(ctx context.Context, classifier string) error {
		_, err := tested.MustParse(t, classifier, true).Train(ctx, tensors.Runtime(t), data, []classify.Fit{networkFit(0, 30)})
		return err
	}
	data.Classes = 0
	assert.ErrorContains(t, trainWith(t.Context(), "cnnrnn"), "--features wave")
	assert.ErrorContains(t, trainWith(t.Context(), "rnn2(units=8,lr=100)"), "diverged")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, trainWith(cancelled, "rnn2"), context.Canceled)
}

func TestDamagedNetworksAreRefused(t *testing.T) {
	model := classifytest.MustTrain(t, tested.MustParse(t, "cnnrnn(units=4,epochs=1)", false), tonesInNoise(4), networkFit(0, 4))[0][0]
	require.NoError(t, tested.Validate(model))
	for name, weight := range model.Weights {
		damaged := *model
		damaged.Weights = maps.Clone(model.Weights)
		damaged.Weights[name] = matrix.New(weight.Rows, weight.Cols+1)
		assert.Error(t, tested.Validate(&damaged), name)
		delete(damaged.Weights, name)
		assert.Error(t, tested.Validate(&damaged), name)
	}
}

func TestWaveformsAreConvolvedInBlocksWithoutTrace(t *testing.T) {
	data := tonesInNoise(4)
	model := classifytest.MustTrain(t, tested.MustParse(t, "cnnrnn(units=4,epochs=1)", false), data, networkFit(0, 4))[0][0]
	outcomes := tested.MustPredict(t, model, slices.Repeat(data.Clips, waveBlock/2))
	assert.InDeltaSlice(t, classifytest.Flatten(outcomes[:4]), classifytest.Flatten(outcomes[len(outcomes)-4:]), 1e-6)
}

// A dimension of one lets libtorch return a view where it otherwise copies, and oneDNN takes few views.
func TestNetworksTrainWithDimensionsOfOne(t *testing.T) {
	oneStepOver := tonesInNoise(2)
	oneStepOver.Clips[0] = matrix.New(waveBlock*waveRows, waveWidth)
	narrow := noisySequences(5, 2, 3, 2)
	for i, clip := range narrow.Clips {
		narrow.Clips[i] = matrix.Dense{Rows: clip.Rows, Cols: 1, Data: clip.Data[:clip.Rows]}
	}
	for classifier, data := range map[string]classify.Dataset{"cnnrnn(epochs=1)": oneStepOver, "rnn2(units=1,batch=2,epochs=3)": narrow} {
		model := classifytest.MustTrain(t, tested.MustParse(t, classifier, false), data, networkFit(0, len(data.Clips)))[0][0]
		assert.InDelta(t, 1, floats.Sum(tested.MustPredict(t, model, data.Clips[1:2])[0].Scores), 1e-12, classifier)
	}
}

// BenchmarkRNN2 trains one fold of the size of Sertolli et al. for ten epochs.
func BenchmarkRNN2(b *testing.B) {
	data, classifier := noisySequences(945, 1500, 3, 7), tested.MustParse(b, "rnn2(epochs=10)", false)
	for b.Loop() {
		classifytest.MustTrain(b, classifier, data, networkFit(47, 945))
	}
}
