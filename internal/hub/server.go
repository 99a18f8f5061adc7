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
	"slices"
	"strings"
)

var (
	errAbsent  = errors.New("the hub has no such file")
	errOffline = errors.New("not in the cache, and HF_HUB_OFFLINE is set (unset it to download)")

	commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)
	hashPattern   = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// server is the hub that the environment names.
type server struct {
	endpoint *url.URL
	token    string
	offline  bool
}

func newServer() (*server, error) {
	address := cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co")
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" {
		return nil, fmt.Errorf("HF_ENDPOINT is %q, which is not a URL such as https://huggingface.co", address)
	}
	offline := slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE")))
	return &server{endpoint, strings.TrimSpace(os.Getenv("HF_TOKEN")), offline}, nil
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
	return http.DefaultTransport.RoundTrip(request)
}

// remoteFile is what the hub says of a file.
type remoteFile struct{ url, commit, hash string }

func (s *server) describe(ctx context.Context, model, revision, file string) (remoteFile, error) {
	if s.offline {
		return remoteFile{}, errOffline
	}
	address := s.endpoint.JoinPath(model, "resolve", revision, file).String()
	response, err := s.head(ctx, address)
	if err != nil {
		return remoteFile{}, fmt.Errorf("%w (check the network, or give the model's folder)", err)
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusNotFound:
		return remoteFile{}, errAbsent
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return remoteFile{}, fmt.Errorf("the hub answered %s (check the name; a private or gated model needs HF_TOKEN)", response.Status)
	case status >= http.StatusBadRequest:
		return remoteFile{}, fmt.Errorf("the hub answered %s (try again later)", response.Status)
	}
	tag := cmp.Or(response.Header.Get("X-Linked-Etag"), response.Header.Get("ETag"))
	found := remoteFile{address, response.Header.Get("X-Repo-Commit"), strings.Trim(strings.TrimPrefix(tag, "W/"), `"`)}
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
	client := http.Client{Transport: s, Timeout: patience, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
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
