package serve

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/semaphore"

	"soundbite/internal/format/wav"
	"soundbite/internal/model/recipe"
	"soundbite/internal/testenv"
	"soundbite/internal/use/experiment"
)

// running is a server on loopback, with a model of two of the sample's classes.
type running struct {
	*testing.T
	address string
	// stop is a SIGTERM, and returns when the server has ended.
	stop func()
}

func start(t *testing.T, limits Limits) running {
	model, err := experiment.Train(t.Context(), recipe.Recipe{
		Corpus: testenv.Repo("examples", "eating"), Where: []string{"label=No_Food", "label=Crisp"}, Augment: new(0),
		Grid: recipe.Grid{Features: []string{"acoustic"}}, Machine: recipe.Machine{NoCache: true},
	})
	require.NoError(t, err)
	predictor, err := model.OpenForSamples(t.Context(), recipe.Use{})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(t, Serve(ctx, listener, predictor, limits)) })
	s := running{t, listener.Addr().String(), func() { cancel(); serving.Wait() }}
	t.Cleanup(s.stop)
	return s
}

func clip(t *testing.T, class string) []byte {
	data, err := os.ReadFile(testenv.Repo("examples", "eating", "audio", "voice1_"+class+"_1.flac"))
	require.NoError(t, err)
	return data
}

func text(response *http.Response, err error) string {
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

func (s running) post(query string, body []byte) string {
	return text(http.Post("http://"+s.address+"/predict"+query, "", bytes.NewReader(body)))
}

// begin starts a request of so many bytes, and returns once the server has it in hand.
func (s running) begin(size int) (net.Conn, func() string) {
	connection, err := net.Dial("tcp", s.address)
	require.NoError(s, err)
	s.Cleanup(func() { connection.Close() })
	fmt.Fprintf(connection, "POST /predict HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", size)
	replies := bufio.NewReader(connection)
	next := func() string { return text(http.ReadResponse(replies, nil)) }
	require.Equal(s, "100 ", next())
	return connection, next
}

func TestConcurrentRequestsGetTheirOwnAnswers(t *testing.T) {
	s := start(t, DefaultLimits)
	var clients sync.WaitGroup
	for range 8 {
		for want, body := range map[string][]byte{
			`^200 {"predicted":"Crisp","scores":{"Crisp":0\.\d+,"No_Food":[\d.e-]+},"note":""}`: clip(t, "Crisp"),
			`^200 {"predicted":"No_Food"`:                          clip(t, "No_Food"),
			`^200 {"predicted":"","scores":{},"note":"no signal"}`: wav.Encode(make([]float32, 16000), 16000),
			`^400 .*ms of audio`:                                   wav.Encode(make([]float32, 20), 16000),
		} {
			clients.Go(func() { assert.Regexp(t, want, s.post("", body)) })
		}
	}
	clients.Wait()
	assert.Regexp(t, `^200 \[{"start":0,"end":0.4,"predicted":"\w+".*},{"start":0.4,`, s.post("?window=400ms", clip(t, "Crisp")))
	assert.Equal(t, "200 {\"classes\":[\"Crisp\",\"No_Food\"]}\n", text(http.Get("http://"+s.address+"/classes")))
	assert.Regexp(t, "^200 ", text(http.Get("http://"+s.address+"/health")))
}

func TestEachLimitHasItsStatus(t *testing.T) {
	s := start(t, Limits{Bytes: 1 << 20, Audio: 4 * time.Second, Upload: 2 * time.Second, Requests: 1})
	assert.Regexp(t, "^413 .*larger than 1.0 MiB", s.post("", make([]byte, 1<<20+1)))
	assert.Regexp(t, "^413 .*longer than 4 s", s.post("", wav.Encode(make([]float32, 5*16000), 16000)))
	assert.Regexp(t, "^413 .*windows", s.post("?window=1s&hop=10ms", clip(t, "Crisp")))
	assert.Regexp(t, "^400 .*window", s.post("?window=3", clip(t, "Crisp")))
	assert.Regexp(t, "^400 .*no usable audio", s.post("", []byte("not audio")))
	playlist := "ffconcat version 1.0\nfile " + testenv.Repo("examples", "eating", "audio", "voice1_Crisp_1.flac")
	assert.Regexp(t, "^400 ", s.post("", []byte(playlist)))
	_, slow := s.begin(100)
	assert.Regexp(t, "^503 ", s.post("", []byte("any")))
	assert.Regexp(t, "^408 ", slow())
}

func TestALongRecordingIsTakenUpToTheLimit(t *testing.T) {
	s := start(t, Limits{Bytes: 4 << 20, Audio: 40 * time.Second, Upload: time.Minute, Requests: 1})
	silence := func(seconds int) []byte { return wav.Encode16(make([]int16, seconds*16000), 16000) }
	assert.Regexp(t, `^200 {"predicted":"","scores":{},"note":"no signal"}`, s.post("", silence(40)))
	assert.Regexp(t, `^200 \[{"start":0,"end":20,.*{"start":20,"end":40,`, s.post("?window=20s", silence(40)))
	assert.Regexp(t, "^413 .*longer than 40 s", s.post("", silence(41)))
}

func TestUploadsShareTheirRoomAndGiveItBack(t *testing.T) {
	const room = 20_000
	s, body := &server{limits: DefaultLimits, room: semaphore.NewWeighted(room)}, wav.Encode(make([]float32, 4000), 16000)
	receive := func(body []byte) (*upload, error) {
		return s.receive(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/predict", bytes.NewReader(body)))
	}
	first, err := receive(body)
	require.NoError(t, err)
	_, err = receive(body)
	assert.Equal(t, http.StatusServiceUnavailable, statusOf(err))
	_, err = receive([]byte("not audio"))
	assert.Equal(t, http.StatusBadRequest, statusOf(err))
	first.close()
	assert.True(t, s.room.TryAcquire(room))
}

func TestStoppingFinishesTheRequestsInHand(t *testing.T) {
	s, body := start(t, DefaultLimits), clip(t, "Crisp")
	connection, answer := s.begin(len(body))
	go s.stop()
	require.Eventually(t, func() bool { return strings.Contains(s.post("", body), "refused") }, time.Minute, time.Millisecond)
	_, err := connection.Write(body)
	require.NoError(t, err)
	assert.Regexp(t, `^200 {"predicted":"Crisp"`, answer())
}

func TestRequestsOfOtherSitesAreRefused(t *testing.T) {
	s, body := start(t, DefaultLimits), clip(t, "Crisp")
	ask := func(host string, headers ...string) string {
		request, err := http.NewRequest(http.MethodPost, "http://"+s.address+"/predict", bytes.NewReader(body))
		require.NoError(t, err)
		request.Host = host
		for header := range slices.Chunk(headers, 2) {
			request.Header.Set(header[0], header[1])
		}
		return text(http.DefaultClient.Do(request))
	}
	assert.Regexp(t, "^200 ", ask(s.address, "Origin", "http://"+s.address, "Sec-Fetch-Site", "same-origin"))
	assert.Regexp(t, "^200 ", ask("localhost:8417"))
	assert.Regexp(t, "^200 ", ask("[::1]:8417"))
	assert.Regexp(t, "^403 .*another site", ask(s.address, "Sec-Fetch-Site", "cross-site"))
	assert.Regexp(t, "^403 .*another site", ask(s.address, "Origin", "https://other.example"))
	assert.Regexp(t, "^403 .*not this machine", ask("other.example:8417", "Sec-Fetch-Site", "same-origin"))
}
