package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"soundbite/internal/disk"
	"soundbite/internal/weights"
)

var namePattern = regexp.MustCompile(`^(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}$`)

// Snapshot returns the folder of a model such as facebook/wav2vec2-base-960h, after downloading
// those files that an encoder needs and the cache lacks. A cached model is never updated, and
// needs no network.
func Snapshot(ctx context.Context, name string, progress Progress) (dir string, err error) {
	if !namePattern.MatchString(name) || strings.Contains(name, "--") || strings.Contains(name, "..") {
		return "", fmt.Errorf("%q is not the name of a hub model, such as facebook/wav2vec2-base-960h", name)
	}
	s := snapshot{model: name, progress: progress}
	if s.cache, err = cacheDir(); err != nil {
		return "", err
	}
	if s.server, err = newServer(); err != nil {
		return "", err
	}
	for _, step := range []func(context.Context) error{s.findCommit, s.fetchSettings, s.fetchWeights} {
		if err := step(ctx); err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
	}
	return s.dir(), nil
}

func cacheDir() (string, error) {
	for _, place := range [][]string{{"HF_HUB_CACHE"}, {"HF_HOME", "hub"}, {"XDG_CACHE_HOME", "huggingface", "hub"}} {
		if root := os.Getenv(place[0]); root != "" {
			if rest, found := strings.CutPrefix(root, "~/"); found {
				root = filepath.Join(os.Getenv("HOME"), rest)
			}
			return filepath.Join(root, filepath.Join(place[1:]...)), nil
		}
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no folder for models: %w (set HF_HOME)", err)
	}
	return filepath.Join(home, ".cache", "huggingface", "hub"), nil
}

// snapshot is one commit of a model in the cache.
type snapshot struct {
	server               *server
	cache, model, commit string
	progress             Progress
}

func (s *snapshot) folder() string { return "models--" + strings.ReplaceAll(s.model, "/", "--") }

func (s *snapshot) path(parts ...string) string {
	return filepath.Join(s.cache, s.folder(), filepath.Join(parts...))
}

func (s *snapshot) dir() string { return s.path("snapshots", s.commit) }

func (s *snapshot) has(file string) bool { return disk.Exists(filepath.Join(s.dir(), file)) }

func (s *snapshot) findCommit(ctx context.Context) error {
	ref := s.path("refs", "main")
	if known, err := os.ReadFile(ref); err == nil && commitPattern.Match(known) {
		s.commit = string(known)
		return nil
	}
	remote, err := s.server.describe(ctx, s.model, "main", weights.ConfigFile)
	if errors.Is(err, errAbsent) {
		return errors.New("no such folder, and no such model on the hub (check the name)")
	} else if err != nil {
		return err
	}
	s.commit = remote.commit
	return disk.WriteBytes(ref, []byte(s.commit))
}

func (s *snapshot) fetchSettings(ctx context.Context) error {
	if err := s.fetch(ctx, weights.ConfigFile); err != nil {
		return err
	}
	if _, err := s.fetchOneOf(ctx, weights.PreprocessorFiles); err != nil && !errors.Is(err, errAbsent) {
		return err
	}
	var config struct{ Architectures []string }
	if err := weights.ReadJSON(s.dir(), weights.ConfigFile, &config); err != nil {
		return err
	}
	if !slices.ContainsFunc(config.Architectures, func(name string) bool { return strings.HasSuffix(name, "ForCTC") }) {
		return nil
	}
	for _, file := range []string{weights.VocabularyFile, weights.TokenizerFile} {
		// Without these a recogniser is still an encoder.
		if err := s.fetch(ctx, file); err != nil && !errors.Is(err, errAbsent) && !errors.Is(err, errOffline) {
			return err
		}
	}
	return nil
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
	if i := slices.IndexFunc(files, s.has); i >= 0 {
		return files[i], nil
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
	if s.has(file) {
		return nil
	}
	absence := s.path(".no_exist", s.commit, file)
	if disk.Exists(absence) {
		return fmt.Errorf("%s: %w", file, errAbsent)
	}
	remote, err := s.server.describe(ctx, s.model, s.commit, file)
	if errors.Is(err, errAbsent) {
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
