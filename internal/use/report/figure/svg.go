package figure

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"strings"
)

// SVG returns a chart as an element that is also a whole file. Each colour has a class, fill-NAME or
// stroke-NAME. The mark, if any, is written below the chart.
func SVG(chart Chart, title, mark string) []byte {
	s := &svg{title: title}
	chart.draw(&canvas{surface: s, mark: mark})
	s.WriteString("</svg>\n")
	return s.Bytes()
}

type svg struct {
	bytes.Buffer
	title string
}

func (s *svg) begin(width, height float64) {
	fmt.Fprintf(s, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img" `+
		`width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="Liberation Sans,Arial,Helvetica,sans-serif" `+
		`font-size="%[3]g" stroke-linejoin="round"><title>%[4]s</title>`+"\n", width, height, textSize, escape(s.title))
	s.fill(box{0, 0, width, height}, paper, 1)
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A Builder does not fail.
	return escaped.String()
}

func paint(property string, with ink, opacity float64) string {
	attributes := fmt.Sprintf(`class="%[1]s-%[2]s" %[1]s="#%02[3]x%02[4]x%02[5]x"`,
		property, with.name, with.colour.R, with.colour.G, with.colour.B)
	if opacity < 1 {
		attributes += fmt.Sprintf(` opacity="%.2f"`, opacity)
	}
	return attributes
}

func (b box) attributes() string {
	return fmt.Sprintf(`x="%.1f" y="%.1f" width="%.1f" height="%.1f"`, b.left, b.top, b.right-b.left, b.bottom-b.top)
}

func (s *svg) fill(b box, with ink, opacity float64) {
	fmt.Fprintf(s, "<rect %s %s/>\n", b.attributes(), paint("fill", with, opacity))
}

func (s *svg) line(points []Point, with pen) {
	fmt.Fprintf(s, `<polyline fill="none" %s stroke-width="%g" `, paint("stroke", with.ink, with.opacity), with.width)
	if with.dashed {
		s.WriteString(`stroke-dasharray="4 3" `)
	}
	s.WriteString(`points="`)
	for _, point := range points {
		fmt.Fprintf(s, "%.1f,%.1f ", point.X, point.Y)
	}
	s.WriteString("\"/>\n")
}

func (s *svg) dot(at Point, radius float64, with ink, opacity float64) {
	fmt.Fprintf(s, `<circle cx="%.1f" cy="%.1f" r="%g" %s/>`+"\n", at.X, at.Y, radius, paint("fill", with, opacity))
}

var anchorNames = map[anchor]string{start: "start", middle: "middle", end: "end"}

func (s *svg) write(l label) {
	fmt.Fprintf(s, `<text x="%.1f" y="%.1f" text-anchor="%s" %s`,
		l.at.X, l.at.Y+baseline, anchorNames[l.anchor], paint("fill", l.ink, 1))
	if l.angle != 0 {
		fmt.Fprintf(s, ` transform="rotate(%g %.1f %.1f)"`, -l.angle, l.at.X, l.at.Y)
	}
	fmt.Fprintf(s, ">%s</text>\n", escape(l.text))
}

func (s *svg) image(b box, png []byte) {
	fmt.Fprintf(s, `<image %s preserveAspectRatio="none" xlink:href="data:image/png;base64,%s"/>`+"\n",
		b.attributes(), base64.StdEncoding.EncodeToString(png))
}

func (*svg) spell(text string) string { return text }
