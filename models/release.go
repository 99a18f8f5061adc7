package models

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"soundbite/internal/hub"
)

// Release names wav2letter's gated ConvNet as flashlight released it. The Torch7 release is never
// fetched: its bucket was deleted, and anyone can take a deleted bucket's name.
const Release = "librispeech-glu"

const releaseURL = "https://dl.fbaipublicfiles.com/wav2letter/lexicon_free/librispeech/models/am/baseline_dev-clean%2Bother.bin"

// getRelease gives the download its name only once it has proved itself, as no checksum is published.
func (s Shelf) getRelease(ctx context.Context) (string, error) {
	path := filepath.Join(s.Dir, Release+".bin")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	unverified := filepath.Join(s.Dir, Release+".unverified.bin")
	report, finish := s.Log.Downloads()
	err := hub.Download(ctx, cmp.Or(os.Getenv("SOUNDBITE_GLU_URL"), releaseURL), unverified, report)
	if finish(); err != nil {
		return "", fmt.Errorf("%w (SOUNDBITE_GLU_URL can name a mirror, and --encoder a checkpoint that you have)", err)
	}
	verdict, err := s.Verify(ctx, unverified)
	if err != nil {
		return "", fmt.Errorf("the download is not trusted: %w (delete it to download again, or pass its path as --encoder to use it anyway)", err)
	}
	s.Log.Note("%s", verdict)
	if err := os.Rename(unverified, path); err != nil && !os.IsNotExist(err) { // another process may have been first
		return "", err
	}
	return path, nil
}
