package wav2vec2

import (
	"cmp"
	"errors"
	"slices"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/part/weights"
	"soundbite/nn"
)

const version = 1

// Open reads the model in a folder. If it has a CTC head and a vocabulary, it is a recogniser.
//
// For a stored model, trainedOn lists the checksums that it holds. The model keeps the do_normalize that it
// was trained with, which is not always today's: version 1 preferred the other of the two preprocessor files.
func Open(dir string, trainedOn ...string) (encoder.Encoder, error) {
	c, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	network, err := open(dir, c)
	if err != nil || len(trainedOn) == 0 || slices.Contains(trainedOn, network.Info().Checksum) {
		return network, err
	}
	c.Input.Normalize = !c.Input.Normalize
	other, err := open(dir, c)
	if err != nil {
		return nil, errors.Join(err, network.Close())
	}
	if slices.Contains(trainedOn, other.Info().Checksum) {
		network, other = other, network
	}
	return network, other.Close()
}

func open(dir string, c config) (encoder.Encoder, error) {
	checkpoint, err := weights.Open(dir)
	if err != nil {
		return nil, err
	}
	n := newNetwork(checkpoint.Root(), c)
	n.About, n.Closer = encoder.Info{Family: c.ModelType, Version: version, MinSamples: c.span(1)}, checkpoint
	if n.Scores.Weight.Defined() {
		n.About.Alphabet, err = readAlphabet(dir, c)
	}
	if err = cmp.Or(err, checkpoint.Err()); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	n.About.Checksum = checkpoint.Checksum(c.identity())
	n.Describe(c.Width, c.hop(), windowSamples)
	return n, nil
}

// newNetwork takes the weights in an order on which the checksum depends.
func newNetwork(root weights.Module, c config) *transformer.Network {
	// A model with a head keeps the rest under its family's name.
	body := root
	if !body.Has("feature_projection.projection.weight") {
		body = body.Sub(c.ModelType)
	}
	// One normalisation comes either before all blocks or after them.
	norm, front := body.Sub("encoder.layer_norm").LayerNorm(c.Width, c.Epsilon), newFrontEnd(body, c)
	n := &transformer.Network{Front: front}
	if c.PreNorm {
		n.Final = norm
	} else {
		front.norm = norm
	}
	if root.Has("lm_head.weight") && !c.HeadAdapter {
		n.Scores = root.Sub("lm_head").Linear(c.Width, c.Tokens, nn.Identity)
	}
	for i := range c.Blocks {
		n.Blocks = append(n.Blocks, newBlock(body.Sub("encoder.layers", i), c))
	}
	if c.Buckets > 0 {
		front.bucketBias = body.Parameter("encoder.layers.0.attention.rel_attn_embed.weight", c.Buckets, c.Heads)
	}
	return n
}

func newBlock(m weights.Module, c config) transformer.Block {
	return transformer.Block{
		PreNorm:       c.PreNorm,
		Attention:     m.Sub("attention").Attention(c.Width, c.Heads),
		Gate:          newGate(m.Sub("attention"), c),
		AttentionNorm: m.Sub("layer_norm").LayerNorm(c.Width, c.Epsilon),
		Expand:        m.Sub("feed_forward.intermediate_dense").Linear(c.Width, c.Inner, nn.GELU),
		Contract:      m.Sub("feed_forward.output_dense").Linear(c.Inner, c.Width, nn.Identity),
		FeedNorm:      m.Sub("final_layer_norm").LayerNorm(c.Width, c.Epsilon),
	}
}
