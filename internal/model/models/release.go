package models

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"soundbite/internal/part/hub"
	"soundbite/internal/plumbing/disk"
)

// Release names wav2letter's gated ConvNet as flashlight released it. The Torch7 release is never
// fetched: its bucket was deleted, and anyone can take a deleted bucket's name.
const Release = "librispeech-glu"

const releaseURL = "https://dl.fbaipublicfiles.com/wav2letter/lexicon_free/librispeech/models/am/baseline_dev-clean%2Bother.bin"

// getRelease gives the download its name only once it has proved itself, as no checksum is published.
func (l Loader) getRelease(ctx context.Context) (string, error) {
	path := filepath.Join(l.Dir, Release+".bin")
	return path, disk.Once(ctx, path, path+".lock", func(bool) error { return l.downloadRelease(ctx, path) })
}

func (l Loader) downloadRelease(ctx context.Context, path string) error {
	unverified := filepath.Join(l.Dir, Release+".unverified.bin")
	downloads := l.Log.Downloads()
	err := hub.Download(ctx, cmp.Or(os.Getenv("SOUNDBITE_GLU_URL"), releaseURL), unverified, downloads.Report)
	downloads.Close()
	if err != nil {
		return fmt.Errorf("%w (SOUNDBITE_GLU_URL can name a mirror, and --encoder a checkpoint that you have)", err)
	}
	verdict, err := l.Verify(ctx, unverified)
	if err != nil {
		return fmt.Errorf("the download is not trusted: %w (delete %s to download it again, or pass that as --encoder to use it anyway)", err, unverified)
	}
	l.Log.Note("%s", strings.Replace(verdict, unverified, Release, 1))
	return os.Rename(unverified, path)
}
