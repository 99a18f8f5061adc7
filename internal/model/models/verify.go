package models

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"

	"soundbite/asr"
	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/matrix"
)

// synthetic is spokenText in Piper's en_US-ljspeech-medium voice, which was trained on public-domain speech.
//
//go:embed synthetic.flac
var synthetic []byte

var spokenText = "the old man walked down to the river in the morning and he sat there for a long time"

// maxErrorRate, in characters, lies far from both a working recogniser's and random weights'.
const maxErrorRate = 0.25

// Verify proves a recogniser's weights by transcribing a synthetic English clip, and returns what it found.
// Of any other encoder it can only show that the clip runs through.
func (l Loader) Verify(ctx context.Context, location string) (verdict string, err error) {
	network, err := l.Open(ctx, location)
	if err != nil {
		return "", err
	}
	defer network.Close()
	info := network.Info()
	tap := info.Taps[len(info.Taps)-1].Name
	if info.Alphabet != nil {
		tap = encoder.Scores
	}
	frames, err := l.encodeClip(ctx, network, tap)
	switch {
	case err != nil:
		return "", err
	case !frames.Finite():
		return "", fmt.Errorf("%s gives values that are not finite at %s", location, tap)
	case info.Alphabet == nil:
		return fmt.Sprintf("%s runs and gives finite values. It has no letter scores, so no transcript can prove its weights.", location), nil
	}
	decoder, err := asr.NewDecoder(*info.Alphabet, asr.Options{})
	if err != nil {
		return "", err
	}
	spoken, heard := decoder.Normalise(spokenText), decoder.Decode(frames).Text
	rate := asr.CharacterErrors(spoken, heard).Rate()
	verdict = fmt.Sprintf("for %q it heard %q, with %.0f%% of characters wrong", spoken, heard, 100*rate)
	if rate > maxErrorRate {
		return "", fmt.Errorf("%s failed verification on English speech: %s", location, verdict)
	}
	return fmt.Sprintf("%s is verified: %s.", location, verdict), nil
}

func (l Loader) encodeClip(ctx context.Context, network encoder.Encoder, tap string) (frames matrix.Dense, err error) {
	file, err := os.CreateTemp("", "soundbite-*.flac")
	if err != nil {
		return frames, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(synthetic)
	if err := errors.Join(err, file.Close()); err != nil {
		return frames, fmt.Errorf("cannot write the test clip: %w (set TMPDIR to a folder with room)", err)
	}
	samples, err := audio.Read(ctx, audio.Segment{Path: file.Name()}, encoder.SampleRate)
	if err != nil {
		return frames, err
	}
	err = l.Runtime.Run(func() error {
		network.Encode(encoder.Batch{Clips: [][]float32{samples}, Taps: []string{tap}}, func(piece encoder.Piece) {
			frames = matrix.Stack(frames, piece.Frames.Matrix())
		})
		return nil
	})
	return frames, err
}
