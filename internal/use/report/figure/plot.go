package figure

import "soundbite/internal/plumbing/lists"

// Plot is curves and a cloud of points over two numeric axes.
type Plot struct {
	XAxis, YAxis string
	// Curves are drawn faintly if there are several.
	Curves [][]Point
	Cloud  []Point
	// Diagonal gives both axes one range, and draws the line on which x equals y.
	Diagonal bool
	// Shares makes the plot square, with both axes from 0 to 1.
	Shares    bool
	Reference Reference
}

func (p Plot) ranges() (xs, ys []float64) {
	for _, points := range append([][]Point{p.Cloud}, p.Curves...) {
		for _, point := range points {
			xs, ys = append(xs, point.X), append(ys, point.Y)
		}
	}
	if p.Shares {
		return []float64{0, 1}, []float64{0, 1}
	}
	if p.Diagonal {
		xs = append(xs, ys...)
		ys = xs
	}
	return xs, p.Reference.cover(ys)
}

func (p Plot) draw(c *canvas) {
	xs, ys := p.ranges()
	width := c.room(Half)
	area := box{c.verticalRoom(ys), 2 * margin, width - 3*margin, 270}
	if p.Diagonal || p.Shares {
		area.bottom = area.top + area.right - area.left
	}
	x, y := newAxis(xs, area.left, area.right), newAxis(ys, area.bottom, area.top)
	place := func(point Point) Point { return Point{x.at(point.X), y.at(point.Y)} }

	c.begin(width, area.bottom+axisRoom)
	c.horizontalAxis(x, area, p.XAxis)
	c.verticalAxis(y, area, p.YAxis)
	for _, curve := range p.Curves {
		c.line(lists.Map(curve, place), pen{accent, 1.5, max(0.25, 1/float64(len(p.Curves))), false})
	}
	radius := 2.5
	if p.Shares {
		radius = 4
	}
	// A narrowed plot has room for fewer dots.
	const mostNarrowed = 500
	step := 1
	if width < Half {
		step += (len(p.Cloud) - 1) / mostNarrowed
	}
	for i := 0; i < len(p.Cloud); i += step {
		c.dot(place(p.Cloud[i]), radius, accent, min(1, max(0.25, 100/float64(len(p.Cloud)))))
	}
	if p.Diagonal {
		c.line([]Point{{area.left, area.bottom}, {area.right, area.top}}, referencePen)
	}
	if p.Reference.Name != "" {
		level := y.at(p.Reference.Value)
		c.line([]Point{{area.left, level}, {area.right, level}}, referencePen)
		c.text(p.Reference.Name, Point{area.left + margin, level - 10}, start, muted)
	}
}
