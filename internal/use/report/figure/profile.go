package figure

import (
	"math"
	"slices"
)

// MostSeries is how many lines a Profile can tell apart.
const MostSeries = 6

// Profile follows a value through named steps, such as a network's layers.
type Profile struct {
	Axis      string
	Steps     []string
	Series    []Series
	Reference Reference
}

// Series is one line. Its items are named by their steps, and are in their order.
type Series struct {
	Name  string
	Items []Item
}

func (p Profile) draw(c *canvas) {
	const plotHeight, slant = 250, 45
	covered := p.Reference.cover(nil)
	for _, series := range p.Series {
		covered = append(covered, values(series.Items)...)
	}
	width := c.room(Full)
	steps, widest := c.fitAll(p.Steps, min(140, width/3))
	left := c.verticalRoom(covered)
	angle, below := 0.0, 2*textSize
	if widest+margin > (width-left)/float64(len(steps)) {
		angle, below, left = slant, below+widest/math.Sqrt2, max(left, widest/math.Sqrt2)
	}
	keys, top := p.legend(c, left)
	area := box{left, top, width - margin, top + plotHeight}
	y, spacing := newAxis(covered, area.bottom, area.top), (area.right-area.left)/float64(len(steps))
	x := func(step int) float64 { return area.left + spacing*(float64(step)+0.5) }

	c.begin(width, area.bottom+below)
	c.verticalAxis(y, area, p.Axis)
	for i := 0; i < len(steps); i += int(math.Ceil(1.4 * textSize / spacing)) {
		name := label{steps[i], Point{x(i), area.bottom + 12}, middle, muted, angle}
		if angle != 0 {
			name.anchor = end
		}
		c.write(name)
	}
	if p.Reference.Name != "" {
		c.line([]Point{{area.left, y.at(p.Reference.Value)}, {area.right, y.at(p.Reference.Value)}}, referencePen)
	}
	for i, series := range p.Series {
		// Lines stand a little apart, so that their intervals do not hide each other.
		shift := (float64(i) - float64(len(p.Series)-1)/2) * min(5, spacing/8)
		series.draw(c, seriesInks[i], func(step string, value float64) Point {
			return Point{x(slices.Index(p.Steps, step)) + shift, y.at(value)}
		})
	}
	for _, key := range keys {
		c.line([]Point{key.at, {key.at.X + keyLength, key.at.Y}}, key.pen)
		c.text(key.name, Point{key.at.X + keyLength + margin, key.at.Y}, start, plain)
	}
}

func seriesPen(colour ink) pen { return pen{colour, 2, 1, false} }

func (s Series) draw(c *canvas, colour ink, place func(step string, value float64) Point) {
	var points []Point
	for _, item := range s.Items {
		points = append(points, place(item.Name, item.Value))
		if item.Interval != nil {
			low, high := place(item.Name, item.Interval.Low), place(item.Name, item.Interval.High)
			c.line([]Point{low, high}, pen{colour, 3, 0.22, false})
		}
	}
	c.line(points, seriesPen(colour))
	for _, point := range points {
		c.dot(point, 3.2, colour, 1)
	}
}

const keyLength = 20

// A key explains one line.
type key struct {
	name string
	pen
	at Point
}

// legend sets the keys in rows, and returns where they end.
func (p Profile) legend(c *canvas, left float64) (keys []key, bottom float64) {
	for i, series := range p.Series {
		name := c.fit(series.Name, min(Half, c.room(Full)-left-keyLength-2*margin))
		keys = append(keys, key{name: name, pen: seriesPen(seriesInks[i])})
	}
	if p.Reference.Name != "" {
		keys = append(keys, key{name: p.Reference.Name, pen: referencePen})
	}
	at := Point{left, 10}
	for i, key := range keys {
		width := keyLength + c.width(key.name) + 4*margin
		if at.X+width > c.room(Full) && i > 0 {
			at = Point{left, at.Y + 20}
		}
		keys[i].at, at.X = at, at.X+width
	}
	return keys, at.Y + 24
}
