package browsertest

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (p tab) permitMicrophone(setting browser.PermissionSetting) {
	p.Helper()
	_, err := chromedp.CallBrowser(p.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "microphone"}, Setting: setting, BrowserContextID: p.profile(),
	})
	require.NoError(p, err)
}

// watchMicrophone returns a function that gives the state of each track that the page has opened since.
func (p tab) watchMicrophone() func() []string {
	p.eval[bool](`(() => {
		const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
		window.tracks = [];
		navigator.mediaDevices.getUserMedia = async wanted => {
			const stream = await open(wanted);
			tracks.push(...stream.getTracks());
			return stream;
		};
		return true;
	})()`)
	return func() []string { return p.eval[[]string](`tracks.map(track => track.readyState)`) }
}

// assertSpokenIsPredicted saves what was spoken, and compares the page with what the command says of that file.
func (p tab) assertSpokenIsPredicted(m *model) {
	p.Helper()
	p.await(`one("tbody tr") && one("#progress").hidden`)
	name := p.text("#name")
	file := save(p.T, name, []byte(p.download(name)))
	stem := strings.TrimSuffix(name, ".wav")
	whole := m.predict(p.T, file)
	assertSaved(p.T, whole, p.download(stem+"-answer.csv"))
	assertSaved(p.T, m.predict(p.T, file, "--events"), p.download(stem+".csv"))
	p.assertAnswer(".target", rowsOf(p.T, whole)[0])
}

func TestSpeechIsAnsweredAsItComes(t *testing.T) {
	t.Parallel()
	p := openPage(t, foodModel.serve(t))
	tracks := p.watchMicrophone()
	p.permitMicrophone("denied")
	p.click("#speak")
	p.await(`one("#problem").textContent`)
	assert.Contains(t, p.text("#problem"), "allow it in the site's settings")

	p.permitMicrophone("granted")
	// Two quick presses of a key, and then the second click of a double click.
	p.eval[bool](`(one("#speak").click(), one("#speak").click(), true)`)
	p.await(`one("#speak").textContent == "Stop"`)
	p.eval[bool](`one("#speak").dispatchEvent(new MouseEvent("click", {detail: 2}))`)
	p.await(`one(".answer h3")?.textContent == "The last 3 s" && one(".bars")`)
	assert.Equal(t, []string{"live"}, tracks())
	assert.Empty(t, p.text("#problem"))
	p.onEachScreen("speaking", nil)

	p.click("#speak")
	p.assertSpokenIsPredicted(foodModel)
	assert.Equal(t, []string{"ended"}, tracks())
}

func TestSpeakingPastTheLimitKeepsTheRecording(t *testing.T) {
	t.Parallel()
	p := openPage(t, foodModel.serve(t, "--max-audio", "2s"))
	tracks := p.watchMicrophone()
	p.permitMicrophone("granted")
	p.click("#speak")
	p.assertSpokenIsPredicted(foodModel)
	assert.Contains(t, p.text("#status"), "stopped at 2 s")
	assert.Equal(t, []string{"ended"}, tracks())
}
