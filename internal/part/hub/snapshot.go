package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"soundbite/internal/part/weights"
	"soundbite/internal/plumbing/disk"
)

// namePattern matches a model and, after @, a revision.
var namePattern = regexp.MustCompile(`^((?:\w[\w.-]{0,95}/)?\w[\w.-]{0,95})(?:@(\w[\w./-]{0,200}))?$`)

// briefly is how long a model whose weights are cached waits for the hub to speak of its other files.
const briefly = 10 * time.Second

// Snapshot returns the folder of a model such as facebook/wav2vec2-base-960h, after downloading
// those files that an encoder needs and the cache lacks. The name may end in @ and a branch, a tag or a
// commit. A cached model is never updated, and needs no network.
func Snapshot(ctx context.Context, name string, progress Progress) (dir string, err error) {
	parts := namePattern.FindStringSubmatch(name)
	if parts == nil || strings.Contains(parts[1], "--") || strings.Contains(name, "..") {
		return "", fmt.Errorf("%q is not the name of a hub model, such as facebook/wav2vec2-base-960h", name)
	}
	s := snapshot{model: parts[1], revision: cmp.Or(parts[2], "main"), progress: progress}
	if s.cache, err = cacheDir(); err != nil {
		return "", err
	}
	if s.server, err = newServer(); err != nil {
		return "", err
	}
	for _, step := range []func(context.Context) error{s.findCommit, s.fetchConfig, s.fetchSettings, s.fetchWeights} {
		if err := step(ctx); err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
	}
	return s.dir(), nil
}

// snapshot is one commit of a model in the cache.
type snapshot struct {
	server                         *server
	cache, model, revision, commit string
	progress                       Progress
}

func (s *snapshot) folder() string { return "models--" + strings.ReplaceAll(s.model, "/", "--") }

func (s *snapshot) path(parts ...string) string {
	return filepath.Join(s.cache, s.folder(), filepath.Join(parts...))
}

func (s *snapshot) dir() string { return s.path("snapshots", s.commit) }

func (s *snapshot) findCommit(ctx context.Context) error {
	ref := s.path("refs", s.revision)
	known, _ := os.ReadFile(ref)
	if s.commit = cmp.Or(strings.TrimSpace(string(known)), s.revision); commitPattern.MatchString(s.commit) {
		return nil
	}
	remote, err := s.server.describe(ctx, s.model, s.revision, weights.ConfigFile)
	if s.commit = remote.commit; s.commit != "" {
		return disk.WriteBytes(ref, []byte(s.commit))
	}
	if errors.Is(err, errAbsent) {
		return errors.New("no such folder, and no such model or revision on the hub (check the name)")
	}
	return err
}

func (s *snapshot) fetchConfig(ctx context.Context) error {
	err := s.fetch(ctx, weights.ConfigFile)
	if errors.Is(err, errAbsent) && s.fetch(ctx, weights.AdapterFile) == nil {
		return weights.ErrAdapter
	}
	return err
}

// fetchSettings fetches the files that a model may lack. transformers' AutoModel caches none of them, and
// what it cached must work when the hub cannot be asked.
func (s *snapshot) fetchSettings(ctx context.Context) error {
	var config struct{ Architectures []string }
	if err := weights.ReadJSON(s.dir(), weights.ConfigFile, &config); err != nil {
		return err
	}
	files := weights.PreprocessorFiles
	if slices.ContainsFunc(config.Architectures, func(name string) bool { return strings.HasSuffix(name, "ForCTC") }) {
		files = slices.Concat(files, []string{weights.VocabularyFile, weights.TokenizerFile})
	}
	cached, asking := weights.FirstIn(s.dir(), weights.EntryFiles) != "", ctx
	if cached {
		var cancel context.CancelFunc
		asking, cancel = context.WithTimeout(ctx, briefly)
		defer cancel()
	}
	for _, file := range files {
		if err := s.fetch(asking, file); err != nil && !errors.Is(err, errAbsent) && !cached {
			return err
		}
	}
	return ctx.Err()
}

func (s *snapshot) fetchWeights(ctx context.Context) error {
	entry, err := s.fetchOneOf(ctx, weights.EntryFiles)
	if err != nil {
		return err
	}
	shards, err := weights.Shards(s.dir(), entry)
	if err != nil {
		return err
	}
	for _, shard := range shards {
		if err := s.fetch(ctx, shard); err != nil {
			return err
		}
	}
	return nil
}

// fetchOneOf returns the first of the files that is cached, or else the first that the hub has.
func (s *snapshot) fetchOneOf(ctx context.Context, files []string) (string, error) {
	if cached := weights.FirstIn(s.dir(), files); cached != "" {
		return cached, nil
	}
	for _, file := range files {
		if err := s.fetch(ctx, file); !errors.Is(err, errAbsent) {
			return file, err
		}
	}
	return "", fmt.Errorf("%s: %w", strings.Join(files, " or "), errAbsent)
}

// fetch puts a file in the snapshot, or remembers that the commit has none.
func (s *snapshot) fetch(ctx context.Context, file string) error {
	if disk.Exists(filepath.Join(s.dir(), file)) {
		return nil
	}
	absence := s.path(".no_exist", s.commit, file)
	if disk.Exists(absence) {
		return fmt.Errorf("%s: %w", file, errAbsent)
	}
	remote, err := s.server.describe(ctx, s.model, s.commit, file)
	if errors.Is(err, errNoEntry) && remote.commit == s.commit {
		_ = disk.WriteBytes(absence, nil) // a read-only cache only has to ask again
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	err = transfer{
		client: &http.Client{Transport: s.server}, url: remote.url, verify: remote.verify,
		path: s.path("blobs", remote.hash), lock: filepath.Join(s.cache, ".locks", s.folder(), remote.hash+".lock"),
		name: file, progress: s.progress,
	}.run(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir(), 0o777); err != nil {
		return err
	}
	return renameio.Symlink(filepath.Join("..", "..", "blobs", remote.hash), filepath.Join(s.dir(), file))
}
