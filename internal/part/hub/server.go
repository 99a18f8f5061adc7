package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
)

var (
	// ErrUnreachable says that a file is not in the cache, and that the hub cannot be asked for it.
	ErrUnreachable = errors.New("not in the cache")

	errAbsent = errors.New("the hub has no such file")
	// errNoEntry is the hub's own word that a commit lacks a file. Any proxy can send a plain 404.
	errNoEntry = fmt.Errorf("%w", errAbsent)
	errOffline = fmt.Errorf("%w, and HF_HUB_OFFLINE is set (unset it to download)", ErrUnreachable)

	commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)
	hashPattern   = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// server is the hub that the environment names.
type server struct {
	endpoint  *url.URL
	token     string
	offline   bool
	transport http.RoundTripper
}

func newServer() (*server, error) {
	address := cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co")
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" {
		return nil, fmt.Errorf("HF_ENDPOINT is %q, which is not a URL such as https://huggingface.co", address)
	}
	return &server{endpoint, token(), isOffline(), retrying()}, nil
}

func (s *server) serves(address *url.URL) bool {
	return address.Scheme == s.endpoint.Scheme && address.Host == s.endpoint.Host
}

// RoundTrip adds the token to requests for the hub alone. Left to net/http, it would follow
// redirects to subdomains and other ports.
func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	if s.token != "" && s.serves(request.URL) {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	return s.transport.RoundTrip(request)
}

// remoteFile is what the hub says of a file.
type remoteFile struct{ url, commit, hash string }

func (s *server) describe(ctx context.Context, model, revision, file string) (remoteFile, error) {
	if s.offline {
		return remoteFile{}, errOffline
	}
	address := s.endpoint.JoinPath(model, "resolve", url.PathEscape(revision), file).String()
	response, err := s.head(ctx, address)
	if err != nil {
		return remoteFile{}, fmt.Errorf("%w, and the hub does not answer: %w (check the network, or give the model's folder)", ErrUnreachable, err)
	}
	defer response.Body.Close()
	cause, commit := response.Header.Get("X-Error-Code"), response.Header.Get("X-Repo-Commit")
	switch status := response.StatusCode; {
	case cause == "RevisionNotFound":
		return remoteFile{}, fmt.Errorf("the hub has no revision %q (after @, give a branch, a tag or a whole commit)", revision)
	case cause == "EntryNotFound" && commitPattern.MatchString(commit):
		return remoteFile{commit: commit}, errNoEntry
	case status == http.StatusNotFound:
		return remoteFile{}, errAbsent
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return remoteFile{}, fmt.Errorf("the hub answered %s (check the name; a private or gated model needs HF_TOKEN or `hf auth login`)", response.Status)
	case status >= http.StatusBadRequest:
		return remoteFile{}, fmt.Errorf("the hub answered %s (try again later)", response.Status)
	}
	tag := cmp.Or(response.Header.Get("X-Linked-Etag"), response.Header.Get("ETag"))
	found := remoteFile{address, commit, strings.Trim(strings.TrimPrefix(tag, "W/"), `"`)}
	// Both become file names.
	if !commitPattern.MatchString(found.commit) || !hashPattern.MatchString(found.hash) {
		return remoteFile{}, fmt.Errorf("%s gave no valid commit and checksum (is HF_ENDPOINT a model hub?)", s.endpoint.Host)
	}
	return found, nil
}

// head stops at a redirect to the hub's storage, because that answer holds the commit and the hash.
func (s *server) head(ctx context.Context, address string) (*http.Response, error) {
	request, err := newRequest(ctx, http.MethodHead, address)
	if err != nil {
		return nil, err
	}
	client := http.Client{Transport: s, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if next.Response.Header.Get("X-Linked-Etag") != "" || len(earlier) > 10 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	return client.Do(request)
}

// verify checks content against the hash: SHA-256 for a large file, git's blob id for a small one.
func (f remoteFile) verify(file *os.File) error {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	digest := sha256.New()
	if len(f.hash) == 2*sha1.Size {
		digest = sha1.New()
		fmt.Fprintf(digest, "blob %d\x00", size)
	}
	if _, err := io.Copy(digest, io.NewSectionReader(file, 0, size)); err != nil {
		return err
	}
	if hex.EncodeToString(digest.Sum(nil)) != f.hash {
		return errDamaged
	}
	return nil
}
