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

// Known is an encoder that users may want.
type Known struct{ Name, Description string }

// List returns some encoders. Any other of their families works too.
func List() []Known {
	return []Known{
		{Release, "wav2letter's gated ConvNet, as in Sertolli et al.; English recogniser"},
		{"facebook/wav2vec2-base-960h", "wav2vec 2.0, 12 blocks; English recogniser"},
		{"facebook/wav2vec2-xls-r-300m", "XLS-R, 24 blocks, many languages"},
		{"facebook/hubert-large-ll60k", "HuBERT, 24 blocks"},
		{"microsoft/wavlm-large", "WavLM, 24 blocks"},
		{"openai/whisper-tiny", "Whisper's encoder, 4 blocks, many languages"},
		{"openai/whisper-base", "Whisper's encoder, 6 blocks"},
		{"openai/whisper-small", "Whisper's encoder, 12 blocks"},
		{"openai/whisper-medium", "Whisper's encoder, 24 blocks"},
	}
}
