package models

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"soundbite/internal/hub"
)

// Release names wav2letter's gated ConvNet as flashlight released it. The Torch7 release is never
// fetched: its bucket was deleted, and anyone can take a deleted bucket's name.
const Release = "librispeech-glu"

const releaseURL = "https://dl.fbaipublicfiles.com/wav2letter/lexicon_free/librispeech/models/am/baseline_dev-clean%2Bother.bin"

// getRelease gives the download its name only once it has proved itself, as no checksum is published.
// Processes that want it at once take turns, so that one downloads it.
func (s Shelf) getRelease(ctx context.Context) (string, error) {
	path := filepath.Join(s.Dir, Release+".bin")
	if exists(path) {
		return path, nil
	}
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return "", err
	}
	lock := flock.New(path+".lock", flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("waiting for %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	if exists(path) {
		return path, nil
	}
	return path, s.downloadRelease(ctx, path)
}

func (s Shelf) downloadRelease(ctx context.Context, path string) error {
	unverified := filepath.Join(s.Dir, Release+".unverified.bin")
	downloads := s.Log.Downloads()
	err := hub.Download(ctx, cmp.Or(os.Getenv("SOUNDBITE_GLU_URL"), releaseURL), unverified, downloads.Report)
	downloads.Close()
	if err != nil {
		return fmt.Errorf("%w (SOUNDBITE_GLU_URL can name a mirror, and --encoder a checkpoint that you have)", err)
	}
	verdict, err := s.Verify(ctx, unverified)
	if err != nil {
		return fmt.Errorf("the download is not trusted: %w (delete %s to download it again, or pass that as --encoder to use it anyway)", err, unverified)
	}
	s.Log.Note("%s", strings.Replace(verdict, unverified, Release, 1))
	return os.Rename(unverified, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
