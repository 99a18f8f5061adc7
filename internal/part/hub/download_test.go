package hub

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// fileServer serves one file, and can drop the connection after some of each answer.
type fileServer struct {
	sync.Mutex
	content, tag string
	cutAfter     int
	ranges       []string
}

func (s *fileServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	s.ranges = append(s.ranges, r.Header.Get("Range"))
	if s.tag != "" {
		w.Header().Set("ETag", fmt.Sprintf("%q", s.tag))
	}
	if s.cutAfter > 0 {
		w = cutWriter{w, s.cutAfter}
	}
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(s.content))
}

type cutWriter struct {
	http.ResponseWriter
	limit int
}

func (w cutWriter) Write(data []byte) (int, error) {
	return w.ResponseWriter.Write(data[:min(len(data), w.limit)])
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func assertHolds(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(got))
}

func TestDownloadResumesAndReportsProgress(t *testing.T) {
	server, path := &fileServer{content: "0123456789", tag: "a", cutAfter: 4}, filepath.Join(t.TempDir(), "new", "model.bin")
	var last string
	require.NoError(t, Download(t.Context(), serve(t, server), path, func(name string, done, total int64) {
		last = fmt.Sprint(name, " ", done, total)
	}))
	assertHolds(t, path, "0123456789")
	assert.Equal(t, []string{"", "bytes=4-", "bytes=8-"}, server.ranges)
	assert.Equal(t, "model.bin 10 10", last)
}

func TestNextRunFinishesACutDownload(t *testing.T) {
	for name, c := range map[string]struct{ firstTag, secondTag, content, wantRange string }{
		"same file":    {"a", "a", "0123456789", "bytes=4-"},
		"changed file": {"a", "b", "abcdefghij", "bytes=4-"},
		"no version":   {"", "", "abcdefghij", ""},
		"all there":    {"a", "a", "0123", ""},
	} {
		t.Run(name, func(t *testing.T) {
			server, path := &fileServer{content: "0123456789", tag: c.firstTag, cutAfter: 1}, filepath.Join(t.TempDir(), "model.bin")
			url := serve(t, server)
			require.ErrorIs(t, Download(t.Context(), url, path, nil), errCut)
			assert.NoFileExists(t, path)

			server.Lock()
			server.content, server.tag, server.cutAfter = c.content, c.secondTag, 0
			server.Unlock()
			require.NoError(t, Download(t.Context(), url, path, nil))
			assertHolds(t, path, c.content)
			assert.Equal(t, c.wantRange, server.ranges[len(server.ranges)-1])
		})
	}
}

func TestConcurrentDownloadsFetchOnce(t *testing.T) {
	server, path := &fileServer{content: "weights"}, filepath.Join(t.TempDir(), "model.bin")
	url := serve(t, server)
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return Download(t.Context(), url, path, nil) })
	}
	require.NoError(t, group.Wait())
	assertHolds(t, path, "weights")
	assert.Len(t, server.ranges, 1)
}

func TestFailedDownloadLeavesNoFile(t *testing.T) {
	url, path := serve(t, http.NotFoundHandler()), filepath.Join(t.TempDir(), "model.bin")
	assert.ErrorContains(t, Download(t.Context(), url, path, nil), url+": the server answered 404")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, Download(cancelled, url, path, nil), context.Canceled)
	assert.NoFileExists(t, path)
}

func TestDownloadsWithoutLocksShareNoPartialFile(t *testing.T) {
	const content = "0123456789"
	url, path := serve(t, &fileServer{content: content, tag: "a", cutAfter: 4}), filepath.Join(t.TempDir(), "model.bin")
	require.NoError(t, os.Mkdir(path+".lock", 0o700)) // a folder cannot be locked for writing
	overtaken := false
	require.NoError(t, Download(t.Context(), url, path, func(string, int64, int64) {
		if !overtaken {
			overtaken = true
			assert.NoError(t, Download(t.Context(), url, path, nil))
		}
	}))
	assertHolds(t, path, content)
	assert.Equal(t, []string{"model.bin", "model.bin.lock"}, list(t, filepath.Dir(path)))
}
