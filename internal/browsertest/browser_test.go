// These tests open the served page and the reports in Chromium. They know the program only as its users do.
// scripts/test-pages runs them.
package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// watchdog ends a wait for what never comes. It measures nothing.
const watchdog = 8 * time.Minute

const pollEvery = 20 * time.Millisecond

var (
	chromiumPath = os.Getenv("SOUNDBITE_CHROMIUM")
	// screenshots names a folder for pictures of the pages, if any are wanted.
	screenshots = os.Getenv("SOUNDBITE_SCREENSHOTS")
	// work holds what the tests share.
	work string
	// chromium is the one browser, in which each test has a profile of its own.
	chromium context.Context
)

func TestMain(m *testing.M) {
	if chromiumPath == "" {
		fmt.Println("SOUNDBITE_CHROMIUM does not name a browser (run scripts/test-pages)")
		return
	}
	if err := withBrowser(m.Run); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withBrowser(run func() int) (err error) {
	work, err = os.MkdirTemp("", "soundbite-pages-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromiumPath), chromedp.StartTimeout(watchdog), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // or root cannot start it
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("use-fake-device-for-media-stream", true), // a microphone that beeps
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	var quit context.CancelFunc
	chromium, quit = chromedp.NewContext(allocator)
	defer quit()
	if err := chromedp.Do(chromium); err != nil {
		return err
	}
	run()
	return nil
}

type screen struct {
	name          string
	width, height int64
	media, scheme string
}

var (
	desktop = screen{"desktop", 1280, 800, "screen", "light"}
	phone   = screen{"phone", 375, 667, "screen", "dark"}
	// paper is A4, less the report's margins.
	paper = screen{"paper", 688, 1016, "print", "light"}
)

// tab is a page in the browser. Its test fails if a script does, or if the page breaks its own content policy.
type tab struct {
	*testing.T
	ctx       context.Context
	downloads string
}

func open(t *testing.T, address string) tab {
	ctx, closeTab := chromedp.NewContext(chromium, chromedp.WithNewBrowserContext())
	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		watching.Wait()
	})
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			// A refusal by the server is logged too, and some tests ask for one.
			isRefusal := message.Source == "network" && !strings.Contains(message.Text, "404")
			isFault := message.Type == chromedp.ConsoleException || message.Type == chromedp.ConsoleError
			assert.False(t, isFault && !isRefusal, "the console says: %v", message)
		}
	})
	limited, cancel := context.WithTimeout(ctx, watchdog)
	t.Cleanup(cancel)
	p := tab{t, limited, t.TempDir()}
	_, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allowAndName", BrowserContextID: p.profile(), DownloadPath: p.downloads, EventsEnabled: new(true),
	})
	require.NoError(t, err)
	p.do(chromedp.Navigate(address))
	p.use(desktop)
	return p
}

func (p tab) profile() cdp.BrowserContextID { return chromedp.FromContext(p.ctx).BrowserContextID }

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	require.NoError(p, chromedp.Do(p.ctx, steps...))
}

// use changes the screen, and returns once the page has been drawn on it.
func (p tab) use(s screen) {
	p.Helper()
	p.do(chromedp.EmulateViewport(s.width, s.height))
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: s.media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}},
	})
	require.NoError(p, err)
	p.await(`innerWidth == %v`, s.width)
	p.eval[bool](`new Promise(resolve => requestAnimationFrame(() => resolve(true)))`)
}

// script fills each verb with a value in JSON. In it, one(selector) and all(selector) find elements.
func script(format string, values ...any) string {
	for i, value := range values {
		text, _ := json.Marshal(value) // of a string or a number
		values[i] = string(text)
	}
	return fmt.Sprintf(`((one, all) => (%s))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])`,
		fmt.Sprintf(format, values...))
}

func (p tab) eval[T any](format string, values ...any) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script(format, values...), chromedp.EvalAwaitPromise))
	require.NoError(p, err, format)
	return value
}

// await returns once a condition holds.
func (p tab) await(format string, values ...any) {
	p.Helper()
	poll := chromedp.Poll[chromedp.Void](script(format, values...),
		chromedp.WithPollingInterval(pollEvery), chromedp.WithPollingTimeout(watchdog/2))
	if err := chromedp.Do(p.ctx, poll); err != nil {
		require.Failf(p, "a condition never held", "%s: %v, on this page:\n%s", format, err, p.text("body"))
	}
}

// texts returns what a user can read in each element that a selector finds.
func (p tab) texts(selector string) []string {
	p.Helper()
	return p.eval[[]string](`all(%s).filter(e => e.checkVisibility()).map(e => e.innerText)`, selector)
}

func (p tab) text(selector string) string {
	p.Helper()
	return strings.Join(p.texts(selector), "\n")
}

func (p tab) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// download clicks the link to a file, and returns the file's content.
func (p tab) download(name string) string {
	p.Helper()
	progress := chromedp.BrowserEvents(p.ctx, browser.DownloadProgress)
	p.click(fmt.Sprintf("a[download=%q]", name))
	for event, err := range progress {
		require.NoError(p, err)
		// Other tests' downloads are announced too, and lie in other folders.
		content, err := os.ReadFile(filepath.Join(p.downloads, event.GUID))
		if event.State == "completed" && err == nil {
			return string(content)
		}
	}
	require.FailNow(p, "the download never ended")
	return ""
}

// onEachScreen checks that nothing sticks out of the page's side, runs a further check, and keeps a picture.
func (p tab) onEachScreen(name string, check func(screen)) {
	p.Helper()
	for _, s := range []screen{phone, desktop} {
		p.use(s)
		p.eval[bool](`(scrollTo(0, 0), true)`)
		overflow := p.eval[int](`one("html").scrollWidth - one("html").clientWidth`)
		assert.Zero(p, overflow, "%s is too broad for a %s", name, s.name)
		if check != nil {
			check(s)
		}
		if screenshots != "" {
			picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
			require.NoError(p, err)
			require.NoError(p, os.WriteFile(filepath.Join(screenshots, name+"-"+s.name+".png"), picture, 0o600))
		}
	}
}
