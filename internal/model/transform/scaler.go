package transform

import "soundbite/matrix"

// A scaler turns each column into z-scores. A column that was constant becomes 0.
type scaler struct{ mean, scale []float32 }

// newScaler measures all the rows of parts.
func newScaler(parts ...matrix.Dense) scaler {
	mean, scale := matrix.Measure(parts...).Standard()
	return scaler{mean, scale}
}

func readScaler(r *stateReader) scaler {
	mean := r.matrix("mean", 1, anySize)
	return scaler{mean.Data, r.matrix("scale", 1, mean.Cols).Data}
}

// state returns a new state that holds the scaler.
func (s scaler) state() State {
	return State{"mean": matrix.Vector(s.mean), "scale": matrix.Vector(s.scale)}
}

func (s scaler) width() int { return len(s.mean) }

func (s scaler) apply(rows matrix.Dense) matrix.Dense {
	scores := matrix.New(rows.Rows, rows.Cols)
	for t := range rows.Rows {
		into := scores.Row(t)
		for j, value := range rows.Row(t) {
			into[j] = (value - s.mean[j]) * s.scale[j]
		}
	}
	return scores
}

// meanRow returns the mean of a clip's rows, as a matrix of one row.
func meanRow(clip matrix.Dense) matrix.Dense {
	if clip.Rows == 1 {
		return clip
	}
	return matrix.Vector(newScaler(clip).mean)
}
