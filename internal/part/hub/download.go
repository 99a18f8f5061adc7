package hub

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"soundbite/internal/plumbing/disk"
)

const (
	attempts = 4
	// patience is how long a server may stay silent.
	patience = 2 * time.Minute
)

var (
	errSilent  = fmt.Errorf("the server sent nothing for %v", patience)
	errCut     = errors.New("the download was cut short (run the command again to resume it)")
	errDamaged = errors.New("the download does not match its checksum, and was discarded (run the command again)")
)

// Progress is told how many bytes of a file have arrived. The total is -1 if the server gives none.
// A nil Progress is told nothing.
type Progress func(name string, done, total int64)

// Download fetches a URL to path, unless path exists. The file appears whole or not at all, a
// download that was cut short resumes, and processes that want the same file take turns.
func Download(ctx context.Context, url, path string, progress Progress) error {
	return transfer{
		client: &http.Client{Transport: retrying()}, url: url, path: path, lock: path + ".lock",
		name: filepath.Base(path), progress: progress,
	}.run(ctx)
}

// transfer is the download of one file.
type transfer struct {
	client          *http.Client
	url, path, lock string
	name            string
	progress        Progress
	// verify, if set, checks the whole content before it is put in place.
	verify func(*os.File) error
	// partial holds what has arrived, and version says which version of the URL that is a part of.
	partial, version string
}

func (t transfer) run(ctx context.Context) error {
	return disk.Once(ctx, t.path, t.lock, func(locked bool) error {
		// Some mounts lock within a node only, so no other node may write to the partial file.
		owner, _ := os.Hostname()
		if !locked {
			owner = rand.Text()
		}
		t.partial, t.version = t.path+"."+owner+".incomplete", t.path+"."+owner+".etag"
		if !locked {
			defer os.Remove(t.partial)
			defer os.Remove(t.version)
		}
		return t.persist(ctx)
	})
}

// persist makes further attempts for as long as they are cut short, up to a limit.
func (t transfer) persist(ctx context.Context) error {
	err := t.attempt(ctx)
	for tried := 1; tried < attempts && errors.Is(err, errCut) && ctx.Err() == nil; tried++ {
		err = t.attempt(ctx)
	}
	if err != nil {
		return fmt.Errorf("downloading %s: %w", t.url, err)
	}
	return nil
}

// attempt completes the partial file and puts it in place.
func (t transfer) attempt(ctx context.Context) error {
	file, err := os.OpenFile(t.partial, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := t.receive(ctx, file); err != nil {
		return err
	}
	defer os.Remove(t.version)
	if t.verify != nil {
		if err := t.verify(file); err != nil {
			return errors.Join(err, os.Remove(t.partial))
		}
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return os.Rename(t.partial, t.path)
}

// receive appends what the file lacks, or starts it afresh if the server cannot continue it.
func (t transfer) receive(ctx context.Context, file *os.File) error {
	done, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	response, err := t.request(ctx, done)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	watchdog := time.AfterFunc(patience, func() { cancel(errSilent) })
	defer watchdog.Stop()
	switch status := response.StatusCode; {
	case status == http.StatusOK:
		done = 0
		if err := errors.Join(file.Truncate(0), os.WriteFile(t.version, []byte(versionOf(response)), 0o666)); err != nil {
			return err
		}
	case strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", done)):
	case status == http.StatusPartialContent || status == http.StatusRequestedRangeNotSatisfiable:
		return errors.Join(errCut, file.Truncate(0))
	default:
		return fmt.Errorf("the server answered %s", response.Status)
	}

	total := response.ContentLength
	if total >= 0 {
		total += done
	}
	_, err = io.Copy(file, watchedReader{response.Body, func(count int) {
		watchdog.Reset(patience)
		if done += int64(count); t.progress != nil {
			t.progress(t.name, done, total)
		}
	}})
	return err
}

func (t transfer) request(ctx context.Context, from int64) (*http.Response, error) {
	request, err := newRequest(ctx, http.MethodGet, t.url)
	if err != nil {
		return nil, err
	}
	// Only a version or a checksum can show that the two parts belong together.
	version, _ := os.ReadFile(t.version)
	if from > 0 && (len(version) > 0 || t.verify != nil) {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
		if t.verify == nil {
			request.Header.Set("If-Range", string(version))
		}
	}
	return t.client.Do(request)
}

func newRequest(ctx context.Context, method, url string) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err == nil {
		// Sizes, ranges and tags must be those of the file, not of a compressed form.
		request.Header.Set("Accept-Encoding", "identity")
		request.Header.Set("User-Agent", "soundbite")
	}
	return request, err
}

// versionOf returns a value for If-Range, which takes no weak tag.
func versionOf(response *http.Response) string {
	if tag := response.Header.Get("ETag"); strings.HasPrefix(tag, `"`) {
		return tag
	}
	return response.Header.Get("Last-Modified")
}

// watchedReader reports each read, and marks a failure as one that a new attempt may mend.
type watchedReader struct {
	source  io.Reader
	arrived func(count int)
}

func (r watchedReader) Read(buffer []byte) (int, error) {
	count, err := r.source.Read(buffer)
	r.arrived(count)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", errCut, err)
	}
	return count, err
}
