package models

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"soundbite/encoder/transformer/transformertest"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
)

var (
	toy         = testenv.Repo("testdata/wav2letter/flashlight/toy-conv-glu.bin")
	wav2vec2Dir = testenv.Repo("encoder/wav2vec2/testdata/base")
	whisperDir  = testenv.Repo("encoder/whisper/testdata/small")
)

// mirror serves a checkpoint with random weights in the release's place.
type mirror struct {
	Loader
	content []byte
	// While cutting, an answer ends after a tenth of the file.
	cutting atomic.Bool
	// sent counts the bytes of all answers.
	sent atomic.Int64
}

func newMirror(t *testing.T) *mirror {
	content, err := os.ReadFile(toy)
	require.NoError(t, err)
	m := &mirror{Loader: Loader{Dir: filepath.Join(t.TempDir(), "models"), Runtime: tensors.Runtime(t)}, content: content}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	t.Setenv("SOUNDBITE_GLU_URL", server.URL)
	return m
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	answer := httptest.NewRecorder()
	answer.Header().Set("ETag", `"1"`)
	http.ServeContent(answer, request, "", time.Time{}, bytes.NewReader(m.content))
	for name, values := range answer.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(answer.Code)
	if m.cutting.Load() {
		answer.Body.Truncate(len(m.content) / 10)
	}
	m.sent.Add(int64(answer.Body.Len()))
	_, _ = answer.Body.WriteTo(w)
}

// trust makes the clip's text what the random weights hear, so that they pass.
func (m *mirror) trust(t *testing.T) {
	_, err := m.Verify(t.Context(), toy)
	require.ErrorContains(t, err, "failed verification")
	heard, err := strconv.Unquote(regexp.MustCompile(`it heard (".*")`).FindStringSubmatch(err.Error())[1])
	require.NoError(t, err)
	spoken := spokenText
	t.Cleanup(func() { spokenText = spoken })
	spokenText = heard
}

func TestRandomWeightsAreNotTrusted(t *testing.T) {
	m := newMirror(t)
	for range 2 {
		_, err := m.Open(t.Context(), Release)
		assert.Regexp(t, "not trusted: .* failed verification .* of characters wrong .*delete .*unverified.bin", err)
	}
	assert.NoFileExists(t, filepath.Join(m.Dir, Release+".bin"))
	assert.EqualValues(t, len(m.content), m.sent.Load(), "the download is kept")
}

func TestWhatIsNoCheckpointIsNotTrusted(t *testing.T) {
	m := newMirror(t)
	m.content = []byte("<html>Sign in to this network</html>")
	_, err := m.Get(t.Context(), Release)
	assert.ErrorContains(t, err, "the download is not trusted")
}

func TestADownloadThatIsCutShortResumes(t *testing.T) {
	m := newMirror(t)
	m.trust(t)
	m.cutting.Store(true)
	_, err := m.Get(t.Context(), Release)
	assert.Regexp(t, "cut short.*SOUNDBITE_GLU_URL", err)

	m.cutting.Store(false)
	var log strings.Builder
	m.Log.To = &log
	path, err := m.Get(t.Context(), Release)
	require.NoError(t, err)
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, m.content, got)
	assert.EqualValues(t, len(m.content), m.sent.Load())
	assert.Contains(t, log.String(), "librispeech-glu is verified")
}

func TestManyCallersDownloadOnce(t *testing.T) {
	m := newMirror(t)
	m.trust(t)
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			_, err := m.Get(t.Context(), Release)
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.EqualValues(t, len(m.content), m.sent.Load())
}

func TestARealRecogniserIsVerified(t *testing.T) {
	verdict, err := Loader{Runtime: tensors.Runtime(t)}.Verify(t.Context(), transformertest.Download(t, "facebook/wav2vec2-base-960h"))
	require.NoError(t, err)
	assert.Contains(t, verdict, "is verified")
}

func TestLocationsThatNameNoEncoder(t *testing.T) {
	other := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(other, "config.json"), []byte(`{"model_type":"bert"}`), 0o600))
	for location, want := range map[string]string{
		"wav2vec2":              `there is no encoder at "wav2vec2"`,
		"models/absent.bin":     "there is no encoder at",
		toy + "@padded":         "only Whisper has the form @padded",
		wav2vec2Dir + "@padded": "only Whisper has the form @padded",
		other:                   `is a "bert" model; soundbite runs`,
		t.TempDir():             "config.json",
		"synthetic.flac":        "give a whole checkpoint",
	} {
		_, err := Loader{}.Open(t.Context(), location)
		assert.ErrorContains(t, err, want)
	}
}

func TestResolve(t *testing.T) {
	assert.Equal(t, whisperDir+"@padded", Resolve("../../..", "encoder/whisper/testdata/small"+"@padded"))
	assert.Equal(t, toy, Resolve("elsewhere", toy))
	assert.Equal(t, "openai/whisper-tiny", Resolve(".", "openai/whisper-tiny"))
}
