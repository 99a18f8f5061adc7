package figure

import (
	"math"
	"slices"
	"strconv"

	"soundbite/internal/plumbing/lists"
)

// An axis maps values to a canvas. It runs from its first tick to its last.
type axis struct {
	ticks    []float64
	from, to float64
}

// newAxis covers the finite values with round ticks.
func newAxis(values []float64, from, to float64) axis {
	const mostSteps = 6
	notFinite := func(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }
	values = slices.DeleteFunc(slices.Clone(values), notFinite)
	if len(values) == 0 {
		values = []float64{0, 1}
	}
	low, high := slices.Min(values), slices.Max(values)
	if spare := max(math.Abs(low), math.Abs(high)); high-low <= max(1e-4*spare, 1e-12) {
		low, high = low-max(spare/10, 1e-3), high+max(spare/10, 1e-3)
	}
	least := high/mostSteps - low/mostSteps
	power := math.Pow(10, math.Floor(math.Log10(least)))
	multiples := []float64{1, 2, 5, 10, 20}
	step := power * multiples[slices.IndexFunc(multiples, func(m float64) bool { return m*power >= least })]
	a := axis{from: from, to: to}
	// The slack keeps a value that lies on a tick from adding another.
	for i := math.Floor(low/step + 1e-9); i <= math.Ceil(high/step-1e-9); i++ {
		a.ticks = append(a.ticks, i*step)
	}
	return a
}

// at puts what is not finite, such as a loss that diverged, at the axis's end.
func (a axis) at(value float64) float64 {
	if math.IsNaN(value) {
		return a.to
	}
	low, high := a.ticks[0], a.ticks[len(a.ticks)-1]
	return a.from + (a.to-a.from)*max(0, min(1, (value-low)/(high-low)))
}

func tickText(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }

// axisRoom is the room that ticks and a title take below a plot.
const axisRoom = 44

// horizontalAxis draws the grid over area, with the ticks and the title below it.
func (c *canvas) horizontalAxis(a axis, area box, title string) {
	_, widest := c.fitAll(lists.Map(a.ticks, tickText), math.Inf(1))
	named := max(1, int(math.Ceil((widest+margin)/(a.at(a.ticks[1])-a.at(a.ticks[0])))))
	for i, tick := range a.ticks {
		c.line([]Point{{a.at(tick), area.top}, {a.at(tick), area.bottom}}, gridPen)
		if i%named == 0 {
			c.text(tickText(tick), Point{a.at(tick), area.bottom + 12}, middle, muted)
		}
	}
	c.text(title, Point{(area.left + area.right) / 2, area.bottom + 32}, middle, muted)
}

// verticalAxis draws the grid over area, with the ticks and the title to its left.
func (c *canvas) verticalAxis(a axis, area box, title string) {
	for _, tick := range a.ticks {
		c.line([]Point{{area.left, a.at(tick)}, {area.right, a.at(tick)}}, gridPen)
		c.text(tickText(tick), Point{area.left - margin, a.at(tick)}, end, muted)
	}
	c.write(label{title, Point{10, (area.top + area.bottom) / 2}, middle, muted, 90})
}

// verticalRoom is the room that verticalAxis takes for these values.
func (c *canvas) verticalRoom(values []float64) (room float64) {
	for _, tick := range newAxis(values, 0, 1).ticks {
		room = max(room, c.width(tickText(tick)))
	}
	return room + 24 + margin
}

// A Reference is a level to compare with, such as chance. One without a name is not drawn.
type Reference struct {
	Name  string
	Value float64
}

var referencePen = pen{plain, 1, 0.7, true}

// cover returns values with the reference's among them.
func (r Reference) cover(values []float64) []float64 {
	if r.Name == "" {
		return values
	}
	return append(values, r.Value)
}
