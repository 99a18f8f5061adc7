package report

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/testenv"
	"soundbite/matrix"
)

var (
	link      = regexp.MustCompile(`href="([^#"][^"]*)"`)
	notFinite = regexp.MustCompile(`[ ",>]([+-]Inf|NaN)[ ",<]`)
)

// files writes a study's report, checks what holds for every report, and returns each file by name.
func files(t *testing.T, s study) map[string]string {
	t.Helper()
	dir, contents := t.TempDir(), map[string]string{}
	require.NoError(t, s.write(dir))
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		contents[name] = string(data)
		return err
	}))
	linked := 0
	for _, match := range link.FindAllStringSubmatch(contents[File], -1) {
		if !strings.HasPrefix(match[1], "data:") {
			assert.NotEmpty(t, contents[match[1]], "the page links to %s", match[1])
			linked++
		}
	}
	assert.Len(t, contents, linked+1, "the page links to every other file")
	assert.NotContains(t, contents[File], "<script")
	assert.Empty(t, notFinite.FindString(contents[File]))
	return contents
}

// figures lists the names of the PDF files.
func figures(contents map[string]string) (names []string) {
	for name, content := range contents {
		if stem, found := strings.CutSuffix(filepath.Base(name), ".pdf"); found && strings.HasPrefix(content, "%PDF-") {
			names = append(names, stem)
		}
	}
	return names
}

// svgTexts returns the text in a well-formed SVG file.
func svgTexts(t *testing.T, svg string) (texts []string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		require.NoError(t, err)
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func TestASweepShowsEverythingAndMarksIt(t *testing.T) {
	s := classification(foods, 10, 350).swept(4)
	contents := files(t, s)
	assert.ElementsMatch(t, []string{"layers", "systems", "confusion", "classes", "speakers", "column1-speech_type", "map-confusions",
		"map-centres", "scale-confusions", "scale-centres", "spectrograms", "training", "seeds"}, figures(contents))
	for name, content := range contents {
		if filepath.Ext(name) != ".pdf" {
			assert.True(t, strings.Contains(content, "speaker-adapted"), name)
		}
	}
	for _, name := range []string{"tables/headline.md", "tables/systems.tex", "figures/systems.svg"} {
		assert.Contains(t, contents[name], systemTitle(*s.run.Best())+" (best, optimistic)")
	}
	for _, want := range []string{metricOf(s.run.Headline.Score).interval(s.run.Headline.Score.Interval).String(), s.run.Notes[0], s.run.Skipped[0].File, "Over 3 seeds", "9c1f0a7e5b3d"} {
		assert.True(t, strings.Contains(contents[File], want), want)
	}
	again := files(t, s)
	for name, content := range contents {
		// fpdf stores images in no fixed order.
		assert.True(t, again[name] == content || name == "figures/spectrograms.pdf", "%s is the same each time", name)
	}
}

func TestEachKindOfRunGetsItsFigures(t *testing.T) {
	heldOut := []string{"confusion", "classes", "speakers", "column1-speech_type", "map-confusions", "scale-confusions"}
	assert.ElementsMatch(t, []string{"regression", "speakers", "column1-speech_type", "predictive-features"}, figures(files(t, regression(5, 100))))
	assert.ElementsMatch(t, append(slices.Clone(heldOut), "unlabelled"), figures(files(t, challenge(300, false))))
	assert.ElementsMatch(t, append(heldOut, "test-confusion", "test-classes", "test-column1-speech_type"), figures(files(t, challenge(300, true))))

	unscored := files(t, challenge(0, false))
	assert.Equal(t, []string{"unlabelled"}, figures(unscored))
	assert.Contains(t, unscored[File], "nothing to score")
}

func TestLabelsStayText(t *testing.T) {
	s := classification(awkward, 3, 160)
	s.run.Notes, s.run.Made.Recipe, s.run.Made.Corpus = awkward, awkward[0], awkward[0]
	s.run.Headline.Score.ByColumn[0].Column = "../<script>"
	contents := files(t, s)

	assert.Contains(t, contents[File], `<td class="text">&lt;script&gt;alert(1)&lt;/script&gt;</td>`)
	assert.Subset(t, svgTexts(t, contents["figures/classes.svg"]), awkward[:7])
	assert.Contains(t, contents, "tables/column1-____script_.csv")
	assert.Contains(t, contents["tables/confusion.tex"],
		`& \textless{}script\textgreater{}alert(1)\textless{}/script\textgreater{} & a\&b\_c\% & =1+1 & 苹果 & Яблоко & {[}x]\textbar{}{*}y{*} &`)
	assert.Contains(t, contents["tables/confusion.md"], `| &lt;script&gt;alert(1)&lt;/script&gt; | a&amp;b\_c% | =1+1 | 苹果 | Яблоко | \[x\]\|\*y\* |`)

	text, marked := strings.CutPrefix(contents["tables/confusion.csv"], "\ufeff")
	assert.True(t, marked)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, []string{awkward[0], "a&b_c%", "'=1+1", "苹果"}, rows[0][1:5])
}

func TestTheMostConfidentMistakeComesFirst(t *testing.T) {
	p := prediction.Table{Classes: []string{"a", "b"}, Rows: []prediction.Row{
		{File: "close.wav", Label: "a", Predicted: "b", Scores: []float64{9, 9.5}},
		{File: "right.wav", Label: "a", Predicted: "a", Scores: []float64{20, 0}},
		{File: "sure.wav", End: 2, Speaker: "p", Label: "b", Predicted: "a", Scores: []float64{1, -1}},
	}}
	assert.Equal(t, [][]string{{"sure.wav [0:2]", "p", "b", "a", "2.000"}, {"close.wav", "", "a", "b", "0.500"}}, cellsOf(mistakePanel(p, "", nil).Table))
}

func TestLayersRunFromShallowToDeep(t *testing.T) {
	taps := []string{"scores", "glu2", "conv10", "w:block1", "conv2"}
	slices.SortFunc(taps, compareTaps)
	assert.Equal(t, []string{"conv2", "glu2", "conv10", "scores", "w:block1"}, taps)
}

func TestDegenerateRunsStillGetAReport(t *testing.T) {
	flat := regression(1, 1)
	diverged := classification(foods[:2], 2, 4)
	diverged.run.Headline.Losses = [][]float64{{1, math.Inf(1), math.NaN()}, {1}}
	diverged.spectrograms = []Spectrogram{{Class: "empty"}, {"silent", matrix.New(1, 257)}}
	stored, err := record.Read(testenv.Repo("internal", "judge", "record", "testdata", "version1"))
	require.NoError(t, err)
	for _, s := range []study{{}, flat, diverged, {run: *stored}} {
		assert.Contains(t, files(t, s)[File], "</html>")
	}
}

func TestALargeRunKeepsThePageSmall(t *testing.T) {
	contents := files(t, regression(400, 20_000))
	assert.Less(t, len(contents[File]), 400_000)
	assert.Equal(t, 401, strings.Count(contents["tables/speakers.csv"], "\n"))
}

func TestAShortBurstSurvivesInALongSpectrogram(t *testing.T) {
	decibels := matrix.New(10_000, 257)
	decibels.Row(9_999)[256] = 100
	picture, err := png.Decode(bytes.NewReader(heatImage(decibels, 400)))
	require.NoError(t, err)
	palette := heatPalette()
	assert.Equal(t, palette[len(palette)-1], picture.At(picture.Bounds().Dx()-1, 0), "late and high is at the top right")
	assert.Equal(t, palette[0], picture.At(0, 0))
}

func BenchmarkWrite(b *testing.B) {
	for name, s := range map[string]study{"usual": classification(foods, 20, 945).swept(13), "large": large()} {
		b.Run(name, func(b *testing.B) {
			for dir := b.TempDir(); b.Loop(); {
				require.NoError(b, s.write(dir))
			}
		})
	}
}

func TestAShortcutLeadsThePageAndMistakesCanBePlayed(t *testing.T) {
	s := classification(foods[:2], 20, 40)
	for i, row := range s.predictions.Rows {
		p := 1 / (1 + math.Exp(row.Scores[1]-row.Scores[0]))
		s.predictions.Rows[i].Scores = []float64{p, 1 - p}
	}
	s.run.Headline.Score, _ = score.Of(s.predictions, nil)
	rule := prediction.Rule{Positive: foods[0]}
	s.run.Decisions = score.OfDecisions(rule, rule.Decide(s.predictions, func(string) float64 { return 0.5 }), nil)
	s.run.Shortcuts = audit.Shortcuts{{Name: awkward[0], Score: 98, Flagged: true}}
	s.run.Stress = []score.Group{s.run.Headline.Score.Named("room")}
	s.listen = func(prediction.Row) []float32 { return testenv.Noise(1, 60*16000) }
	contents := files(t, s)
	page := contents[File]
	assert.Subset(t, figures(contents), []string{"shortcuts", "roc", "precision-recall", "reliability", "stress"})
	assert.NotContains(t, figures(contents), "speakers", "two clips are too few to draw")
	assert.Less(t, strings.Index(page, "alone gives UAR 98.0%"), strings.Index(page, `class="tiles"`))
	assert.Contains(t, page, `<audio controls src="data:audio/wav;base64,UklGR`)
	assert.Less(t, len(page), 2_000_000)
}

func TestMapsAreLeftOutWhereTheyMeanNothing(t *testing.T) {
	atChance := classification(foods, 10, 350)
	atChance.run.AboveChance = &audit.Chance{P: 0.4}
	assert.Empty(t, scalePanels(&atChance.run))
	assert.Empty(t, scalePanels(new(classification(foods[:3], 10, 350).run)))
	assert.Empty(t, scalePanels(new(studyOf(guesses(foods, 10, 350, 12, 1)).run)), "there are no confusions")
}
