package figure

import (
	"cmp"
	"image/color"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// The widths of charts, in points, and the size of their text.
const (
	Half     = 460
	Full     = 960
	textSize = 12.5
	margin   = 6
)

func widthFor(names []string, mostAtHalf int) float64 {
	if len(names) <= mostAtHalf {
		return Half
	}
	return Full
}

// A Chart can be drawn in either format.
type Chart interface {
	// draw calls begin once it knows its size, and before it paints.
	draw(c *canvas)
}

// Point is in a chart's units or, on a canvas, in points from the top left corner.
type Point struct{ X, Y float64 }

type box struct{ left, top, right, bottom float64 }

// An ink is a colour on white paper, with the name by which a style sheet can replace it.
type ink struct {
	name   string
	colour color.RGBA
}

var (
	paper   = ink{"paper", color.RGBA{255, 255, 255, 255}}
	plain   = ink{"plain", color.RGBA{28, 33, 40, 255}}
	muted   = ink{"muted", color.RGBA{96, 106, 118, 255}}
	faint   = ink{"faint", color.RGBA{226, 230, 235, 255}}
	accent  = ink{"accent", color.RGBA{20, 98, 176, 255}}
	warning = ink{"warning", color.RGBA{176, 88, 0, 255}}

	seriesInks = [MostSeries]ink{accent, {"second", color.RGBA{0, 140, 110, 255}}, {"third", color.RGBA{190, 70, 140, 255}},
		{"fourth", color.RGBA{170, 135, 0, 255}}, {"fifth", color.RGBA{110, 80, 200, 255}}, muted}
)

// A pen draws lines.
type pen struct {
	ink
	width, opacity float64
	dashed         bool
}

var gridPen = pen{faint, 1, 1, false}

// An anchor is the share of a text's width that lies before its position.
type anchor float64

const (
	start  anchor = 0
	middle anchor = 0.5
	end    anchor = 1
)

// A label is text whose position is level with the middle of its lower-case letters.
type label struct {
	text string
	at   Point
	anchor
	ink
	// angle is in degrees, anticlockwise.
	angle float64
}

// baseline is how far a label's letters stand below its position.
const baseline = 0.35 * textSize

// A surface is one format's way to paint.
type surface interface {
	begin(width, height float64)
	fill(b box, with ink, opacity float64)
	line(points []Point, with pen)
	dot(at Point, radius float64, with ink, opacity float64)
	write(l label)
	image(b box, png []byte)
	// spell returns text as write will show it.
	spell(text string) string
}

type canvas struct {
	surface
	// mark is a remark that the figure carries wherever it is pasted.
	mark string
	// widest, unless it is 0, is all the width that the chart may take.
	widest float64
}

// room returns the width that a chart gets, of the one that it would like.
func (c *canvas) room(wanted float64) float64 { return min(wanted, cmp.Or(c.widest, wanted)) }

// Within returns the chart laid out in no more than a width. Its text keeps its size.
func Within(width float64, chart Chart) Chart { return narrowed{chart, width} }

type narrowed struct {
	chart Chart
	width float64
}

func (n narrowed) draw(c *canvas) {
	c.widest = n.width
	n.chart.draw(c)
}

func (c *canvas) begin(width, height float64) {
	if c.mark == "" {
		c.surface.begin(width, height)
		return
	}
	c.surface.begin(width, height+textSize+margin)
	c.text(c.fit(c.mark, width-2*margin), Point{margin, height + margin}, start, warning)
}

func (c *canvas) line(points []Point, with pen) {
	if len(points) > 1 {
		c.surface.line(points, with)
	}
}

func (c *canvas) text(text string, at Point, a anchor, with ink) {
	c.write(label{text: text, at: at, anchor: a, ink: with})
}

func (c *canvas) width(text string) float64 { return textWidth(c.spell(text)) }

// fit cuts the middle out of a text that is too wide: names tend to differ at their ends.
func (c *canvas) fit(text string, room float64) string {
	const longest = 120
	runes := []rune(text)
	for keep := min(len(runes)-1, longest); keep > 0 && c.width(text) > room; keep-- {
		text = string(runes[:(keep+1)/2]) + "…" + string(runes[len(runes)-keep/2:])
	}
	return text
}

// fitAll fits each text, and returns the width of the widest.
func (c *canvas) fitAll(texts []string, room float64) (fitted []string, widest float64) {
	for _, text := range texts {
		text = c.fit(text, room)
		fitted, widest = append(fitted, text), max(widest, c.width(text))
	}
	return fitted, widest
}

// typeface has the widths of Arial and Helvetica, which a browser may take in its place.
var typeface = sync.OnceValue(func() *sfnt.Font {
	parsed, _ := sfnt.Parse(liberationsansregular.TTF) // It is compiled in.
	return parsed
})

// glyph returns 0 for a character that the typeface lacks.
func glyph(buffer *sfnt.Buffer, r rune) sfnt.GlyphIndex {
	index, _ := typeface().GlyphIndex(buffer, r)
	return index
}

func textWidth(text string) (width float64) {
	const em = 1000
	var buffer sfnt.Buffer
	for _, r := range text {
		advance := fixed.Int26_6(em) // That of a Chinese character, and enough for most others.
		if index := glyph(&buffer, r); index != 0 {
			advance, _ = typeface().GlyphAdvance(&buffer, index, em, font.HintingNone)
		}
		width += float64(advance) * textSize / em
	}
	return width
}
