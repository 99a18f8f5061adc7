package stats

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Map places items so that their distances resemble given dissimilarities.
type Map struct {
	// Points holds each item's coordinates. Their mean is zero.
	Points [][]float64
	// Stress is Sammon's error: 0 for a perfect map.
	Stress float64
	// R2 is the squared correlation of distances and dissimilarities, over pairs of items.
	R2 float64
}

// Dissimilarities returns 1 - (C + C')/2, where C is confusion with each row scaled to sum to 1.
func Dissimilarities(confusion [][]int) [][]float64 {
	sizes := make([]float64, len(confusion))
	for i, row := range confusion {
		for _, count := range row {
			sizes[i] += float64(count)
		}
	}
	d := make([][]float64, len(confusion))
	for i, row := range confusion {
		for j, count := range row {
			d[i] = append(d[i], 1-(ratio(float64(count), sizes[i])+ratio(float64(confusion[j][i]), sizes[j]))/2)
		}
	}
	return d
}

// Sammon maps a symmetric matrix of dissimilarities into one or two dimensions. It descends to the
// minimum of stress nearest to classical scaling of d, diagonal included, as Hantke et al. do.
func Sammon(d [][]float64, dimensions int) (Map, error) {
	if len(d) <= dimensions {
		return Map{}, errors.New("there are too few classes to map")
	}
	for i, row := range d {
		for _, value := range row[:i] {
			if !(value > 0) {
				return Map{}, errors.New("two classes are at no distance from each other; merge them with --map")
			}
		}
	}
	points, err := classicalScaling(d, dimensions)
	if err != nil {
		return Map{}, err
	}
	const maxSweeps, tolerance = 2000, 1e-9
	for range maxSweeps {
		if relax(points, d) < tolerance*d[1][0] {
			break
		}
	}
	orient(points)
	return assess(points, d), nil
}

// classicalScaling returns the leading eigenvectors of the doubly centred squares of d.
func classicalScaling(d [][]float64, dimensions int) ([][]float64, error) {
	n := len(d)
	means := make([]float64, n)
	for i, row := range d {
		means[i] = floats.Dot(row, row) / float64(n)
	}
	mean := floats.Sum(means) / float64(n)
	gram := mat.NewSymDense(n, nil)
	for i, row := range d {
		for j, value := range row {
			gram.SetSym(i, j, (means[i]+means[j]-mean-value*value)/2)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(gram, true) {
		return nil, errors.New("the distances between classes are not finite")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil) // ascending
	points := make([][]float64, n)
	for i := range points {
		for k := n - 1; k >= n-dimensions; k-- {
			points[i] = append(points[i], vectors.At(i, k)*math.Sqrt(math.Abs(values[k])))
		}
	}
	return points, nil
}

// relax moves each point in turn to the weighted mean of where the others would have it, which
// never raises the stress. It returns the longest move.
func relax(points, d [][]float64) (longest float64) {
	target := make([]float64, len(points[0]))
	for i, point := range points {
		clear(target)
		var weights float64
		for j, other := range points {
			if j == i {
				continue
			}
			weight, push := 1/d[i][j], ratio(1, distance(point, other))
			for k := range target {
				target[k] += weight*other[k] + push*(point[k]-other[k])
			}
			weights += weight
		}
		floats.Scale(1/weights, target)
		longest = max(longest, distance(point, target))
		copy(point, target)
	}
	return longest
}

func distance(a, b []float64) float64 {
	var sum float64
	for k := range a {
		sum += (a[k] - b[k]) * (a[k] - b[k])
	}
	return math.Sqrt(sum)
}

// orient centres each axis and points it towards the first item, since its sign is arbitrary.
func orient(points [][]float64) {
	for k := range points[0] {
		var mean float64
		for _, point := range points {
			mean += point[k] / float64(len(points))
		}
		sign := math.Copysign(1, points[0][k]-mean)
		for _, point := range points {
			point[k] = sign * (point[k] - mean)
		}
	}
}

func assess(points, d [][]float64) Map {
	var wanted, got []float64
	var stress float64
	for i, point := range points {
		for j, other := range points[:i] {
			apart := distance(point, other)
			wanted, got = append(wanted, d[i][j]), append(got, apart)
			stress += (d[i][j] - apart) * (d[i][j] - apart) / d[i][j]
		}
	}
	r := Correlation(wanted, got)
	return Map{Points: points, Stress: stress / floats.Sum(wanted), R2: r * r}
}
