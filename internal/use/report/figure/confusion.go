package figure

import (
	"math"
	"slices"
	"strconv"

	"soundbite/internal/plumbing/lists"
)

// Confusion shades each cell by its share of the true class's clips.
type Confusion struct {
	Classes []string
	Counts  [][]int
}

// Width is Half if the matrix can be read at that size.
func (m Confusion) Width() float64 { return widthFor(m.Classes, 10) }

func (m Confusion) draw(c *canvas) {
	const largestCell, titleRoom = 52, 24
	width := c.room(m.Width())
	names, widest := c.fitAll(m.Classes, min(130, width/4))
	left, n := titleRoom+widest+2*margin, float64(len(names))
	cell := min(largestCell, (width-left-margin)/n)
	area := box{left, margin, left + n*cell, margin + n*cell}
	column, below := label{anchor: middle, ink: plain}, textSize
	if widest+2 > cell {
		column.anchor, column.angle, below = end, 45, widest/math.Sqrt2+margin
	}

	c.begin(max(c.room(Half), area.right+margin), area.bottom+below+titleRoom+2*margin)
	c.write(label{"True class", Point{10, (area.top + area.bottom) / 2}, middle, muted, 90})
	c.text("Predicted class", Point{(area.left + area.right) / 2, area.bottom + below + titleRoom}, middle, muted)
	c.fill(area, faint, 0.35)
	for i := 0; i < len(names); i += int(math.Ceil(1.2 * textSize / cell)) {
		centre := cell * (float64(i) + 0.5)
		c.text(names[i], Point{area.left - margin, area.top + centre}, end, plain)
		column.text, column.at = names[i], Point{area.left + centre, area.bottom + 11}
		c.write(column)
	}
	// Counts are shown only if all fit, since a cell without one would pass for empty.
	numbered := c.width(strconv.Itoa(slices.Max(slices.Concat(m.Counts...))))+3 <= cell && cell > textSize
	for i, row := range m.Counts {
		drawRow(c, row, Point{area.left, area.top + cell*float64(i)}, cell, numbered)
	}
}

func drawRow(c *canvas, counts []int, corner Point, cell float64, numbered bool) {
	clips := lists.Sum(counts)
	for j, count := range counts {
		if count == 0 {
			continue
		}
		// The root lifts rare confusions out of the background.
		strength, left, gap := math.Pow(float64(count)/float64(clips), 0.7), corner.X+cell*float64(j), cell/40
		c.fill(box{left + gap, corner.Y + gap, left + cell - gap, corner.Y + cell - gap}, accent, strength)
		colour := plain
		if strength > 0.66 {
			colour = paper
		}
		if numbered {
			c.text(strconv.Itoa(count), Point{left + cell/2, corner.Y + cell/2}, middle, colour)
		}
	}
}
