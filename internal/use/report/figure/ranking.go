package figure

import (
	"slices"

	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// Ranking is one value for each of some named things, one below the other.
type Ranking struct {
	Width float64
	Axis  string
	Items []Item
	// Bars draws bars from zero instead of dots.
	Bars      bool
	Reference Reference
}

// Item is a named value.
type Item struct {
	Name  string
	Value float64
	// Text is Value as it is to be shown.
	Text     string
	Interval *stats.Interval
	// Flagged sets the item off in the colour of a warning.
	Flagged bool
}

// values returns everything that the axis must cover.
func values(items []Item) (all []float64) {
	for _, item := range items {
		all = append(all, item.Value)
		if item.Interval != nil {
			all = append(all, item.Interval.Low, item.Interval.High)
		}
	}
	return all
}

func (r Ranking) draw(c *canvas) {
	const top, lineHeight = 22, 22
	width := c.room(r.Width)
	whole := lists.Map(r.Items, func(item Item) string { return item.Name })
	names, nameWidth := c.fitAll(whole, 0.5*width)
	texts, valueWidth := c.fitAll(lists.Map(r.Items, func(item Item) string { return item.Text }), width)
	// In a narrowed chart, names that do not fit beside their values stand above them.
	rowHeight, stacked := float64(lineHeight), width < Half && !slices.Equal(names, whole)
	if stacked {
		names, _ = c.fitAll(whole, width-2*margin)
		nameWidth, rowHeight = 0, lineHeight+textSize+margin
	}
	area := box{nameWidth + 3*margin, top, width - valueWidth - 3*margin, top + rowHeight*float64(len(names))}
	covered := r.Reference.cover(values(r.Items))
	if r.Bars {
		covered = append(covered, 0)
	}
	x := newAxis(covered, area.left, area.right)

	c.begin(width, area.bottom+axisRoom)
	c.horizontalAxis(x, area, r.Axis)
	for i, item := range r.Items {
		y, colour, textColour := top+rowHeight*float64(i+1)-lineHeight/2, accent, plain
		if item.Flagged {
			colour, textColour = warning, warning
		}
		if stacked {
			c.text(names[i], Point{margin, y - textSize - 4}, start, textColour)
		} else {
			c.text(names[i], Point{area.left - 2*margin, y}, end, textColour)
		}
		c.text(texts[i], Point{width - margin, y}, end, textColour)
		if item.Interval != nil {
			c.line([]Point{{x.at(item.Interval.Low), y}, {x.at(item.Interval.High), y}}, pen{colour, 4, 0.3, false})
		}
		if r.Bars {
			c.fill(box{x.at(min(0, item.Value)), y - 7, x.at(max(0, item.Value)), y + 7}, colour, 0.85)
		} else {
			c.dot(Point{x.at(item.Value), y}, 4, colour, 1)
		}
	}
	if r.Reference.Name != "" {
		at, half := x.at(r.Reference.Value), c.width(r.Reference.Name)/2
		c.line([]Point{{at, top - 4}, {at, area.bottom}}, referencePen)
		c.text(r.Reference.Name, Point{max(half, min(at, width-half)), 9}, middle, muted)
	}
}
