package acoustic

import "math"

// A tally summarises values without storing them. Every statistic of an empty one is 0.
type tally struct {
	count, sum, squares float64
	least, most         float64
}

func (t *tally) add(value float64) {
	if t.count == 0 {
		t.least, t.most = value, value
	}
	t.least, t.most = min(t.least, value), max(t.most, value)
	t.count++
	t.sum += value
	t.squares += value * value
}

func (t *tally) mean() float64 {
	return ratio(t.sum, t.count)
}

func (t *tally) deviation() float64 {
	return math.Sqrt(max(0, ratio(t.squares, t.count)-t.mean()*t.mean()))
}
