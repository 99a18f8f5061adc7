package whisper

import (
	"errors"
	"fmt"
	"path/filepath"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/checksum"
	"soundbite/internal/weights"
)

// ModelType is the model_type of config.json that Open accepts.
const ModelType = "whisper"

const (
	version = 1
	epsilon = 1e-5
	// maxPositions bounds a window at two minutes.
	maxPositions = 6000
)

var blockNames = transformer.Names{
	Attention: "self_attn", AttentionNorm: "self_attn_layer_norm",
	Expand: "fc1", Contract: "fc2", FeedNorm: "final_layer_norm",
}

// Open reads the encoder in a folder. If padded, every window is filled to 30 s with silence, as
// in training. Otherwise the network sees the audio alone, which is much less work for short clips.
func Open(dir string, padded bool) (encoder.Encoder, error) {
	c, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	checkpoint, err := weights.Open(dir)
	if err != nil {
		return nil, err
	}
	body := findEncoder(checkpoint.Root())
	design := transformer.Design{
		Geometry: c.geometry(), Front: newFrontEnd(body, c, padded), Layers: body.Sub("layers"), Names: blockNames,
		Closing: transformer.NewNorm(body.Sub("layer_norm"), c.Width, epsilon), Step: frameSamples, Reach: c.Positions * frameSamples,
	}
	return transformer.New(checkpoint, design, encoder.Info{Family: ModelType, Version: version, MinSamples: fftSize}, c.identity(), padded)
}

// findEncoder allows for a saved encoder, a saved model, and a saved model with a head.
func findEncoder(root weights.Module) weights.Module {
	for _, m := range []weights.Module{root, root.Sub("encoder")} {
		if m.Has("conv1.weight") {
			return m
		}
	}
	return root.Sub("model.encoder")
}

// config holds what config.json says of the encoder.
type config struct {
	ModelType  string `json:"model_type"`
	Blocks     int    `json:"encoder_layers"`
	Width      int    `json:"d_model"`
	Heads      int    `json:"encoder_attention_heads"`
	Inner      int    `json:"encoder_ffn_dim"`
	Activation string `json:"activation_function"`
	Bands      int    `json:"num_mel_bins"`
	Positions  int    `json:"max_source_positions"`
}

// identity goes into the checksum that model files hold, so its words never change.
func (c config) identity() checksum.Text {
	return checksum.Record("whisper.config", "ModelType", c.ModelType, "Blocks", c.Blocks, "Width", c.Width, "Heads", c.Heads,
		"Inner", c.Inner, "Activation", c.Activation, "Bands", c.Bands, "Positions", c.Positions)
}

// spectrogramSettings are the same in every Whisper model.
type spectrogramSettings struct {
	Rate int `json:"sampling_rate"`
	Size int `json:"n_fft"`
	Hop  int `json:"hop_length"`
}

// readConfig starts from transformers' defaults, which a saved file may leave out.
func readConfig(dir string) (config, error) {
	c := config{Blocks: 4, Width: 384, Heads: 6, Inner: 1536, Activation: "gelu", Bands: 80, Positions: 1500}
	usual := spectrogramSettings{encoder.SampleRate, fftSize, hop}
	input := usual
	err := errors.Join(weights.ReadJSON(dir, weights.ConfigFile, &c), weights.ReadPreprocessor(dir, &input))
	switch {
	case err != nil:
		return c, err
	case c.ModelType != ModelType:
		err = fmt.Errorf("model_type is %q, and not %s", c.ModelType, ModelType)
	case c.Activation != "gelu":
		err = fmt.Errorf("the activation is %q, but only gelu is supported", c.Activation)
	case input != usual:
		err = fmt.Errorf("the model's spectrogram has %+v, but only %+v is supported", input, usual)
	case c.Bands < 1 || c.Bands > bins || c.Positions < 2 || c.Positions > maxPositions:
		err = fmt.Errorf("%d mel bands and %d positions, and not 1 to %d and 2 to %d", c.Bands, c.Positions, bins, maxPositions)
	default:
		err = c.geometry().Check()
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w", filepath.Join(dir, weights.ConfigFile), err)
	}
	return c, nil
}

func (c config) geometry() transformer.Geometry {
	return transformer.Geometry{Blocks: c.Blocks, Width: c.Width, Heads: c.Heads, Inner: c.Inner, Epsilon: epsilon, PreNorm: true}
}
