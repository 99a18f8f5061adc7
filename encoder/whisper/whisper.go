package whisper

import (
	"errors"
	"fmt"
	"path/filepath"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/part/weights"
	"soundbite/internal/plumbing/checksum"
	"soundbite/nn"
)

// ModelType is the model_type of config.json that Open accepts.
const ModelType = "whisper"

const (
	version = 1
	epsilon = 1e-5
	// maxPositions bounds a window at two minutes.
	maxPositions = 6000
	// The large models do best in later blocks than the others.
	largeBlocks = 32
)

// Form says what the network sees of the silence that filled its windows to 30 s in training.
type Form string

// The forms, which are the suffixes of an encoder's name.
const (
	// Stored attends to a summary of the silence, which is computed once.
	Stored Form = ""
	// Halved is Stored, with frames averaged in pairs after a quarter of the blocks, which halves the work of the rest.
	Halved Form = "@halved"
	// Padded computes all of the silence, as transformers does.
	Padded Form = "@padded"
	// Trimmed sees the audio alone.
	Trimmed Form = "@trimmed"
)

// Suffixes lists the forms that have one.
var Suffixes = []Form{Halved, Padded, Trimmed}

// Open reads the encoder in a folder. The Stored and Halved forms keep their summaries in cacheDir, unless that is empty.
func Open(dir string, form Form, cacheDir string) (encoder.Encoder, error) {
	c, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	if form == Halved && c.Positions%2 != 0 {
		return nil, fmt.Errorf("%s has windows of %d frames, which cannot be paired (leave out %s)", dir, c.Positions, Halved)
	}
	checkpoint, err := weights.Open(dir)
	if err != nil {
		return nil, err
	}
	// The checksum depends on the order in which weights are taken.
	body := findEncoder(checkpoint.Root())
	front := newFrontEnd(body, c)
	n := &transformer.Network{Front: front, Closing: body.Sub("layer_norm").LayerNorm(c.Width, epsilon), Closer: checkpoint}
	for i := range c.Blocks {
		n.Blocks = append(n.Blocks, newBlock(body.Sub("layers", i), c))
	}
	if err := checkpoint.Err(); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	n.About = encoder.Info{Family: ModelType, Version: version, MinSamples: fftSize, Checksum: checkpoint.Checksum(c.identity(), form == Padded)}
	switch form {
	case Stored, Halved:
		n.About.Checksum = checksum.Of(n.About.Checksum, "stored padding", marginRows, clusters, iterations, referenceShares)
		padded, whole := n.Copy(), *front
		padded.Front = &whole
		front.margin, front.padding = marginRows, newPadding(padded, body, c, cacheDir)
	case Trimmed:
		front.margin = 0
	}
	if form == Halved {
		n.Paired, n.About.Checksum = max(1, c.Blocks/4), checksum.Of(n.About.Checksum, "halved")
	}
	n.Describe(c.Width, frameSamples, c.Positions*frameSamples)
	if front.padding != nil && c.Blocks == largeBlocks {
		n.About.Default = encoder.Layers("block", c.Blocks, 18./largeBlocks, 26./largeBlocks)
	}
	return n, nil
}

func newBlock(m weights.Module, c config) transformer.Block {
	return transformer.Block{
		PreNorm:       true,
		Attention:     m.Sub("self_attn").Attention(c.Width, c.Heads),
		AttentionNorm: m.Sub("self_attn_layer_norm").LayerNorm(c.Width, epsilon),
		Expand:        m.Sub("fc1").Linear(c.Width, c.Inner, nn.GELU),
		Contract:      m.Sub("fc2").Linear(c.Inner, c.Width, nn.Identity),
		FeedNorm:      m.Sub("final_layer_norm").LayerNorm(c.Width, epsilon),
	}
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
		err = transformer.CheckSize(c.Blocks, c.Width, c.Heads, c.Inner)
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w", filepath.Join(dir, weights.ConfigFile), err)
	}
	return c, nil
}
