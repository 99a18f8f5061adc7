package novelty

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/gonum"

	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// Training clips differ mostly along a few axes: by speaker, class and channel. A new clip of their kind may lie far
// out along those, but another kind of sound lies off them. So the distance is that of probabilistic PCA: the length of
// the standardised features, with what lies along each axis discounted by how much the training clips vary there.
const (
	// firstAxis is the row of the weights at which the axes start.
	firstAxis = 2
	// More axes than maxAxes find no more unfamiliar sounds. maxWeights keeps a model of wide features small.
	maxAxes, maxWeights = 24, 450_000
	// leastVariance is what standardised features are taken to vary by in any direction.
	leastVariance = 0.05
)

// fitSubspace returns the weights for some rows. It must run on a torch worker.
func fitSubspace(rows [][]float32) matrix.Dense {
	standard := matrix.Stack(lists.Map(rows, matrix.Vector)...)
	centres, factors := matrix.Measure(standard).Standard()
	scaling := matrix.Stack(matrix.Vector(centres), matrix.Vector(factors))
	var total float64
	for i := range standard.Rows {
		row := standard.Row(i)
		standardise(row, row, scaling)
		total += dot(row, row) / float64(standard.Rows)
	}
	count := min(maxAxes, standard.Rows/2, standard.Cols, maxWeights/standard.Cols-firstAxis)
	if count <= 0 {
		return scaling
	}
	values := torch.FromMatrix(standard)
	principal := transform.PrincipalAxes(values, count, rand.New(rand.NewPCG(1, 1)))
	variances := torch.Values[float32](torch.Product(values, principal).Square().Mean(0))
	for _, variance := range variances {
		total -= float64(variance)
	}
	offAxes := max(leastVariance, total/float64(max(1, standard.Cols-count)))
	axes := principal.Matrix()
	for i, variance := range variances {
		discount := math.Sqrt(float64(variance) / (float64(variance) + offAxes))
		gonum.Implementation{}.Sscal(axes.Cols, float32(discount), axes.Row(i), 1)
	}
	return matrix.Stack(scaling, axes)
}

func subspaceDistance(weights matrix.Dense, row []float32) float64 {
	standard := make([]float32, len(row))
	standardise(standard, row, weights)
	squared := dot(standard, standard)
	for i := firstAxis; i < weights.Rows; i++ {
		along := dot(weights.Row(i), standard)
		squared -= along * along
	}
	return math.Sqrt(max(0, squared))
}

func standardise(to, row []float32, weights matrix.Dense) {
	centres, factors := weights.Row(0), weights.Row(1)
	for j, value := range row {
		to[j] = max(-maxDeviations, min((value-centres[j])*factors[j], maxDeviations))
	}
}

func dot(a, b []float32) float64 { return gonum.Implementation{}.Dsdot(len(a), a, 1, b, 1) }
