package transformer

import (
	"fmt"
	"io"
	"slices"
	"time"

	"soundbite/encoder"
	"soundbite/nn"
	"soundbite/torch"
)

// Final is the tap after the normalisation with which a pre-norm wav2vec2 ends: last_hidden_state.
const Final = "final"

// BlockName names the tap after so many blocks.
func BlockName(blocks int) string { return fmt.Sprint("block", blocks) }

// FrontEnd is what differs between the families.
type FrontEnd interface {
	// Frames returns the number of frames that the windows of a clip keep.
	Frames(samples int, keepPadding bool) int
	// Cut divides a clip into windows.
	Cut(clip []float32, keepPadding bool) []Window
	// Embed returns the input of the first block, as float32 [rows of all windows, width].
	Embed(pass Pass) torch.Tensor
	// Context says what a block, counted from 0, attends to in windows of so many rows.
	Context(block int, lengths []int) nn.Context
}

// Network is an encoder.Encoder. To fine-tune one, replace weights of a Copy, and call Forward on the
// frames of the deepest frozen tap.
type Network struct {
	Front  FrontEnd
	Blocks []Block
	// Paired, unless it is 0, is the depth from which on a frame is the mean of two. Only a clip's last window may be odd.
	Paired int
	// Closing, if any, is part of the last block's tap.
	Closing nn.LayerNorm
	// Final and Scores, if any, are the taps that follow the last block.
	Final  nn.LayerNorm
	Scores nn.Linear
	// About is what Info returns.
	About encoder.Info
	// Closer frees the weights.
	io.Closer
}

// Describe adds the taps and defaults to About, given the samples between frames and of the longest window.
func (n *Network) Describe(width, step, reach int) {
	add := func(name string, width int) {
		n.About.Taps = append(n.About.Taps, encoder.Tap{
			Name: name, Width: width, Window: time.Duration(reach) * encoder.SampleTime,
			Step: time.Duration(step*n.Stride(len(n.About.Taps))) * encoder.SampleTime,
		})
	}
	for i := range len(n.Blocks) + 1 {
		add(BlockName(i), width)
	}
	if n.Final.Weight.Defined() {
		add(Final, width)
	}
	if n.About.Alphabet != nil {
		add(encoder.Scores, len(n.About.Alphabet.Tokens))
	}
	n.About.Default = encoder.Layers("block", len(n.Blocks), 1./3, 3./4)
	n.About.BatchSamples = 30 * encoder.SampleRate
}

// Copy returns a network whose weights can be replaced without changing this one. Closing either closes both.
func (n *Network) Copy() *Network {
	copied := *n
	copied.Blocks = slices.Clone(n.Blocks)
	return &copied
}

// Info describes the network.
func (n *Network) Info() encoder.Info { return n.About }

// Frames returns how many frames a tap yields for a clip of so many samples.
func (n *Network) Frames(tap string, samples int, keepPadding bool) int {
	return encoder.CeilDiv(n.Front.Frames(samples, keepPadding), n.Stride(n.About.Depth(tap)))
}

// Forward computes Info().Taps[depth] from the tap before it, for windows of so many rows.
func (n *Network) Forward(depth int, x torch.Tensor, lengths []int) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		switch n.About.Taps[depth].Name {
		case Final:
			return n.Final.Forward(x)
		case encoder.Scores:
			return n.Scores.Forward(x, lengths...).To(torch.Float32)
		}
		y := n.Blocks[depth-1].Forward(x, n.context(depth-1, lengths))
		if depth == n.Paired {
			y = pairs(y, lengths)
		}
		if depth == len(n.Blocks) {
			return n.Closing.Forward(y)
		}
		return y
	})
}

// Encode runs a batch as far as its deepest tap.
func (n *Network) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	var windows []Window
	for i, clip := range batch.Clips {
		for _, window := range n.Front.Cut(clip, batch.KeepPadding) {
			window.clip = i
			windows = append(windows, window)
		}
	}
	taps := n.About.Taps
	for len(taps) > 1 && !slices.Contains(batch.Taps, taps[len(taps)-1].Name) {
		taps = taps[:len(taps)-1]
	}
	for _, pass := range intoPasses(windows, batch.Halvings) {
		torch.Scoped(func() {
			x := torch.Compute(func() torch.Tensor { return n.Front.Embed(pass) })
			for depth, tap := range taps {
				if input := x; depth > 0 {
					x = n.Forward(depth, input, pass.Lengths())
					input.Free()
					pass = pass.Strided(n.Stride(depth) / n.Stride(depth-1))
				}
				if slices.Contains(batch.Taps, tap.Name) {
					pass.emit(tap.Name, x, emit)
				}
			}
		})
	}
}
