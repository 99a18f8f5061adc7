package figure

import "slices"

// Plane is a map of named points, at one scale in both directions.
type Plane struct {
	Names  []string
	Points [][]float64
}

// Width is Half if the names have room at that size.
func (p Plane) Width() float64 { return widthFor(p.Names, 16) }

func (p Plane) draw(c *canvas) {
	const border, radius = 40, 4.5
	var xs, ys []float64
	for _, point := range p.Points {
		xs, ys = append(xs, point[0]), append(ys, point[1])
	}
	width := c.room(p.Width())
	frame := box{1, 1, width - 1, 0.7 * max(width, Half)}
	centre := Point{(slices.Min(xs) + slices.Max(xs)) / 2, (slices.Min(ys) + slices.Max(ys)) / 2}
	scale := min((frame.right/2-border)/(slices.Max(xs)-centre.X), (frame.bottom/2-border)/(slices.Max(ys)-centre.Y))

	c.begin(width, frame.bottom+1)
	c.fill(frame, faint, 0.35)
	var dots []Point
	var taken []box
	for i := range xs {
		at := Point{frame.right/2 + scale*(xs[i]-centre.X), frame.bottom/2 - scale*(ys[i]-centre.Y)}
		c.dot(at, radius, accent, 1)
		dots, taken = append(dots, at), append(taken, around(at, 2*radius, 2*radius))
	}
	for i, at := range dots {
		name := c.fit(p.Names[i], 150)
		room := roomNear(at, c.width(name), frame, taken)
		c.text(name, Point{(room.left + room.right) / 2, (room.top + room.bottom) / 2}, middle, plain)
		taken = append(taken, room)
	}
}

func around(centre Point, width, height float64) box {
	return box{centre.X - width/2, centre.Y - height/2, centre.X + width/2, centre.Y + height/2}
}

func (b box) overlap(other box) float64 {
	width := min(b.right, other.right) - max(b.left, other.left)
	height := min(b.bottom, other.bottom) - max(b.top, other.top)
	return max(0, width) * max(0, height)
}

// roomNear returns the place beside a dot where a name covers least and stays in the frame.
func roomNear(dot Point, width float64, frame box, taken []box) (best box) {
	across, up, least := width/2+8, textSize+1, -1.0
	offsets := []Point{
		{0, -up}, {0, up}, {across, 0}, {-across, 0}, {across, -up}, {-across, -up}, {across, up}, {-across, up},
	}
	for _, offset := range offsets {
		room := around(Point{dot.X + offset.X, dot.Y + offset.Y}, width, textSize)
		cost := 10 * (room.overlap(room) - room.overlap(frame))
		for _, other := range taken {
			cost += room.overlap(other)
		}
		if least < 0 || cost < least {
			best, least = room, cost
		}
	}
	return best
}
