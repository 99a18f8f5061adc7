package figure

import "math"

// Gallery shows pictures in rows, each over the same two kinds of axis.
type Gallery struct {
	Pictures []Picture
	// Bottom and Top name the ends of the vertical axis.
	Bottom, Top string
}

// Picture is a PNG image with a title.
type Picture struct {
	Title string
	// Extent names the right end of the horizontal axis, which starts at 0.
	Extent string
	PNG    []byte
}

func (g Gallery) draw(c *canvas) {
	const above, below, gap = 22, 26, 14
	mostColumns, height := 4.0, 130.0
	if len(g.Pictures) > 16 {
		mostColumns, height = 7, 80
	}
	whole := c.room(Full)
	mostColumns = math.Ceil(mostColumns * whole / Full)
	rows := math.Ceil(float64(len(g.Pictures)) / mostColumns)
	columns := int(math.Ceil(float64(len(g.Pictures)) / rows))
	left := max(c.width(g.Bottom), c.width(g.Top)) + 2*margin
	width := (whole - margin - left + gap) / float64(columns)

	c.begin(whole, rows*(above+height+below))
	for i, picture := range g.Pictures {
		x, y := left+width*float64(i%columns), above+(above+height+below)*float64(i/columns)
		area := box{x, y, x + width - gap, y + height}
		c.text(c.fit(picture.Title, width-gap), Point{x, y - 11}, start, plain)
		c.image(area, picture.PNG)
		c.text("0", Point{area.left, area.bottom + 10}, start, muted)
		c.text(picture.Extent, Point{area.right, area.bottom + 10}, end, muted)
		if i%columns == 0 {
			c.text(g.Top, Point{x - margin, area.top + baseline}, end, muted)
			c.text(g.Bottom, Point{x - margin, area.bottom - baseline}, end, muted)
		}
	}
}
