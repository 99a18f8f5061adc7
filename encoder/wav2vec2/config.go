package wav2vec2

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/part/weights"
	"soundbite/internal/plumbing/checksum"
)

// ModelTypes are the values of config.json's model_type that Open accepts.
var ModelTypes = []string{"wav2vec2", "hubert", "wavlm"}

// Limits on the convolutions, whose work can be far larger than their weights.
const (
	maxConvolutions = 32
	maxField        = encoder.SampleRate / 10
	minHop          = encoder.SampleRate / 100
	// maxSpread bounds the values that a convolution reads or writes for one sample of audio.
	maxSpread = 2048
)

// config holds what config.json says of the network.
type config struct {
	ModelType      string  `json:"model_type"`
	Blocks         int     `json:"num_hidden_layers"`
	Width          int     `json:"hidden_size"`
	Heads          int     `json:"num_attention_heads"`
	Inner          int     `json:"intermediate_size"`
	Epsilon        float64 `json:"layer_norm_eps"`
	PreNorm        bool    `json:"do_stable_layer_norm"`
	Activation     string  `json:"hidden_act"`
	Channels       []int   `json:"conv_dim"`
	Kernels        []int   `json:"conv_kernel"`
	Strides        []int   `json:"conv_stride"`
	ConvBias       bool    `json:"conv_bias"`
	ConvNorm       string  `json:"feat_extract_norm"`
	ConvActivation string  `json:"feat_extract_activation"`
	ProjectionNorm bool    `json:"feat_proj_layer_norm"`
	PositionKernel int     `json:"num_conv_pos_embeddings"`
	PositionGroups int     `json:"num_conv_pos_embedding_groups"`
	PositionNorm   bool    `json:"conv_pos_batch_norm"`
	Buckets        int     `json:"num_buckets"`
	MaxDistance    int     `json:"max_bucket_distance"`
	BlockAdapters  int     `json:"adapter_attn_dim"`
	HeadAdapter    bool    `json:"add_adapter"`
	Tokens         int     `json:"vocab_size"`
	Blank          int     `json:"pad_token_id"`

	Input struct {
		Normalize bool `json:"do_normalize"`
		Rate      int  `json:"sampling_rate"`
	} `json:"-"`
}

// identity goes into the checksum that model files hold, so its words never change.
func (c config) identity() checksum.Text {
	const input = `struct { Normalize bool "json:\"do_normalize\""; Rate int "json:\"sampling_rate\"" }`
	return checksum.Record("wav2vec2.config",
		"ModelType", c.ModelType, "Blocks", c.Blocks, "Width", c.Width, "Heads", c.Heads,
		"Inner", c.Inner, "Epsilon", c.Epsilon, "PreNorm", c.PreNorm, "Activation", c.Activation,
		"Channels", c.Channels, "Kernels", c.Kernels, "Strides", c.Strides, "ConvBias", c.ConvBias,
		"ConvNorm", c.ConvNorm, "ConvActivation", c.ConvActivation, "ProjectionNorm", c.ProjectionNorm, "PositionKernel", c.PositionKernel,
		"PositionGroups", c.PositionGroups, "PositionNorm", c.PositionNorm, "Buckets", c.Buckets, "MaxDistance", c.MaxDistance,
		"BlockAdapters", c.BlockAdapters, "HeadAdapter", c.HeadAdapter, "Tokens", c.Tokens, "Blank", c.Blank,
		"Input", checksum.Record(input, "Normalize", c.Input.Normalize, "Rate", c.Input.Rate))
}

// readConfig starts from transformers' defaults, which a saved file may leave out.
func readConfig(dir string) (config, error) {
	c := config{
		Blocks: 12, Width: 768, Heads: 12, Inner: 3072, Epsilon: 1e-5, Activation: "gelu",
		Channels: slices.Repeat([]int{512}, 7), Kernels: []int{10, 3, 3, 3, 3, 2, 2}, Strides: []int{5, 2, 2, 2, 2, 2, 2},
		ConvNorm: "group", ConvActivation: "gelu", ProjectionNorm: true,
		PositionKernel: 128, PositionGroups: 16, Buckets: 320, MaxDistance: 800, Tokens: 32,
	}
	c.Input.Normalize, c.Input.Rate = true, encoder.SampleRate
	if err := errors.Join(weights.ReadJSON(dir, weights.ConfigFile, &c), weights.ReadPreprocessor(dir, &c.Input)); err != nil {
		return c, err
	}
	// Only one family heeds each of these.
	c.ProjectionNorm = c.ProjectionNorm || c.ModelType != "hubert"
	if c.ModelType != "wavlm" {
		c.Buckets, c.MaxDistance = 0, 0
	}
	if err := errors.Join(c.checkSupported(), c.checkConvolutions(), transformer.CheckSize(c.Blocks, c.Width, c.Heads, c.Inner)); err != nil {
		return c, fmt.Errorf("%s: %w", filepath.Join(dir, weights.ConfigFile), err)
	}
	return c, nil
}

func (c config) checkSupported() error {
	switch {
	case !slices.Contains(ModelTypes, c.ModelType):
		return fmt.Errorf("model_type is %q, and not one of %v", c.ModelType, ModelTypes)
	case c.Activation != "gelu" || c.ConvActivation != "gelu":
		return fmt.Errorf("the activations are %q and %q, but only gelu is supported", c.Activation, c.ConvActivation)
	case c.ConvNorm != "group" && c.ConvNorm != "layer":
		return fmt.Errorf("feat_extract_norm is %q, and not group or layer", c.ConvNorm)
	case c.BlockAdapters != 0 || c.PositionNorm:
		return errors.New("models with adapter_attn_dim or conv_pos_batch_norm are not supported")
	case c.Buckets != 0 && (c.Buckets < 4 || c.MaxDistance <= c.Buckets/4):
		return fmt.Errorf("%d buckets cannot cover distances up to %d", c.Buckets, c.MaxDistance)
	case c.Input.Rate != encoder.SampleRate:
		return fmt.Errorf("the model takes audio at %d Hz, but only %d Hz is supported", c.Input.Rate, encoder.SampleRate)
	}
	return nil
}

func (c config) checkConvolutions() error {
	count := len(c.Channels)
	if count < 1 || count > maxConvolutions || len(c.Kernels) != count || len(c.Strides) != count {
		return fmt.Errorf("conv_dim, conv_kernel and conv_stride must list the same 1 to %d layers", maxConvolutions)
	}
	in, hop := 1, 1
	for i, out := range c.Channels {
		kernel, stride := c.Kernels[i], c.Strides[i]
		if out < 1 || stride < 1 || stride > kernel || kernel > maxField || c.field(0, i+1) > maxField {
			return fmt.Errorf("convolution %d is empty, skips input, or reaches past the limit of %d samples", i, maxField)
		}
		if hop *= stride; max(out, in*kernel) > maxSpread*hop {
			return fmt.Errorf("convolution %d is past the limit of %d values for each sample", i, maxSpread)
		}
		in = out
	}
	if hop < minHop {
		return fmt.Errorf("frames are %d samples apart, below the limit of %d", hop, minHop)
	}
	if c.PositionKernel < 1 || c.PositionGroups < 1 || c.Width%c.PositionGroups != 0 {
		return fmt.Errorf("no positional convolution has %d taps and %d groups at width %d", c.PositionKernel, c.PositionGroups, c.Width)
	}
	return nil
}

// field returns how many inputs of convolution first make one output of the one before end.
func (c config) field(first, end int) int {
	inputs := 1
	for i := end - 1; i >= first; i-- {
		inputs = (inputs-1)*c.Strides[i] + c.Kernels[i]
	}
	return inputs
}

// span returns the samples that make so many frames.
func (c config) span(frames int) int { return (frames-1)*c.hop() + c.field(0, len(c.Kernels)) }

// hop returns the samples between frames.
func (c config) hop() int {
	samples := 1
	for _, stride := range c.Strides {
		samples *= stride
	}
	return samples
}
