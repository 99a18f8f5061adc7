package novelty

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// Training clips differ mostly along a few axes: by speaker, class and channel. A new clip of their kind may lie far
// out along those, but another kind of sound lies off them. So the distance is that of probabilistic PCA: the length of
// the standardised features, with what lies along each axis discounted by how much the training clips vary there.
//
// Only the half of the features that the axes explain best is used. The others mostly hold the chance of what a short
// clip happens to contain, which hides a sound that differs steadily but a little, as fire does from crunching.
const (
	// firstAxis is the row of the weights at which the axes start.
	firstAxis = 2
	// More axes than maxAxes find no more unfamiliar sounds. maxWeights keeps a model of wide features small.
	maxAxes, maxWeights = 24, 450_000
	// leastVariance is what standardised features are taken to vary by in any direction.
	leastVariance = 0.05
	// fewestFeatures are always kept, as a distance in few dimensions is mostly chance.
	fewestFeatures = 256
)

// fitSubspace returns the weights for some rows. It must run on a torch worker.
func fitSubspace(rows [][]float32) matrix.Dense {
	standard := matrix.Stack(lists.Map(rows, matrix.Vector)...)
	centres, factors := matrix.Measure(standard).Standard()
	scaling := matrix.Stack(matrix.Vector(centres), matrix.Vector(factors))
	count := min(maxAxes, standard.Rows/2, standard.Cols, maxWeights/standard.Cols-firstAxis)
	if count <= 0 {
		return scaling
	}
	for i := range standard.Rows {
		standardise(standard.Row(i), standard.Row(i), scaling)
	}
	for _, column := range worstExplained(standard, factors, count) {
		scaling.Row(1)[column] = 0
		for i := range standard.Rows {
			standard.Row(i)[column] = 0
		}
	}
	used := len(lists.Where(scaling.Row(1), func(factor float32) bool { return factor != 0 }))
	return matrix.Stack(scaling, discountedAxes(standard, count, used))
}

// worstExplained returns the half of the varying columns of which the principal axes leave the greatest share.
func worstExplained(standard matrix.Dense, factors []float32, count int) []int {
	varying := lists.Where(lists.UpTo(standard.Cols), func(column int) bool { return factors[column] != 0 })
	if len(varying) <= fewestFeatures {
		return nil
	}
	values := torch.FromMatrix(standard)
	along := torch.Product(values, principalAxes(values, count))
	// The places along the axes are uncorrelated, so a column's squared correlations with them add up.
	along = along.Div(along.Square().Mean(0).ClampMin(1e-12).Sqrt())
	explained := torch.Values[float32](along.T().MatMul(values).Square().Mean(0).Div(values.Square().Mean(0)))
	slices.SortStableFunc(varying, func(a, b int) int { return cmp.Compare(explained[b], explained[a]) })
	return varying[max(fewestFeatures, len(varying)/2):]
}

// discountedAxes returns the principal axes, each as long as the discount along it. Used counts the columns that vary.
func discountedAxes(standard matrix.Dense, count, used int) matrix.Dense {
	values := torch.FromMatrix(standard)
	principal := principalAxes(values, count)
	variances := torch.Values[float32](torch.Product(values, principal).Square().Mean(0))
	rest := dot(standard.Data, standard.Data) / float64(standard.Rows)
	for _, variance := range variances {
		rest -= float64(variance)
	}
	offAxes := max(leastVariance, rest/float64(max(1, used-count)))
	axes := principal.Matrix()
	for i, variance := range variances {
		discount := math.Sqrt(float64(variance) / (float64(variance) + offAxes))
		gonum.Implementation{}.Sscal(axes.Cols, float32(discount), axes.Row(i), 1)
	}
	return axes
}

func principalAxes(values torch.Tensor, count int) torch.Tensor {
	return transform.PrincipalAxes(values, count, rand.New(rand.NewPCG(1, 1)))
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
