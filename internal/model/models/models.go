package models

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"soundbite/encoder"
	"soundbite/encoder/glu"
	"soundbite/encoder/wav2vec2"
	"soundbite/encoder/whisper"
	"soundbite/internal/part/hub"
	"soundbite/internal/part/weights"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/progress"
	"soundbite/torch"
)

// splitForm separates a location from the suffix, if any, that names one of Whisper's forms.
func splitForm(location string) (string, whisper.Form) {
	for _, form := range whisper.Suffixes {
		if rest, found := strings.CutSuffix(location, string(form)); found {
			return rest, form
		}
	}
	return location, ""
}

var (
	hubName    = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*(@.+)?$`)
	checkpoint = regexp.MustCompile(`\.(bin|t7)$`)
)

// Loader fetches and opens encoders.
type Loader struct {
	// Dir holds the wav2letter release. Hugging Face models are in that hub's own cache.
	Dir     string
	Runtime *torch.Runtime
	Log     progress.Log
	// TrainedOn holds a stored model's checksums, if the encoders are for one.
	TrainedOn []string
	// TunedFrom, if set, is where the encoder that a fine-tuned one was made from has moved.
	TunedFrom string

	// underTuning keeps a model file from naming itself as its encoder.
	underTuning bool
}

// InForm gives a location one of Whisper's forms, unless it names one.
func InForm(location string, form whisper.Form) string {
	if _, own := splitForm(location); own != "" {
		return location
	}
	return location + string(form)
}

// Moved returns a new location for the same weights, in the form that the old one names.
func Moved(from, to string) string {
	_, form := splitForm(from)
	return InForm(to, form)
}

// Resolve returns a location that means the same from any folder. A relative path is taken to start in dir.
func Resolve(dir, location string) string {
	path, form := splitForm(location)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	path, err := filepath.Abs(path)
	if err != nil || !disk.Exists(path) || registeredAs(location) != nil {
		return location
	}
	return path + string(form)
}

// Get returns the file or folder of an encoder, which it downloads if need be.
func (l Loader) Get(ctx context.Context, location string) (string, error) {
	location, _ = splitForm(location)
	switch {
	case disk.Exists(location):
		return location, nil
	case location == Release:
		return l.getRelease(ctx)
	case hubName.MatchString(location) && !checkpoint.MatchString(location):
		downloads := l.Log.Downloads()
		defer downloads.Close()
		return hub.Snapshot(ctx, location, downloads.Report)
	}
	return "", fmt.Errorf("there is no encoder at %q (give a checkpoint, a model's folder, a Hugging Face name, or one from `soundbite models list`)", location)
}

// Open gets an encoder and reads its geometry.
func (l Loader) Open(ctx context.Context, location string) (encoder.Encoder, error) {
	if open := registeredAs(location); open != nil {
		return open()
	}
	path, err := l.Get(ctx, location)
	if err != nil {
		return nil, err
	}
	if tuned, err := l.openTuned(ctx, path); tuned != nil || err != nil {
		return tuned, err
	}
	kind, err := modelType(path)
	if err != nil {
		return nil, err
	}
	_, form := splitForm(location)
	switch {
	case kind == whisper.ModelType:
		return whisper.Open(path, form, filepath.Join(l.Dir, "padding"))
	case form != "" && form != whisper.Trimmed: // the others never pad
		return nil, fmt.Errorf("%s: only Whisper has the form %s", location, form)
	case kind == gatedConvNet:
		return glu.Open(path)
	case slices.Contains(wav2vec2.ModelTypes, kind):
		if path != location && weights.FirstIn(path, weights.PreprocessorFiles) == "" {
			l.Log.Note("The cache has no preprocessor settings for %s, so the waveform is normalised, as is transformers' default.", location)
		}
		return wav2vec2.Open(path, l.TrainedOn...)
	}
	return nil, fmt.Errorf("%s is a %q model; soundbite runs %s and %s", location, kind, strings.Join(wav2vec2.ModelTypes, ", "), whisper.ModelType)
}

// gatedConvNet is the type of any single file.
const gatedConvNet = "wav2letter checkpoint"

func modelType(path string) (string, error) {
	if disk.IsFolder(path) {
		return weights.ModelType(path)
	}
	return gatedConvNet, nil
}
