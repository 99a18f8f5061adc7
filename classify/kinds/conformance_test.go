package kinds

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/classify"
	"soundbite/classify/classifytest"
	"soundbite/classify/linear"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

var tested = classifytest.Kinds{Kinds: All}

// waveWidth is the only width that cnnrnn reads.
const waveWidth = 160

// quickSettings shrinks the kinds whose defaults would be slow, or would underfit a toy.
var quickSettings = map[string]string{
	"rnn1":   "(units=8,epochs=10,lr=0.01,batch=16)",
	"rnn2":   "(units=8,epochs=10,lr=0.1,batch=16)",
	"cnnrnn": "(units=8,epochs=8,batch=8,lr=0.01)",
}

const toyClips, toyTraining = 72, 48

// toyTones returns clips that every kind can read: each row is a noisy tone whose pitch is the target.
// The targets are 0, 2 and 3, so that class 1 has no clips.
func toyTones(regression bool) classify.Dataset {
	var data classify.Dataset
	if !regression {
		data.Classes = 4
	}
	for i := range toyClips {
		rows, target := 4+i%2, []float64{0, 2, 3}[i%3]
		clip := testenv.NoiseMatrix(uint64(i), rows, waveWidth)
		for n := range clip.Data {
			clip.Data[n] = 0.3*clip.Data[n] + float32(math.Sin(2*math.Pi*float64(n)*(4+6*target)/waveWidth))
		}
		data.Clips, data.Targets = append(data.Clips, clip), append(data.Targets, target)
	}
	return data
}

// subject is a classifier, trained with all its settings on the first clips of a toy.
type subject struct {
	classifier classify.Classifier
	data       classify.Dataset
	fit        classify.Fit
	models     []*classify.Model
	model      *classify.Model
	unseen     []matrix.Dense
}

func TestEveryKindConforms(t *testing.T) {
	checks := map[string]func(subject, *testing.T){
		"learns":                        subject.learns,
		"learns nothing from rounding":  subject.ignoresRounding,
		"depends only on its own fit":   subject.dependsOnlyOnItsFit,
		"predicts alike in any company": subject.predictsAlikeInAnyCompany,
		"refuses wrong clips":           subject.refusesWrongClips,
		"refuses damaged models":        subject.refusesDamagedModels,
		"stops when cancelled":          subject.stopsWhenCancelled,
	}
	for _, name := range All.Names() {
		tasks := 0
		for task, regression := range map[string]bool{"classes": false, "numbers": true} {
			classifier, err := tested.Parse(name+quickSettings[name], regression)
			if err != nil {
				assert.ErrorContains(t, err, "not "+task)
				continue
			}
			tasks++
			s := subject{classifier: classifier, data: toyTones(regression)}
			s.fit = classify.Fit{Rows: lists.UpTo(toyTraining), Settings: lists.UpTo(len(classifier.Settings())), Seed: 1}
			s.models, s.unseen = classifytest.MustTrain(t, classifier, s.data, s.fit)[0], s.data.Clips[toyTraining:]
			s.model = s.models[len(s.models)-1]
			require.Equal(t, name, s.model.Kind)
			for title, check := range checks {
				t.Run(name+" on "+task+" "+title, func(t *testing.T) { check(s, t) })
			}
		}
		assert.Positive(t, tasks, name)
	}
}

func (s subject) learns(t *testing.T) {
	require.NoError(t, tested.Validate(s.model))
	miss := 0.0
	for i, outcome := range tested.MustPredict(t, s.model, s.unseen) {
		miss += math.Abs(outcome.Target - s.data.Targets[toyTraining+i])
		require.Len(t, outcome.Scores, s.data.Classes)
		if s.data.Classes > 0 {
			assert.NotEqual(t, 1.0, outcome.Target, "the class without clips")
			assert.False(t, math.IsInf(outcome.Scores[1], 0))
			assert.Equal(t, slices.Max(outcome.Scores), outcome.Scores[int(outcome.Target)])
		}
	}
	assert.Less(t, miss/float64(len(s.unseen)), 0.3)
}

// ignoresRounding puts in one column what an FFT leaves of a zero, and in another the last bit of a constant.
func (s subject) ignoresRounding(t *testing.T) {
	if s.model.Kind == "cnnrnn" {
		t.Skip("its columns are all samples of one wave")
	}
	rounded := func(seed uint64) []matrix.Dense {
		random := rand.New(rand.NewPCG(seed, 0))
		return lists.Map(s.data.Clips, func(clip matrix.Dense) matrix.Dense {
			clip = matrix.Stack(clip)
			for row := range clip.Rows {
				clip.Row(row)[3] = float32(1e-15 * random.NormFloat64())
				clip.Row(row)[4] = math.Nextafter32(0.6, float32(random.IntN(2)))
			}
			return clip
		})
	}
	s.data.Clips, s.fit.Settings = rounded(1), []int{len(s.models) - 1}
	model := classifytest.MustTrain(t, s.classifier, s.data, s.fit)[0][0]
	assert.Equal(t, tested.MustPredict(t, model, s.data.Clips), tested.MustPredict(t, model, rounded(2)))
}

// dependsOnlyOnItsFit changes the other fits, the other settings, the threads and the held-out clips.
func (s subject) dependsOnlyOnItsFit(t *testing.T) {
	data := classify.Dataset{Clips: slices.Clone(s.data.Clips), Targets: slices.Clone(s.data.Targets), Classes: s.data.Classes}
	for i := toyTraining; i < toyClips; i++ {
		rows := data.Clips[i].Rows
		data.Clips[i] = matrix.Dense{Rows: rows, Cols: waveWidth, Data: slices.Repeat([]float32{1e3}, rows*waveWidth)}
		data.Targets[i] = math.NaN()
	}
	trainLast := func(threads int, data classify.Dataset, fits ...classify.Fit) []*classify.Model {
		runtime, err := torch.NewRuntime(torch.Config{Device: "cpu", Threads: threads}) // a GPU's bits vary
		require.NoError(t, err)
		models, err := s.classifier.Train(t.Context(), runtime, data, fits)
		require.NoError(t, err)
		return models[len(fits)-1]
	}
	other := classify.Fit{Rows: lists.UpTo(9), Settings: []int{0}, Seed: 2}
	same := classify.Fit{Rows: s.fit.Rows, Settings: []int{len(s.models) - 1}, Seed: s.fit.Seed}
	assert.Equal(t, trainLast(0, s.data, s.fit)[len(s.models)-1:], trainLast(3, data, other, same))
}

func (s subject) predictsAlikeInAnyCompany(t *testing.T) {
	all, err := tested.Predict(t.Context(), tensors.Runtime(t), s.models, s.data.Clips)
	require.NoError(t, err)
	tolerance := 1e-4
	if _, exact := linear.Kinds[s.model.Kind]; exact {
		tolerance = 0
	}
	for m, model := range s.models {
		for _, c := range []int{0, 37, toyClips - 1} {
			alone := tested.MustPredict(t, model, s.data.Clips[c:c+1])
			assert.InDeltaSlice(t, classifytest.Flatten(all[m][c:c+1]), classifytest.Flatten(alone), tolerance)
		}
	}
	assert.Empty(t, tested.MustPredict(t, s.model, nil))
}

func (s subject) refusesWrongClips(t *testing.T) {
	for _, clip := range []matrix.Dense{matrix.New(4, waveWidth+1), matrix.New(0, waveWidth)} {
		_, err := tested.Predict(t.Context(), tensors.Runtime(t), []*classify.Model{s.model}, []matrix.Dense{s.unseen[0], clip})
		assert.ErrorContains(t, err, "clip 2 has")
	}
	broken := matrix.Stack(s.unseen[0])
	broken.Data[waveWidth] = float32(math.NaN())
	_, err := tested.Predict(t.Context(), tensors.Runtime(t), []*classify.Model{s.model}, []matrix.Dense{broken})
	assert.Error(t, err)
}

func (s subject) refusesDamagedModels(t *testing.T) {
	refuses := func(what string, damage func(*classify.Model)) {
		model := *s.model
		model.Weights = maps.Clone(model.Weights)
		damage(&model)
		assert.Error(t, tested.Validate(&model), what)
		_, err := tested.Predict(t.Context(), tensors.Runtime(t), []*classify.Model{&model}, s.unseen)
		assert.Error(t, err, what)
	}
	refuses("kind", func(m *classify.Model) { m.Kind = "tree" })
	for _, classes := range []int{-1, 1, 5, math.MaxInt} {
		refuses("classes", func(m *classify.Model) { m.Classes = classes })
	}
	for name, weight := range s.model.Weights {
		infinite := matrix.Stack(weight)
		infinite.Data[0] = float32(math.Inf(1))
		refuses("missing "+name, func(m *classify.Model) { delete(m.Weights, name) })
		for what, replacement := range map[string]matrix.Dense{
			"infinite": infinite,
			"taller":   matrix.Stack(weight, weight),
			"cut":      {Rows: weight.Rows, Cols: weight.Cols, Data: weight.Data[1:]},
			"vast":     {Rows: 1 << 32, Cols: 1 << 32},
		} {
			refuses(what+" "+name, func(m *classify.Model) { m.Weights[name] = replacement })
		}
	}
}

func (s subject) stopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.classifier.Train(ctx, tensors.Runtime(t), s.data, []classify.Fit{s.fit})
	assert.ErrorIs(t, err, context.Canceled)
}
