package hub

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/part/weights"
)

const model = "someone/model"

// fakeHub answers as the hub does: small files itself, and weights by a redirect to another server.
type fakeHub struct {
	files                    map[string]string
	home, commit, storage    string
	tokens, tokensAtStorage  []string
	damaged, private, cutOff bool
	// stray makes every 404 a plain one, as from a proxy.
	stray bool
	// busy holds the headers of the next answers, which are all 429.
	busy []http.Header
	// revisions gives the commits of the revisions other than main.
	revisions map[string]string
}

func newFakeHub(t *testing.T, files map[string]string) *fakeHub {
	h := &fakeHub{files: map[string]string{"config.json": "{}"}, home: t.TempDir(), commit: strings.Repeat("c", 40)}
	maps.Copy(h.files, files)
	h.storage = serve(t, http.HandlerFunc(h.serveStorage))
	for name, value := range map[string]string{
		"HF_ENDPOINT": serve(t, h), "HF_HOME": h.home, "HF_HUB_CACHE": "", "HF_TOKEN": "", "HF_HUB_OFFLINE": "",
		"HUGGINGFACE_HUB_CACHE": "", "HUGGING_FACE_HUB_TOKEN": "", "HF_TOKEN_PATH": "", "TRANSFORMERS_OFFLINE": "", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	return h
}

func (h *fakeHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.tokens = append(h.tokens, r.Header.Get("Authorization"))
	name := path.Base(r.URL.Path)
	content, found := h.files[name]
	revision, known := strings.CutPrefix(path.Dir(r.URL.EscapedPath()), "/"+model+"/resolve/")
	commit := cmp.Or(h.revisions[revision], revision)
	if revision == "main" {
		commit = h.commit
	}
	w.Header().Set("X-Repo-Commit", commit)
	switch {
	case len(h.busy) > 0:
		maps.Copy(w.Header(), h.busy[0])
		h.busy = h.busy[1:]
		w.WriteHeader(http.StatusTooManyRequests)
	case h.private && r.Header.Get("Authorization") != "Bearer made-up":
		w.WriteHeader(http.StatusUnauthorized)
	case !known || (!found && h.stray):
		http.NotFound(w, r)
	case revision != "main" && !commitPattern.MatchString(commit):
		w.Header().Set("X-Error-Code", "RevisionNotFound")
		http.NotFound(w, r)
	case !found:
		w.Header().Set("X-Error-Code", "EntryNotFound")
		http.NotFound(w, r)
	case strings.HasSuffix(name, ".json"):
		w.Header().Set("ETag", fmt.Sprintf(`W/"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))))
		fmt.Fprint(w, content)
	default:
		w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
		http.Redirect(w, r, h.storage+"/"+name, http.StatusFound)
	}
}

func (h *fakeHub) serveStorage(w http.ResponseWriter, r *http.Request) {
	h.tokensAtStorage = append(h.tokensAtStorage, r.Header.Get("Authorization"))
	content := h.files[path.Base(r.URL.Path)]
	if h.damaged {
		content = strings.ToUpper(content)
	}
	if h.cutOff {
		w = cutWriter{w, 2}
	}
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func list(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestSnapshotTakesOnlyWhatIsNeededAndOnlyOnce(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"encoder": {
			map[string]string{"model.safetensors": "w", "pytorch_model.bin": "b", "vocab.json": "{}", "preprocessor_config.json": "{}", "processor_config.json": "{}"},
			[]string{"config.json", "model.safetensors", "preprocessor_config.json", "processor_config.json"},
		},
		"recogniser": {
			map[string]string{"config.json": `{"architectures": ["HubertForCTC"]}`, "pytorch_model.bin": "b", "vocab.json": "{}"},
			[]string{"config.json", "pytorch_model.bin", "vocab.json"},
		},
		"shards": {
			map[string]string{"model.safetensors.index.json": `{"weight_map": {"x": "a.safetensors"}}`, "a.safetensors": "a", "b.safetensors": "b"},
			[]string{"a.safetensors", "config.json", "model.safetensors.index.json"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			hub := newFakeHub(t, c.files)
			dir, err := Snapshot(t.Context(), model, nil)
			require.NoError(t, err)
			assert.Equal(t, c.want, list(t, dir))

			requests := len(hub.tokens)
			again, err := Snapshot(t.Context(), model, nil)
			require.NoError(t, err)
			assert.Equal(t, dir, again)
			assert.Len(t, hub.tokens, requests)
		})
	}
}

func TestCacheIsLaidOutAsPythonsIs(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"model.safetensors": "weights"})
	dir, err := Snapshot(t.Context(), model, nil)
	require.NoError(t, err)
	root := filepath.Join(hub.home, "hub", "models--someone--model")
	assert.Equal(t, filepath.Join(root, "snapshots", hub.commit), dir)
	assertHolds(t, filepath.Join(root, "refs", "main"), hub.commit)
	assert.Len(t, list(t, filepath.Join(root, "blobs")), 2)
	target, err := os.Readlink(filepath.Join(dir, "config.json"))
	require.NoError(t, err)
	assert.Equal(t, "../../blobs/9e26dfeeb6e641a33dae4961196235bdb965b21b", target)

	other := t.TempDir()
	t.Setenv("HF_HUB_CACHE", other)
	dir, err = Snapshot(t.Context(), model, nil)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(other, "models--someone--model", "snapshots", hub.commit), dir)
}

func TestTokenGoesToTheHubAlone(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"model.safetensors": "weights"})
	hub.private = true
	_, err := Snapshot(t.Context(), model, nil)
	assert.ErrorContains(t, err, "HF_TOKEN")

	t.Setenv("HF_TOKEN", "made-up")
	_, err = Snapshot(t.Context(), model, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{""}, hub.tokensAtStorage)
}

func TestTokenOfALoginIsUsed(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"model.safetensors": "weights"})
	hub.private = true
	require.NoError(t, os.WriteFile(filepath.Join(hub.home, "token"), []byte("made-up\n"), 0o600))
	t.Setenv("HF_TOKEN", "preferred")
	_, err := Snapshot(t.Context(), model, nil)
	assert.ErrorContains(t, err, "401")

	t.Setenv("HF_TOKEN", "")
	_, err = Snapshot(t.Context(), model, nil)
	assert.NoError(t, err)
}

func TestOnlyTheHubsOwnWordOfAnAbsenceIsStored(t *testing.T) {
	hub := newFakeHub(t, nil)
	hub.stray = true
	absences := filepath.Join(hub.home, "hub", "models--someone--model", ".no_exist")
	_, err := Snapshot(t.Context(), model, nil)
	assert.ErrorIs(t, err, errAbsent)
	assert.NoDirExists(t, absences)

	hub.stray, hub.files["model.safetensors"] = false, "weights"
	_, err = Snapshot(t.Context(), model, nil)
	require.NoError(t, err)
	assert.ElementsMatch(t, weights.PreprocessorFiles, list(t, filepath.Join(absences, hub.commit)))
}

func TestABusyHubIsAskedAgain(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"model.safetensors": "weights"})
	hub.busy = slices.Repeat([]http.Header{{"Retry-After": {"0"}}}, 8)
	_, err := Snapshot(t.Context(), model, nil)
	assert.ErrorContains(t, err, "429 Too Many Requests (try again later)")
	_, err = Snapshot(t.Context(), model, nil)
	assert.NoError(t, err)

	for header, want := range map[string]time.Duration{`"api";r=0;t=55`: 55500 * time.Millisecond, `"api";r=9;t=55`: time.Second, `"api";r=0;t=9999`: longestWait} {
		assert.Equal(t, want, backoff(time.Second, time.Minute, 0, &http.Response{Header: http.Header{"Ratelimit": {header}}}))
	}
}

func TestARevisionIsPinned(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"model.safetensors": "weights"})
	tagged, proposed, plain := strings.Repeat("a", 40), strings.Repeat("b", 40), strings.Repeat("d", 40)
	hub.revisions = map[string]string{"v1.0": tagged, "refs%2Fpr%2F1": proposed}
	_, err := Snapshot(t.Context(), model+"@v2", nil)
	assert.ErrorContains(t, err, `no revision "v2"`)
	for _, offline := range []string{"0", "1"} {
		t.Setenv("HF_HUB_OFFLINE", offline)
		for revision, commit := range map[string]string{"v1.0": tagged, "refs/pr/1": proposed, plain: plain, "main": hub.commit} {
			dir, err := Snapshot(t.Context(), model+"@"+revision, nil)
			require.NoError(t, err)
			assert.Equal(t, commit, filepath.Base(dir))
		}
	}
}

func TestWhatAutoModelCachedNeedsNoHub(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"model.safetensors": "weights"})
	hub.stray = true // so that, as after AutoModel, nothing is known of the other files
	_, err := Snapshot(t.Context(), model, nil)
	require.NoError(t, err)

	gone := httptest.NewServer(hub)
	gone.Close()
	t.Setenv("HF_ENDPOINT", gone.URL)
	for _, offline := range []string{"0", "1"} {
		t.Setenv("HF_HUB_OFFLINE", offline)
		_, err = Snapshot(t.Context(), model, nil)
		assert.NoError(t, err)
		_, err = Snapshot(t.Context(), "someone/else", nil)
		assert.ErrorIs(t, err, ErrUnreachable)
	}
}

func TestAnAdapterIsNamed(t *testing.T) {
	delete(newFakeHub(t, map[string]string{weights.AdapterFile: "{}"}).files, weights.ConfigFile)
	_, err := Snapshot(t.Context(), model, nil)
	assert.ErrorIs(t, err, weights.ErrAdapter)
}

func TestDamagedDownloadIsDiscardedAndACutOneResumed(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"model.safetensors": "weights"})
	hub.damaged = true
	_, err := Snapshot(t.Context(), model, nil)
	assert.ErrorIs(t, err, errDamaged)

	hub.damaged, hub.cutOff = false, true
	dir, err := Snapshot(t.Context(), model, nil)
	require.NoError(t, err)
	assertHolds(t, filepath.Join(dir, "model.safetensors"), "weights")
}

func TestOfflineUsesOnlyTheCache(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"model.safetensors": "weights"})
	t.Setenv("HF_HUB_OFFLINE", "1")
	_, err := Snapshot(t.Context(), model, nil)
	assert.ErrorIs(t, err, errOffline)
	assert.Empty(t, hub.tokens)

	t.Setenv("HF_HUB_OFFLINE", "0")
	_, err = Snapshot(t.Context(), model, nil)
	require.NoError(t, err)
	t.Setenv("HF_HUB_OFFLINE", "True")
	_, err = Snapshot(t.Context(), model, nil)
	assert.NoError(t, err)
}

func TestUnsafeAndUnknownNamesAreRefused(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"model.safetensors.index.json": `{"weight_map": {"x": "../../x.safetensors"}}`})
	for _, name := range []string{"", "../model", "a/b/c", "/model", "a/..", "a--b", "a/b?c", "a b", "a/b@", "a/b@c/../d"} {
		_, err := Snapshot(t.Context(), name, nil)
		assert.ErrorContains(t, err, "is not the name of a hub model")
	}
	assert.Empty(t, hub.tokens)

	_, err := Snapshot(t.Context(), "someone/else", nil)
	assert.ErrorContains(t, err, "someone/else: no such folder, and no such model")
	_, err = Snapshot(t.Context(), model, nil)
	assert.ErrorContains(t, err, "not a plain name")

	newFakeHub(t, nil).commit = "../elsewhere"
	_, err = Snapshot(t.Context(), model, nil)
	assert.ErrorContains(t, err, "no valid commit")
}
