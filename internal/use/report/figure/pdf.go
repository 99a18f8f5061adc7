package figure

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/sfnt"
)

// PDF returns a chart as a page of its own size, with the characters that it uses embedded. The
// mark, if any, is written below the chart.
func PDF(chart Chart, mark string) ([]byte, error) {
	p := &pdf{}
	chart.draw(&canvas{surface: p, mark: mark})
	var file bytes.Buffer
	err := p.page.Output(&file)
	return file.Bytes(), err
}

type pdf struct {
	page   *fpdf.Fpdf
	images int
}

func (p *pdf) begin(width, height float64) {
	p.page = fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width, Ht: height}})
	// A repeated run should not change a file that is kept beside a paper.
	p.page.SetCatalogSort(true)
	p.page.SetCreationDate(time.Unix(0, 0).UTC())
	p.page.SetModificationDate(time.Unix(0, 0).UTC())
	// fpdf pads the font's tables in place, so each page needs its own copy.
	p.page.AddUTF8FontFromBytes("sans", "", slices.Clone(liberationsansregular.TTF))
	p.page.AddPage()
	p.page.SetFont("sans", "", textSize)
	p.page.SetLineJoinStyle("round")
}

func (p *pdf) use(with ink, opacity float64) {
	r, g, b := int(with.colour.R), int(with.colour.G), int(with.colour.B)
	p.page.SetFillColor(r, g, b)
	p.page.SetDrawColor(r, g, b)
	p.page.SetTextColor(r, g, b)
	p.page.SetAlpha(opacity, "Normal")
}

func (p *pdf) fill(b box, with ink, opacity float64) {
	p.use(with, opacity)
	p.page.Rect(b.left, b.top, b.right-b.left, b.bottom-b.top, "F")
}

func (p *pdf) line(points []Point, with pen) {
	p.use(with.ink, with.opacity)
	p.page.SetLineWidth(with.width)
	if with.dashed {
		p.page.SetDashPattern([]float64{4, 3}, 0)
		defer p.page.SetDashPattern(nil, 0)
	}
	p.page.MoveTo(points[0].X, points[0].Y)
	for _, point := range points[1:] {
		p.page.LineTo(point.X, point.Y)
	}
	p.page.DrawPath("D")
}

func (p *pdf) dot(at Point, radius float64, with ink, opacity float64) {
	p.use(with, opacity)
	p.page.Circle(at.X, at.Y, radius, "F")
}

func (p *pdf) write(l label) {
	p.use(l.ink, 1)
	if l.angle != 0 {
		p.page.TransformBegin()
		p.page.TransformRotate(l.angle, l.at.X, l.at.Y)
		defer p.page.TransformEnd()
	}
	text := p.spell(l.text)
	p.page.Text(l.at.X-float64(l.anchor)*textWidth(text), l.at.Y+baseline, text)
}

func (p *pdf) image(b box, png []byte) {
	p.images++
	name, options := strconv.Itoa(p.images), fpdf.ImageOptions{ImageType: "png"}
	p.page.RegisterImageOptionsReader(name, options, bytes.NewReader(png))
	p.page.SetAlpha(1, "Normal")
	p.page.ImageOptions(name, b.left, b.top, b.right-b.left, b.bottom-b.top, false, options, 0, "")
}

// spell writes as its code point a character that the typeface lacks or that would run the wrong
// way, so that labels stay distinct where empty boxes would not.
func (*pdf) spell(text string) string {
	var spelled strings.Builder
	var buffer sfnt.Buffer
	for _, r := range text {
		switch {
		case unicode.IsControl(r):
			spelled.WriteByte(' ')
		case glyph(&buffer, r) == 0 || unicode.Is(unicode.Hebrew, r):
			fmt.Fprintf(&spelled, "<%04X>", r)
		default:
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}
