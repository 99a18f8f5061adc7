package main_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
)

// watchdog ends a wait for what should come at once. It measures nothing.
const watchdog = time.Minute

// startService serves a model on loopback until the test ends, and returns the URL of its predictions.
func startService(t *testing.T, model string, flags ...string) string {
	var stderr strings.Builder
	command := newShell(t, "").command(append([]string{"serve", model, "--listen", "127.0.0.1:0"}, flags...)...)
	command.Stderr, command.WaitDelay = &stderr, watchdog
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	stdout, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		_ = command.Wait() // which only says that the test has ended
		assert.Zero(t, command.ProcessState.ExitCode(), "the service failed, or had a data race:\n%s", &stderr)
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "Listening on ")) + "/predict"
}

// post returns a status of 0 if there is no answer.
func post(ctx context.Context, url string, body []byte) (status int, answer []byte) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 0, []byte(err.Error())
	}
	// So the body goes only once the service has a place for it.
	request.Header.Set("Expect", "100-continue")
	client := http.Client{Transport: &http.Transport{ExpectContinueTimeout: watchdog, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer response.Body.Close()
	answer, _ = io.ReadAll(response.Body) // what is cut short does not parse
	return response.StatusCode, answer
}

func wavOf(t *testing.T, samples []float32) []byte {
	return readFile(t, testenv.WriteWAV(t, t.TempDir()+"/clip.wav", samples))
}

// CI also runs this under the race detector, which then watches the service too.
func TestConcurrentRequestsGetTheAnswersThatTheyGetAlone(t *testing.T) {
	t.Parallel()
	service := startService(t, trainPlanted(t, "[several targets]", "--precision float32"))
	type exchange struct {
		url  string
		body []byte
		want []row
	}
	var exchanges []exchange
	for take, query := range []string{"", "", "", "", "?window=300ms", "?window=200ms&hop=100ms"} {
		one := exchange{url: service + query, body: wavOf(t, plantedSound(9, take))}
		status, answer := post(t.Context(), one.url, one.body)
		require.Equal(t, http.StatusOK, status, "%s", answer)
		one.want = rowsOfJSON(t, answer)
		exchanges = append(exchanges, one)
	}

	answers := make([][]byte, 5*len(exchanges))
	var clients sync.WaitGroup
	for i := range answers {
		one := exchanges[i%len(exchanges)]
		clients.Go(func() { _, answers[i] = post(t.Context(), one.url, one.body) })
	}
	clients.Wait()
	for i, answer := range answers {
		assertRows(t, exchanges[i%len(exchanges)].want, rowsOfJSON(t, answer), sameAnswer)
	}
}

// occupy asks until the service takes the request in hand, and returns the way to leave without its answer.
func occupy(t *testing.T, url string, body []byte) (leave func()) {
	t.Helper()
	ctx, leave := context.WithCancel(t.Context())
	sent := make(chan struct{})
	admitted := false
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		Got100Continue: func() { admitted = true },
		WroteRequest: func(httptrace.WroteRequestInfo) {
			if admitted {
				close(sent)
			}
		},
	})
	go func() {
		for status := http.StatusServiceUnavailable; status == http.StatusServiceUnavailable; {
			time.Sleep(20 * time.Millisecond)
			status, _ = post(traced, url, body)
		}
	}()
	select {
	case <-sent:
	case <-time.After(watchdog):
		require.Fail(t, "no place comes free, though its client has left")
	}
	return leave
}

func TestTheWorkOfClientsWhoLeaveStops(t *testing.T) {
	t.Parallel()
	service := startService(t, trainPlanted(t, "[classes]"), "--max-requests", "2", "--max-audio", "1000h", "--threads", "1")
	short := wavOf(t, plantedSound(9, 0))
	// These windows add up to 130 hours, so a place comes free only if its work is dropped.
	endless := service + "?window=10s&hop=10ms"
	long := wavOf(t, slices.Repeat(plantedSound(9, 0), 800))

	// The pauses let each request get past its decoding. One that is too short only makes the test easier to pass.
	leaveFirst := occupy(t, endless, long)
	time.Sleep(2 * time.Second)
	leaveSecond := occupy(t, endless, long)
	time.Sleep(2 * time.Second)
	status, _ := post(t.Context(), service, short)
	require.Equal(t, http.StatusServiceUnavailable, status)

	// One that waits behind another's work gives up its place, and so does one whose work is under way.
	leaveSecond()
	leaveThird := occupy(t, endless, long)
	leaveFirst()
	leaveFourth := occupy(t, endless, long)
	leaveThird()
	leaveFourth()
	assert.Eventually(t, func() bool {
		status, _ := post(t.Context(), service, short)
		return status == http.StatusOK
	}, watchdog, 20*time.Millisecond)
}
