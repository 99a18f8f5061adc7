package glu

import (
	"errors"
	"fmt"

	"soundbite/internal/format/cereal"
	"soundbite/torch"
)

// The limits on a checkpoint's geometry.
const (
	maxLayers = 64
	maxWidth  = 1 << 13
	maxField  = 1 << 11
)

const floatSize = 4

// checkpoint is what a file holds, whatever its format. Values are little-endian float32 in the
// file's own memory.
type checkpoint struct {
	front frontEnd
	// layers are the convolutions. A gated linear unit follows each but the last.
	layers []layer
	// padding is how many frames of zeros the original puts at each end of its input.
	padding     int
	transitions []byte
}

// order is how a layer's weights lie in memory, from the slowest dimension to the fastest.
type order int

const (
	outInKernel order = iota
	outKernelIn
	kernelInOut
)

// layer is a convolution over time, with stride 1.
type layer struct {
	in, out, kernel int
	order           order
	weight, bias    []byte
	// With a gain, each output's weights are scaled by gain / sqrt(their sum of squares + epsilon).
	gain    []byte
	epsilon float64
	gated   bool
}

func readCheckpoint(data []byte) (checkpoint, error) {
	read := readTorch7
	if cereal.Detect(data) {
		read = readFlashlight
	}
	c, err := read(data)
	if err != nil {
		return c, err
	}
	return c, c.check(len(data))
}

// gate puts a gated linear unit after the latest layer.
func (c *checkpoint) gate() error {
	if len(c.layers) == 0 || c.layers[len(c.layers)-1].gated {
		return errors.New("a gated linear unit follows no convolution")
	}
	c.layers[len(c.layers)-1].gated = true
	return nil
}

// field returns how many input frames one frame of a stage depends on.
func (c *checkpoint) field(stage int) int {
	frames := 1
	for _, l := range c.layers[:stage] {
		frames += l.kernel - 1
	}
	return frames
}

func (c *checkpoint) check(fileSize int) error {
	depth := len(c.layers)
	if depth < 2 || depth > maxLayers {
		return fmt.Errorf("it has %d convolutions, not 2 to %d", depth, maxLayers)
	}
	width, weightSize := c.front.bands, 0
	for i, l := range c.layers {
		if err := l.check(width, i < depth-1); err != nil {
			return fmt.Errorf("convolution %d: %w", i+1, err)
		}
		width, weightSize = l.out/2, weightSize+len(l.weight)
	}
	field, tokens := c.field(depth), c.layers[depth-1].out
	switch {
	case weightSize > fileSize:
		return errors.New("its layers share their weights")
	case field > maxField:
		return fmt.Errorf("its receptive field is %d frames, and the limit is %d", field, maxField)
	case c.padding < field/2 || c.padding > maxField:
		return fmt.Errorf("a padding of %d frames does not suit its receptive field of %d", c.padding, field)
	case c.transitions != nil && len(c.transitions) != tokens*tokens*floatSize:
		return fmt.Errorf("its transitions are not %d by %d", tokens, tokens)
	}
	return c.front.check()
}

func (l layer) check(in int, gated bool) error {
	switch {
	case min(l.in, l.out, l.kernel) < 1 || max(l.in, l.out, l.kernel) > maxWidth:
		return fmt.Errorf("%d inputs, %d outputs and a kernel of %d are not all 1 to %d", l.in, l.out, l.kernel, maxWidth)
	case l.in != in:
		return fmt.Errorf("it takes %d channels, but is given %d", l.in, in)
	case l.gated != gated || gated && l.out%2 != 0:
		return errors.New("a gated linear unit must halve every convolution but the last")
	case len(l.weight) != l.in*l.out*l.kernel*floatSize:
		return fmt.Errorf("it has %d weights, not %d by %d by %d", len(l.weight)/floatSize, l.out, l.in, l.kernel)
	case len(l.bias) != l.out*floatSize, l.gain != nil && len(l.gain) != len(l.bias):
		return fmt.Errorf("it lacks a bias or a gain for each of its %d outputs", l.out)
	}
	return nil
}

// loadWeight returns [out, in, kernel].
func (l layer) loadWeight() (weight torch.Tensor) {
	switch l.order {
	case outInKernel:
		weight = torch.FromMapped(l.weight, torch.Float32, l.out, l.in, l.kernel)
	case outKernelIn:
		weight = torch.FromMapped(l.weight, torch.Float32, l.out, l.kernel, l.in).T()
	case kernelInOut:
		weight = torch.FromMapped(l.weight, torch.Float32, l.kernel, l.in, l.out).Transpose(0, 2)
	}
	if l.gain != nil {
		norm := torch.Call("aten::linalg_vector_norm", weight, 2, []int{1, 2}, true)
		gain := torch.FromMapped(l.gain, torch.Float32, l.out, 1, 1)
		weight = weight.Mul(gain.Div(norm.Square().Add(l.epsilon).Sqrt()))
	}
	return weight.Contiguous()
}

func (l layer) loadBias() torch.Tensor { return torch.FromMapped(l.bias, torch.Float32, l.out) }
