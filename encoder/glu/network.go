package glu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"soundbite/encoder"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
	"soundbite/nn"
	"soundbite/torch"
)

// Network is an encoder.Encoder. To fine-tune one, replace weights of a Copy, and call Forward on the
// frames of the deepest frozen tap, taken with KeepPadding.
type Network struct {
	// Convolutions have weights named conv1.weight, conv1.bias and so on, with weight normalisation applied.
	Convolutions []nn.Conv1d

	checkpoint
	info  encoder.Info
	file  mmap.MMap
	store *torch.Store
}

// Forward computes Info().Taps[depth] from the tap before it, for sequences of so many frames. The
// taps are the input, and then each convolution and its gated linear unit.
func (n *Network) Forward(depth int, x torch.Tensor, lengths []int) torch.Tensor {
	if isGate(depth) {
		return x.GLU(-1)
	}
	return torch.Compute(func() torch.Tensor { return n.Convolutions[depth/2].Forward(x, lengths...).To(torch.Float32) })
}

// Lengths returns those of Forward's result, which a convolution shortens.
func (n *Network) Lengths(depth int, lengths []int) []int {
	if isGate(depth) {
		return lengths
	}
	return lists.Map(lengths, n.Convolutions[depth/2].Frames)
}

// Margin returns how many of a tap's frames come before those centred on the audio, with KeepPadding.
func (n *Network) Margin(depth int) int { return n.padding - n.centre(stageOf(depth)) }

func isGate(depth int) bool { return depth%2 == 0 }
func stageOf(depth int) int { return (depth + 1) / 2 }

// Open maps a checkpoint into memory and reads its geometry. The result is a *Network.
func Open(path string) (encoder.Encoder, error) {
	file, err := disk.Map(path)
	if err != nil {
		return nil, fmt.Errorf("%w (give a wav2letter checkpoint)", err)
	}
	c, err := readCheckpoint(file)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w (give a whole checkpoint of a wav2letter gated ConvNet)", path, err), file.Unmap())
	}
	n := newNetwork(c)
	n.file = file
	// The checksum has touched every layer, and most runs need only the first few.
	_ = unix.Madvise(file, unix.MADV_DONTNEED)
	return n, nil
}

func newNetwork(c checkpoint) *Network {
	n := &Network{checkpoint: c, info: c.describe(), store: new(torch.Store)}
	for i, l := range c.layers {
		n.Convolutions = append(n.Convolutions, nn.Conv1d{
			Kernel: l.kernel,
			Weight: nn.Frozen(fmt.Sprintf("conv%d.weight", i+1), n.store, l.loadWeight),
			Bias:   nn.Frozen(fmt.Sprintf("conv%d.bias", i+1), n.store, l.loadBias),
		})
	}
	return n
}

// Copy returns a network whose weights can be replaced without changing this one. Close only the original.
func (n *Network) Copy() *Network {
	copied := *n
	copied.Convolutions = slices.Clone(n.Convolutions)
	return &copied
}

// Info describes the network.
func (n *Network) Info() encoder.Info { return n.info }

// Frames returns how many frames a tap yields for a clip of so many samples.
func (n *Network) Frames(tap string, samples int, keepPadding bool) int {
	frames := frameCount(samples)
	if frames == 0 {
		return 0
	}
	return n.keptOfClip(frames, stageOf(n.info.Depth(tap)), keepPadding).length()
}

// Encode runs a batch as far as its deepest tap.
func (n *Network) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	frames := lists.Map(batch.Clips, func(clip []float32) int { return frameCount(len(clip)) })
	torch.Scoped(func() { n.encode(frames, n.inputs(batch), batch, emit) })
}

// Close frees the weights.
func (n *Network) Close() error {
	n.store.Free()
	if n.file == nil {
		return nil
	}
	return n.file.Unmap()
}
