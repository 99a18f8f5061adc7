package wav2vec2

import (
	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/weights"
)

const version = 1

// Final is the tap after the normalisation with which a pre-norm network ends: last_hidden_state.
const Final = "final"

var blockNames = transformer.Names{
	Attention: "attention", AttentionNorm: "layer_norm",
	Expand: "feed_forward.intermediate_dense", Contract: "feed_forward.output_dense", FeedNorm: "final_layer_norm",
}

// Open reads the model in a folder. If it has a CTC head and a vocabulary, it is a recogniser.
func Open(dir string) (encoder.Encoder, error) {
	c, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	checkpoint, err := weights.Open(dir)
	if err != nil {
		return nil, err
	}
	// A model with a head keeps the rest under its family's name.
	body := checkpoint.Root()
	if !body.Has("feature_projection.projection.weight") {
		body = body.Sub(c.ModelType)
	}
	design := newDesign(body, c)
	info := encoder.Info{Family: c.ModelType, Version: version, MinSamples: c.field(0, len(c.Kernels))}
	if head := checkpoint.Root().Sub("lm_head"); head.Has("weight") && !c.HeadAdapter {
		if info.Alphabet, err = addHead(&design, head, dir, c); err != nil {
			_ = checkpoint.Close()
			return nil, err
		}
	}
	return transformer.New(checkpoint, design, info, c.identity())
}

func newDesign(body weights.Module, c config) transformer.Design {
	// One normalisation comes either before all blocks or after them.
	norm := transformer.NewNorm(body.Sub("encoder.layer_norm"), c.Width, c.Epsilon)
	front := newFrontEnd(body, c)
	design := transformer.Design{
		Geometry: c.geometry(), Front: front, Layers: body.Sub("encoder.layers"), Names: blockNames,
		Closing: transformer.Identity, Step: c.hop(), Reach: windowSamples,
	}
	if c.PreNorm {
		design.Tail = []transformer.Stage{{Tap: Final, Width: c.Width, Forward: norm}}
	} else {
		front.norm = norm
	}
	return design
}
