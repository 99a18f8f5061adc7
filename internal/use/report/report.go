package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"soundbite/internal/judge/record"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/use/report/figure"
)

// File is the page that Write puts into a run's folder, beside two folders.
const (
	File = "report.html"

	figuresDir = "figures"
	tablesDir  = "tables"
)

var (
	//go:embed report.html.tmpl
	pageTemplate string
	//go:embed report.css
	styleSheet string
)

// A section is a heading over some panels.
type section struct {
	Title  string
	Panels []*panel
}

// A panel answers one question with a chart, a table or both.
type panel struct {
	// Name is that of the panel's files.
	Name, Title, Caption string
	Wide                 bool
	Table                grid
	// telling is set if the table says more than the chart.
	telling bool
	chart   figure.Chart
	// Sounds holds the audio of each row of the table, if there is any.
	Sounds []template.URL
	// SVG is the chart, once it is saved.
	SVG template.HTML
}

// page is what the template shows.
type page struct {
	Mark, Method string
	Caveats      []string
	Alerts       [][2]string
	Run          *record.Run
	Title        string
	Tiles        []tile
	Sections     []section
	Style        template.CSS
}

// Write writes report.html into dir, each figure as SVG and PDF into figures/, and each table as
// Markdown, CSV and LaTeX into tables/. The predictions are the headline system's. Spectrograms and
// listen may be nil.
func Write(dir string, run record.Run, predictions prediction.Table, spectrograms []Spectrogram, listen Listener) error {
	p := page{Run: &run, Title: title(&run), Tiles: tiles(&run, predictions), Style: template.CSS(styleSheet)}
	p.Mark, p.Method, p.Caveats = markOf(&run), runMethod(&run), runCaveats(&run)
	for _, shortcut := range run.Shortcuts.Flagged() {
		p.Alerts = append(p.Alerts, [2]string{finding(shortcut, run.Headline.Main()), remainderOf(shortcut, run.Headline.Main())})
	}
	for _, s := range outline(&run, predictions, spectrograms, listen) {
		s.Panels = slices.DeleteFunc(s.Panels, func(p *panel) bool { return p == nil || p.chart == nil && len(p.Table.Rows) == 0 })
		if len(s.Panels) > 0 {
			p.Sections = append(p.Sections, s)
		}
	}
	// A panel waits for the disk for much of its time.
	var group errgroup.Group
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	for _, s := range p.Sections {
		for _, panel := range s.Panels {
			group.Go(func() error { return panel.saveChart(dir, markOf(&run)) })
			group.Go(func() error { return panel.saveTable(dir, markOf(&run)) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return p.save(dir)
}

func outline(run *record.Run, predictions prediction.Table, spectrograms []Spectrogram, listen Listener) []section {
	sections := []section{{"Targets", []*panel{{Name: "targets", Title: "Every target", Wide: true, Table: targetTable(run)}}}, {"Systems", systemPanels(run)}}
	heldOut, test := predictions.Labelled()
	for _, part := range runParts(run) {
		rows := heldOut
		if part.Test {
			rows = test
		}
		sections = append(sections, section{"On the " + part.Name, scorePanels(part, rows, listen)})
	}
	place := len(sections)
	if len(run.Shortcuts.Flagged()) > 0 {
		place = 0
	}
	sections = slices.Insert(sections, place, section{"Shortcuts", shortcutPanels(run)})
	return append(sections,
		section{"Further tests", []*panel{covariatePanel(run), stressPanel(run)}},
		section{"Unlabelled clips", []*panel{unlabelledPanel(predictions)}},
		section{"The classes", append(scalePanels(run), spectrogramPanel(spectrograms))},
		section{"Training", []*panel{predictivePanel(run), lossPanel(run.Headline), seedPanel(run.Headline), choicePanel(run)}},
		section{"How the run was made", []*panel{skippedPanel(run), provenancePanel(run.Made)}})
}

func (p *panel) saveChart(dir, mark string) error {
	if p.chart == nil {
		return nil
	}
	svg := figure.SVG(p.chart, p.Title, mark)
	pdf, err := figure.PDF(p.chart, mark)
	if err != nil {
		return fmt.Errorf("%s.pdf: %w", filepath.Join(dir, figuresDir, p.Name), err)
	}
	p.SVG = template.HTML(svg) // figure.SVG has escaped every text.
	return saveAll(filepath.Join(dir, figuresDir), p.Name, map[string][]byte{".svg": svg, ".pdf": pdf})
}

func (p *panel) saveTable(dir, mark string) error {
	if len(p.Table.Rows) == 0 {
		return nil
	}
	p.Table = p.Table.Marked(mark)
	return saveAll(filepath.Join(dir, tablesDir), p.Name,
		map[string][]byte{".md": markdown(p.Table), ".csv": spreadsheet(p.Table), ".tex": latex(p.Table)})
}

func (p page) save(dir string) error {
	parsed, err := template.New(File).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return disk.Write(filepath.Join(dir, File), func(w io.Writer) error { return parsed.Execute(w, p) })
}

func saveAll(dir, name string, byExtension map[string][]byte) error {
	for extension, content := range byExtension {
		if err := disk.WriteBytes(filepath.Join(dir, name+extension), content); err != nil {
			return err
		}
	}
	return nil
}

// Shown returns as many of the table's rows as a page can use. The files hold them all.
func (p *panel) Shown() [][]string {
	const most = 250
	return p.Table.Rows[:min(most, len(p.Table.Rows))]
}

// Folded reports whether the table starts hidden, because a chart says the same or it is long.
func (p *panel) Folded() bool {
	const mostOpen = 12
	return p.chart != nil && !p.telling || len(p.Table.Rows) > mostOpen
}
