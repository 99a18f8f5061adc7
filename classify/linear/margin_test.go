package linear

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"soundbite/classify"
	"soundbite/classify/classifytest"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

// awkwardVectors returns unscaled, uncentred examples of nearly low rank, some of them repeated, with
// noisy signs. Its sizes span several blocks and panels.
func awkwardVectors(random *rand.Rand) ([][]float32, []float64) {
	rows, width := 4+random.IntN(200), []int{2, 20, 140, 600}[random.IntN(4)]
	size, noise := math.Pow10(random.IntN(4)-2), math.Pow10(-random.IntN(4))
	direction := testenv.Noise(random.Uint64(), width)
	vectors, targets := make([][]float32, rows), make([]float64, rows)
	for i := range vectors {
		cause := random.NormFloat64()
		for _, along := range direction {
			vectors[i] = append(vectors[i], float32(size*(3+cause*float64(along)+noise*random.NormFloat64())))
		}
		if targets[i] = math.Copysign(1, cause+random.NormFloat64()/2); i%17 == 16 {
			vectors[i] = vectors[i-1]
		}
	}
	targets[0], targets[1] = 1, -1
	return vectors, targets
}

func awkwardProblem(random *rand.Rand, penalisedBias bool) (*design, []float64) {
	vectors, targets := awkwardVectors(random)
	x, _ := newDesign(oneCore, vectors, slices.Repeat([]float64{1}, len(vectors)), scaleNone, penalisedBias)
	return x, targets
}

// dualityGap bounds how far the objective at m's weights is above the minimum, as a share of it. It
// uses only X and the duals, none of the solver's sums.
func dualityGap(m *margin, x *design, duals []float64, bias float64, loss, conjugate func(float64) float64) float64 {
	examples := torch.Cat(1, x.blocks...).To(torch.Float64)
	w := m.space.weights(m.w.coordinates).To(torch.Float64)
	primal := w.Square().Sum().Item() / 2
	dual := floats.Dot(duals, m.targets) - torch.From(duals).MatMul(examples).Square().Sum().Item()/2
	for i, score := range torch.Values[float64](w.MatMul(examples.T())) {
		primal += loss(max(0, 1-m.targets[i]*(score+bias)))
		dual -= conjugate(duals[i])
	}
	return (primal - dual) / primal
}

func TestSquaredHingeReachesItsMinimum(t *testing.T) {
	for seed := range uint64(60) {
		tensors.Run(t, func() {
			random := rand.New(rand.NewPCG(seed, 1))
			x, targets := awkwardProblem(random, true)
			c := math.Pow10(random.IntN(6) - 4)
			m := newMargin(newSpace(x, 0, maxSide), targets, slices.Repeat([]float64{1}, x.rows))
			m.boundBySign(math.Inf(1))
			m.curvature = 2 * c
			m.minimise(t.Context())
			duals := make([]float64, len(targets))
			for i, score := range m.scores {
				duals[i], _ = m.dual(i, score)
			}
			gap := dualityGap(m, x, duals, 0, func(miss float64) float64 { return c * miss * miss },
				func(dual float64) float64 { return dual * dual / (4 * c) })
			assert.InDelta(t, 0, gap, 1e-4, "seed %d", seed)
		})
	}
}

func TestHingeReachesItsMinimum(t *testing.T) {
	for seed := range uint64(60) {
		tensors.Run(t, func() {
			random := rand.New(rand.NewPCG(seed, 2))
			x, targets := awkwardProblem(random, false)
			c, steepest := hingeLimits(x, math.Pow10(random.IntN(6)-4))
			m := newMargin(newSpace(x, 0, maxSide), targets, slices.Repeat([]float64{1}, x.rows))
			m.boundBySign(c)
			m.minimiseHinge(t.Context(), c, steepest)
			gap := dualityGap(m, x, m.multipliers, m.middleBias(), func(miss float64) float64 { return c * miss },
				func(float64) float64 { return 0 })
			assert.InDelta(t, 0, gap, 1e-3, "seed %d", seed)
			assert.InDelta(t, 0, floats.Sum(m.multipliers)/c, 1e-2, "seed %d: the duals balance", seed)
		})
	}
}

func TestSpacesAgreeAndKeepToTheirLimit(t *testing.T) {
	data := noisyVectors(90, 70, 3)
	for _, name := range []string{"svm(c=0.1)", "smo(c=0.1)", "ridge(alpha=1)", "pls(components=4)"} {
		var want []float64
		// All 90 examples fit a Gram matrix; then only the 60 of a pair of classes do; then neither.
		for _, side := range []int{90, 80, 10} {
			classifier := tested.MustParse(t, name, false)
			classifier.(*linear).side = side
			got := classifytest.Flatten(tested.MustPredict(t, classifytest.MustTrain(t, classifier, data, classify.Fit{Rows: lists.UpTo(90), Settings: []int{0}})[0][0], data.Clips))
			if want == nil {
				want = got
			}
			assert.Less(t, testenv.RelativeError(want, got), 1e-4, "%s within %d", name, side)
		}
	}
	tensors.Run(t, func() {
		assert.IsType(t, &primalSpace{}, newSpace(&design{rows: 50_000, width: 10}, 0, maxSide))
		square := &design{each: oneCore, blocks: []torch.Tensor{torch.From(testenv.Noise(1, 50*49), 50, 49), torch.Zeros(50, 1)}, rows: 50, width: 50}
		assert.IsType(t, &iterativeSpace{}, newSpace(square, 0, 49))
	})
}
