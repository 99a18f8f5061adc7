package browsertest

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shownTolerance allows for the three digits that the page shows.
const shownTolerance = 1e-3

var snack = []string{"No_Food", "No_Food", "No_Food", "Crisp", "Crisp", "Crisp", "Apple", "Apple", "Apple"}

func openPage(t *testing.T, address string) tab {
	p := open(t, address)
	p.await(`!one("#choose").disabled`)
	return p
}

func (p tab) choose(file string) {
	p.Helper()
	p.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}))
}

func (p tab) drop(file string) {
	p.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{file}, DragOperationsMask: 1}
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		event := input.DispatchDragEventParams{Type: kind, X: 200, Y: 120, Data: data}
		_, err := chromedp.Call(p.ctx, input.DispatchDragEvent, event)
		require.NoError(p, err)
	}
}

// awaitResult returns once the page has the whole result for a file.
func (p tab) awaitResult(file string) {
	p.Helper()
	p.await(`one("#name").textContent == %s && one("#progress").hidden`, filepath.Base(file))
	require.Empty(p, p.text("#problem"))
}

func (p tab) show(file string) {
	p.Helper()
	p.choose(file)
	p.awaitResult(file)
}

// problemWith chooses a file, and returns what the page says against it.
func (p tab) problemWith(file string) string {
	p.Helper()
	p.choose(file)
	p.await(`one("#problem").textContent.includes(%s)`, filepath.Base(file))
	return p.text("#problem")
}

func number(t testing.TB, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return value
}

// secondsOf reads a time such as 1:05.3.
func secondsOf(t testing.TB, clock string) float64 {
	minutes, seconds, _ := strings.Cut(clock, ":")
	return 60*number(t, minutes) + number(t, seconds)
}

// assertAnswer compares a card with a row of predict.
func (p tab) assertAnswer(card string, want map[string]string) {
	p.Helper()
	if want["predicted"] == "" { // as when a busy machine starves the microphone
		assert.Equal(p, want["note"], p.text(card+" .headline"))
		return
	}
	assert.Equal(p, want["predicted"], p.text(card+" .headline"))
	wanted, shown := map[string]float64{}, map[string]float64{}
	for column, score := range want {
		if class, isScore := strings.CutPrefix(column, "score_"); isScore {
			wanted[class] = number(p, score)
		}
	}
	scores := p.texts(card + " .bars .amount")
	for i, class := range p.texts(card + " .bars .class") {
		shown[class] = number(p, scores[i])
	}
	assert.InDeltaMapValues(p, wanted, shown, shownTolerance)
	if want["note"] == "" {
		assert.Empty(p, p.text(card+" .answer .note"))
	} else {
		assert.Contains(p, p.text(card+" .answer .note"), want["note"])
	}
}

// assertTimeline compares a card's table and lanes with the rows of predict --events.
func (p tab) assertTimeline(card string, want []map[string]string) {
	p.Helper()
	from, to := p.texts(card+" td:nth-child(2)"), p.texts(card+" td:nth-child(3)")
	classes, legend := p.texts(card+" td .swatch"), p.texts(card+" .legend .swatch")
	require.Len(p, classes, len(want))
	for i, row := range want {
		assert.InDelta(p, number(p, row["start"]), secondsOf(p, from[i]), 0.051)
		assert.InDelta(p, number(p, row["end"]), secondsOf(p, to[i]), 0.051)
		assert.Equal(p, row["predicted"], classes[i])
		assert.Contains(p, legend, row["predicted"])
	}
	assert.Len(p, p.texts(card+" .stretch"), len(want))
}

// assertSaved compares a saved table with the command's. Numbers may differ as they do between batches.
func assertSaved(t *testing.T, want, got string) {
	t.Helper()
	wanted, saved := rowsOf(t, want), rowsOf(t, got)
	require.Len(t, saved, len(wanted))
	assert.Equal(t, strings.SplitN(want, "\n", 2)[0], strings.SplitN(got, "\n", 2)[0])
	for i, row := range wanted {
		for column, cell := range row {
			if value, err := strconv.ParseFloat(cell, 64); err == nil {
				assert.InDelta(t, value, number(t, saved[i][column]), 1e-4, column)
			} else {
				assert.Equal(t, cell, saved[i][column], column)
			}
		}
	}
}

func TestThePageAnswersAndSavesAsPredictDoes(t *testing.T) {
	t.Parallel()
	file := recording(t, "<i>snack & 茶.wav", snack)
	service := foodModel.serve(t)
	p := openPage(t, service)
	assert.Contains(t, p.text("#about"), markup)
	p.onEachScreen("start", nil)
	p.drop(file)
	p.awaitResult(file)

	whole, events := foodModel.predict(t, file), foodModel.predict(t, file, "--events")
	p.onEachScreen("classes", func(s screen) {
		p.assertAnswer(".target", rowsOf(t, whole)[0])
		p.assertTimeline(".target", rowsOf(t, events))
		isDark := p.eval[bool](`getComputedStyle(one("body")).backgroundColor.match(/\d+/g).every(level => level < 64)`)
		assert.Equal(t, s.scheme == "dark", isDark)
	})
	assert.Zero(t, p.eval[int](`all("b, i").length`))
	for _, request := range p.eval[[]string](`performance.getEntriesByType("resource").map(entry => entry.name)`) {
		assert.Contains(t, request, service)
	}

	stem := strings.TrimSuffix(filepath.Base(file), ".wav")
	assertSaved(t, whole, p.download(stem+"-answer.csv"))
	assertSaved(t, events, p.download(stem+".csv"))
	assert.Equal(t, foodModel.predict(t, file, "--events", "--format", "textgrid"), p.download(stem+".TextGrid"))
	assert.Equal(t, foodModel.predict(t, file, "--events", "--format", "audacity"), p.download(stem+".txt"))
	assert.Equal(t, len(rowsOf(t, events)), strings.Count(p.download(stem+".jsonl"), `"predicted"`))
	elan := p.download(stem + ".eaf")
	assert.Equal(t, len(rowsOf(t, events)), strings.Count(elan, "<ANNOTATION_VALUE>"))
	assert.NotContains(t, elan, work, "the server's folder")
}

func TestEachTargetHasItsAnswerAndTimeline(t *testing.T) {
	t.Parallel()
	file := recording(t, "snack.wav", snack)
	p := openPage(t, targetsModel.serve(t))
	p.show(file)
	for i, target := range []string{"label", "speech_type"} {
		card := fmt.Sprintf(".target:nth-child(%d)", i+1)
		events := targetsModel.predict(t, file, "--events", "--target", target)
		assert.Contains(t, p.text(card+" .answer h3"), target)
		p.assertAnswer(card, rowsOf(t, targetsModel.predict(t, file, "--target", target))[0])
		p.assertTimeline(card, rowsOf(t, events))
		assertSaved(t, events, p.download("snack-"+target+".csv"))
	}
	assertSaved(t, targetsModel.predict(t, file), p.download("snack-answer.csv"))
	p.onEachScreen("targets", nil)
}

func TestANumberHasWindows(t *testing.T) {
	t.Parallel()
	file := recording(t, "snack.wav", snack)
	p := openPage(t, numberModel.serve(t))
	p.show(file)
	whole, windows := rowsOf(t, numberModel.predict(t, file))[0], numberModel.predict(t, file, "--window", "3s")
	assert.InEpsilon(t, number(t, whole["predicted"]), number(t, p.text(".headline")), 0.006)
	assert.Len(t, p.texts(".stretch"), len(rowsOf(t, windows)))
	assertSaved(t, windows, p.download("snack.csv"))
	p.onEachScreen("number", nil)
}

func TestADetectorShowsItsThresholdAndSumsUpAMeal(t *testing.T) {
	t.Parallel()
	p := openPage(t, detector.serve(t))
	clip := recording(t, "bite.wav", []string{"Apple"})
	p.show(clip)
	p.assertAnswer(".target", rowsOf(t, detector.predict(t, clip))[0])
	assert.Regexp(t, `eating from a score of 0\.\d+`, p.text(".answer"))
	p.onEachScreen("threshold", nil)

	course := slices.Concat(slices.Repeat([]string{"No_Food"}, 12), slices.Repeat([]string{"Crisp", "Apple"}, 9), snack[:4])
	meal := recording(t, "lunch.wav", slices.Repeat(course, 12), "-t", "300", "-ar", "44100", "-ac", "2")
	p.show(meal)
	events, eating := rowsOf(t, detector.predict(t, meal, "--events")), 0.0
	for _, event := range events {
		if event["predicted"] == "eating" {
			eating += number(t, event["end"]) - number(t, event["start"])
		}
	}
	p.onEachScreen("meal", func(screen) {
		assert.Equal(t, "5 min", p.text("#length"))
		assert.InDelta(t, eating, p.eval[float64](`Number(one(".headline").innerText.match(/(\d+) min/)?.[1] ?? 0) * 60 +
			Number(one(".headline").innerText.match(/([\d.]+) s/)?.[1] ?? 0)`), 0.51)
		assert.Equal(t, "of eating, in 5 min", p.text(".answer .remark"))
		p.assertTimeline(".target", events)
		assert.Subset(t, p.texts(".axis span"), []string{"0:00", "2:00", "4:00"})
	})

	for range 5 {
		p.click(".zoom-in")
	}
	p.click("tbody tr:last-child")
	p.await(`one(".playhead").offsetLeft > one(".chart").scrollLeft &&
		one(".playhead").offsetLeft - 2 < one(".chart").scrollLeft + one(".chart").clientWidth`)
	p.onEachScreen("zoomed", func(screen) {
		assert.Greater(t, p.eval[int](`Math.min(...all(".stretch").map(e => e.offsetWidth))`), 24)
	})
}

func TestAStretchPlaysToItsEndAndNoFurther(t *testing.T) {
	t.Parallel()
	file := recording(t, "snack.wav", snack)
	p := openPage(t, foodModel.serve(t))
	p.show(file)
	events := rowsOf(t, foodModel.predict(t, file, "--events"))
	require.Greater(t, len(events), 1)
	stopsAt := func(end string) {
		p.await(`one("audio").paused && Math.abs(one("audio").currentTime - %v) < 0.01`, number(t, end))
	}
	p.click(`.stretch[title*=", 0:00.0 to"]`)
	stopsAt(events[0]["end"])

	// The keyboard reaches the table from the last link, and a row with the arrows.
	p.do(chromedp.Focus(chromedp.CSS(".details a:last-child")), chromedp.KeyEvent(kb.Tab+kb.ArrowDown+kb.Enter))
	stopsAt(events[1]["end"])

	// In a loop it would never stop by itself.
	p.eval[bool](`one("audio").loop = true`)
	p.click(".waveform")
	p.await(`!one("audio").paused`)
	p.show(recording(t, "other.aiff", snack[:2]))
	assert.True(t, p.eval[bool](`one("audio").paused`))
	p.await(`one("#unplayable").checkVisibility()`)
	assert.Contains(t, p.text("#result"), "cannot play")
	p.show(file)
	assert.NotContains(t, p.text("#result"), "cannot play")
}

// intercepting stands between a page and its service. Intercept gets each recording first, and reports whether it has
// dealt with it.
func intercepting(t *testing.T, service string, intercept func(http.ResponseWriter, *http.Request) bool) string {
	address, err := url.Parse(service)
	require.NoError(t, err)
	onward := httputil.NewSingleHostReverseProxy(address)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/page/analysis" && intercept(w, request) {
			return
		}
		// The answer's first byte closes this body, and a proxy that was still reading it would drop the connection.
		body, err := io.ReadAll(request.Body)
		if err == nil {
			request.Body = io.NopCloser(bytes.NewReader(body))
			onward.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestOnlyTheNewestRecordingIsAnswered(t *testing.T) {
	t.Parallel()
	var held, abandoned atomic.Int32
	p := openPage(t, intercepting(t, foodModel.serve(t), func(_ http.ResponseWriter, request *http.Request) bool {
		if request.URL.Query().Get("name") != "slow.wav" {
			return false
		}
		_, _ = io.Copy(io.Discard, request.Body)
		held.Add(1)
		<-request.Context().Done()
		abandoned.Add(1)
		return true
	}))
	p.permitMicrophone("granted")
	slow, quick := recording(t, "slow.wav", snack), recording(t, "quick.wav", []string{"Crisp"})
	want := rowsOf(t, foodModel.predict(t, quick))[0]
	for i, overtake := range []func(){
		func() { p.choose(quick) },
		func() { p.drop(quick) },
		func() {
			p.click("#speak")
			p.await(`one("#name").textContent.startsWith("speech")`)
			p.drop(quick)
		},
	} {
		p.choose(slow)
		require.Eventually(t, func() bool { return int(held.Load()) > i }, watchdog, pollEvery)
		overtake()
		p.awaitResult(quick)
		require.Eventually(t, func() bool { return int(abandoned.Load()) > i }, watchdog, pollEvery)
		p.assertAnswer(".target", want)
	}
	assert.Equal(t, "Speak", p.text("#speak"))
}

func TestRefusalsAreInAUsersWordsAndCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	var tries atomic.Int32
	service := foodModel.serve(t, "--max-bytes", "1048576", "--max-audio", "5s")
	p := openPage(t, intercepting(t, service, func(w http.ResponseWriter, request *http.Request) bool {
		if tries.Add(1) > 1 {
			return false
		}
		_, _ = io.Copy(io.Discard, request.Body)
		http.Error(w, "down", http.StatusBadGateway)
		return true
	}))
	clip := recording(t, "bite.wav", []string{"Apple"})
	assert.Contains(t, p.problemWith(clip), "status 502")
	p.choose(clip)
	p.await(`one("tbody tr")`)

	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 64))))
	for file, cause := range map[string]string{
		save(t, "photo.png", picture.Bytes()):     "is not audio (give a recording",
		save(t, "notes.txt", []byte("not audio")): "is not audio (give a recording",
		save(t, "empty.wav", nil):                 "empty",
		save(t, "large.wav", make([]byte, 3<<20)): "the file has 3 MiB, and the server takes 1 MiB",
		recording(t, "long.wav", snack):           "the audio is longer than 5 s",
	} {
		_, problem, _ := strings.Cut(p.problemWith(file), filepath.Base(file))
		assert.Contains(t, problem, cause)
		assert.NotContains(t, problem, "ffmpeg")
		assert.Empty(t, p.text("#result"))
	}
	p.onEachScreen("refusal", nil)

	p.show(recording(t, "silence.wav", snack[:2], "-af", "volume=0"))
	assert.Equal(t, "no signal", p.text(".headline"))
}
