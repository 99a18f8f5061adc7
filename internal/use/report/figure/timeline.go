package figure

import (
	"fmt"
	"math"
	"slices"
)

// Timeline shows lanes of stretches above a picture of the same time.
type Timeline struct {
	// Start and End are in seconds.
	Start, End float64
	Lanes      []Lane
	PNG        []byte
	// Top names the upper end of the picture's vertical axis.
	Top string
}

// Lane is a row of stretches. Lanes of one Series have one colour.
type Lane struct {
	Name   string
	Series int
	// Stretches holds a start and an end for each, in order of start.
	Stretches [][2]float64
}

func (t Timeline) draw(c *canvas) {
	const laneHeight, pictureHeight = 20, 220
	names := []string{t.Top}
	for _, lane := range t.Lanes {
		names = append(names, lane.Name)
	}
	names, widest := c.fitAll(names, Full/4)
	top := 2*margin + laneHeight*float64(len(t.Lanes))
	area := box{widest + 2*margin, top, Full - 4*margin, top + pictureHeight}
	x := axis{[]float64{t.Start, t.End}, area.left, area.right}

	c.begin(Full, area.bottom+axisRoom)
	for i, lane := range t.Lanes {
		y := margin + laneHeight*(float64(i)+0.5)
		c.text(names[i+1], Point{area.left - margin, y}, end, plain)
		c.line([]Point{{area.left, y}, {area.right, y}}, gridPen)
		for _, bar := range bars(lane.Stretches, x) {
			c.fill(box{bar[0], y - 7, bar[1], y + 7}, seriesInks[lane.Series%MostSeries], 1)
		}
	}
	c.image(area, t.PNG)
	c.text(t.Top, Point{area.left - margin, area.top + baseline}, end, muted)
	c.text("0", Point{area.left - margin, area.bottom - baseline}, end, muted)
	t.drawTicks(c, x, area)
}

// bars joins the stretches that print could not tell apart, which bounds the size of the file.
func bars(stretches [][2]float64, x axis) (joined [][2]float64) {
	const finest = 0.3
	for _, s := range stretches {
		left, right := x.at(s[0]), max(x.at(s[1]), x.at(s[0])+finest)
		if last := len(joined) - 1; last >= 0 && left < joined[last][1]+finest {
			joined[last][1] = max(joined[last][1], right)
		} else {
			joined = append(joined, [2]float64{left, right})
		}
	}
	return joined
}

func (t Timeline) drawTicks(c *canvas, x axis, area box) {
	const mostTicks = 12
	steps := []float64{0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200}
	fitting, _ := slices.BinarySearch(steps, (t.End-t.Start)/mostTicks)
	step := steps[min(fitting, len(steps)-1)]
	title, spell := "Time (s)", tickText
	if t.End > 120 && step >= 1 {
		title, spell = "Time (h:mm:ss)", func(seconds float64) string {
			return fmt.Sprintf("%d:%02d:%02d", int(seconds)/3600, int(seconds)/60%60, int(seconds)%60)
		}
	}
	for i := math.Ceil(t.Start / step); i*step <= t.End; i++ {
		c.line([]Point{{x.at(i * step), area.bottom}, {x.at(i * step), area.bottom + 4}}, pen{muted, 1, 1, false})
		c.text(spell(i*step), Point{x.at(i * step), area.bottom + 14}, middle, muted)
	}
	c.text(title, Point{(area.left + area.right) / 2, area.bottom + 32}, middle, muted)
}
