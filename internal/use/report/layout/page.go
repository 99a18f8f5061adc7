package layout

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report/figure"
)

// The folders that Write fills, beside the page.
const (
	figuresDir = "figures"
	tablesDir  = "tables"
)

var (
	//go:embed page.html.tmpl
	pageTemplate string
	//go:embed page.css
	styleSheet string
)

// pauseOthers runs when a sound starts. It is the only code that the page's policy lets run.
const pauseOthers = `for (const other of document.querySelectorAll("audio")) if (other !== this) other.pause()`

// page is what the template shows.
type page struct {
	Document Document
	Sections []pageSection
	Style    template.CSS
	// ScriptHash is that of pauseOthers.
	ScriptHash string
}

type pageSection struct {
	Title  string
	Panels []*pagePanel
}

type pagePanel struct {
	Panel Panel
	Grid  grid
	// Chart and NarrowChart are drawn for a desk and for a phone, so that the text keeps its size.
	Chart, NarrowChart template.HTML
}

// Write draws the document as a page in dir, with each chart as SVG and PDF in figures/, and each table as
// Markdown, CSV and LaTeX in tables/.
func (d Document) Write(dir, name string) error {
	hash := sha256.Sum256([]byte(pauseOthers))
	p := page{Document: d, Style: template.CSS(styleSheet), ScriptHash: base64.StdEncoding.EncodeToString(hash[:])}
	// A panel waits for the disk for much of its time.
	var group errgroup.Group
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	for _, section := range d.Sections {
		shown := pageSection{Title: section.Title}
		for _, panel := range slices.DeleteFunc(slices.Clone(section.Panels), Panel.empty) {
			drawn := &pagePanel{Panel: panel, Grid: panel.Table.grid(d.Mark)}
			shown.Panels = append(shown.Panels, drawn)
			group.Go(func() error { return drawn.saveChart(filepath.Join(dir, figuresDir), d.Mark) })
			group.Go(func() error { return drawn.saveTable(filepath.Join(dir, tablesDir)) })
		}
		if shown.Panels != nil {
			p.Sections = append(p.Sections, shown)
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	parsed, err := template.New(name).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return disk.Write(filepath.Join(dir, name), func(w io.Writer) error { return parsed.Execute(w, p) })
}

func (p *pagePanel) saveChart(dir, mark string) error {
	const deskWidth, phoneWidth = 760, 320
	chart, title := p.Panel.Chart, p.Panel.Title
	if chart == nil {
		return nil
	}
	// Package figure has escaped every text.
	p.Chart = template.HTML(figure.SVG(figure.Within(deskWidth, chart), title, mark))
	p.NarrowChart = template.HTML(figure.SVG(figure.Within(phoneWidth, chart), title, mark))

	if p.Panel.Counts != "" {
		mark = strings.TrimPrefix(mark+"; counts "+p.Panel.Counts, "; ")
	}
	pdf, err := figure.PDF(chart, mark)
	if err != nil {
		return fmt.Errorf("%s.pdf: %w", filepath.Join(dir, p.Panel.Name), err)
	}
	return p.save(dir, map[string][]byte{".svg": figure.SVG(chart, title, mark), ".pdf": pdf})
}

func (p *pagePanel) saveTable(dir string) error {
	if len(p.Grid.Rows) == 0 {
		return nil
	}
	return p.save(dir, map[string][]byte{".md": p.Grid.markdown(), ".csv": p.Grid.spreadsheet(), ".tex": p.Grid.latex()})
}

func (p *pagePanel) save(dir string, byExtension map[string][]byte) error {
	for extension, content := range byExtension {
		if err := disk.WriteBytes(filepath.Join(dir, p.Panel.Name+extension), content); err != nil {
			return err
		}
	}
	return nil
}

// Shown returns as many of the table's rows as a page can use. The files hold them all.
func (p *pagePanel) Shown() [][]string {
	const most = 250
	return p.Grid.Rows[:min(most, len(p.Grid.Rows))]
}

// Folded reports whether the table starts hidden, because a chart says the same or it is long.
func (p *pagePanel) Folded() bool {
	const mostOpen = 12
	return p.Panel.Chart != nil && !p.Panel.Telling || len(p.Grid.Rows) > mostOpen
}

// Wide reports whether the panel takes the page's whole width: by wish, for its table, or because it is only a line.
func (p *pagePanel) Wide() bool {
	const halfPage = 66
	if p.Folded() {
		return p.Panel.Wide || p.Panel.Chart == nil
	}
	return p.Panel.Wide || p.characters(longestWord) > halfPage
}

// Broad reports whether the table is too wide for a phone, which then shows each row as a card.
func (p *pagePanel) Broad() bool {
	const phone = 44
	whole := func(text string) string { return text }
	return p.Panel.Sounds != nil || len(p.Grid.Header) > 2 && !p.Panel.Table.Matrix && p.characters(whole) > phone
}

// characters is the table's width, if its headings wrap at their spaces and each text takes the room of a part of it.
func (p *pagePanel) characters(part func(text string) string) int {
	const gap = 2
	lines := [][]string{lists.Map(p.Grid.Header, longestWord)}
	for _, row := range p.Shown() {
		line := slices.Clone(row)
		for i, cell := range row {
			if p.Grid.IsText[i] {
				line[i] = part(cell)
			}
		}
		lines = append(lines, line)
	}
	return lists.Sum(widthsOf(lines)) + gap*len(p.Grid.Header)
}

func longestWord(text string) string {
	return slices.MaxFunc(strings.Split(text, " "), func(a, b string) int { return len(a) - len(b) })
}

// Sound returns a row's sound as an address that holds it, or nothing.
func (p *pagePanel) Sound(row int) template.URL {
	if p.Panel.Sounds[row] == nil {
		return ""
	}
	return template.URL("data:audio/wav;base64," + base64.StdEncoding.EncodeToString(p.Panel.Sounds[row]))
}

// OnPlay is each player's handler.
func (*pagePanel) OnPlay() template.JS { return pauseOthers }
