package finetune

import (
	"errors"
	"strings"

	"soundbite/encoder"
	"soundbite/encoder/glu"
	"soundbite/encoder/transformer"
	"soundbite/internal/plumbing/lists"
	"soundbite/nn"
	"soundbite/torch"
)

// network is an encoder that can be tuned. A depth is a tap's place in Info().Taps.
type network interface {
	encoder.Encoder
	// Forward computes a tap from the one before it, for sequences of so many rows, and Lengths gives the new rows.
	Forward(depth int, x torch.Tensor, lengths []int) torch.Tensor
	Lengths(depth int, lengths []int) []int
	// Margin is how many of a sequence's rows come before those of its audio.
	Margin(depth int) int
	// Stride is how many frames of the first tap make one.
	Stride(depth int) int
	// weights are those of the block or convolution that ends in a tap, if there is one.
	weights(depth int) []*nn.Parameter
	// sequences describes what the network sees at once of a clip, at a tap with its padding kept.
	sequences(depth int, clip []float32) []span
}

// span is the rows of a sequence, and how many of them are the audio's.
type span struct{ rows, kept int }

// copyOf returns a network whose weights can be replaced, or nil.
func copyOf(e encoder.Encoder) network {
	switch n := e.(type) {
	case *transformer.Network:
		return blocks{n.Copy()}
	case *glu.Network:
		return convolutions{n.Copy()}
	}
	return nil
}

var errUntunable = errors.New("only a transformer or gated ConvNet that is not yet fine-tuned can be fine-tuned")

type blocks struct{ *transformer.Network }

func (blocks) Margin(int) int { return 0 }

func (n blocks) Lengths(depth int, lengths []int) []int {
	return lists.Map(lengths, func(length int) int { return encoder.CeilDiv(length, n.Stride(depth)/n.Stride(depth-1)) })
}

func (n blocks) weights(depth int) []*nn.Parameter {
	if depth < 1 || depth > len(n.Blocks) {
		return nil
	}
	weights := nn.Parameters(&n.Blocks[depth-1])
	for _, p := range weights { // The same weights have another prefix under each class that saves them.
		p.Name = p.Name[max(0, strings.LastIndex(p.Name, "encoder.")):]
	}
	return weights
}

func (n blocks) sequences(depth int, clip []float32) (spans []span) {
	padded := transformer.Pass(n.Front.Cut(clip, true)).Strided(n.Stride(depth))
	for i, window := range transformer.Pass(n.Front.Cut(clip, false)).Strided(n.Stride(depth)) {
		spans = append(spans, span{padded[i].Kept, window.Kept})
	}
	return spans
}

type convolutions struct{ *glu.Network }

func (convolutions) Stride(int) int { return 1 }

func (n convolutions) weights(depth int) []*nn.Parameter {
	if depth%2 == 0 {
		return nil
	}
	return nn.Parameters(&n.Convolutions[depth/2])
}

func (n convolutions) sequences(depth int, clip []float32) []span {
	tap := n.Info().Taps[depth].Name
	return []span{{n.Frames(tap, len(clip), true), n.Frames(tap, len(clip), false)}}
}
