package transformer

import (
	"fmt"
	"slices"
	"time"

	"soundbite/encoder"
	"soundbite/internal/weights"
	"soundbite/torch"
)

// batchSamples fills most of a pass on the CPU.
const batchSamples = 30 * encoder.SampleRate

// FrontEnd turns audio into the input of the first block.
type FrontEnd interface {
	// Frames returns the number of frames that the windows of a clip keep.
	Frames(samples int, keepPadding bool) int
	// Cut divides a clip into windows.
	Cut(clip []float32, keepPadding bool) []Window
	// Embed returns float32 [rows of all windows, width].
	Embed(pass Pass) torch.Tensor
}

// Design describes a network.
type Design struct {
	Geometry
	Front FrontEnd
	// Layers holds the blocks, by number, each with modules of the given Names.
	Layers weights.Module
	Names  Names
	// Closing is applied to the last block's output before it is tapped.
	Closing Layer
	// Tail holds the taps that follow the last block, each computed from the one before.
	Tail []Stage
	// Step is the samples between frames, and Reach those of the longest window.
	Step, Reach int
}

// Stage is a layer whose output is a tap.
type Stage struct {
	Tap     string
	Width   int
	Forward Layer
}

// Network is an encoder.Encoder.
type Network struct {
	design     Design
	info       encoder.Info
	checkpoint *weights.Checkpoint
	blocks     []block
	distances  func(rows int) torch.Tensor
}

// New takes the blocks from a checkpoint, which it then owns, and reports any tensor that they or
// the design lacked. It adds to info the taps, the batch size, and a checksum of weights and settings.
func New(checkpoint *weights.Checkpoint, design Design, info encoder.Info, settings ...any) (encoder.Encoder, error) {
	n := &Network{design: design, info: info, checkpoint: checkpoint}
	for i := range design.Blocks {
		n.blocks = append(n.blocks, newBlock(design.Layers.Sub(i), design.Names, design.Geometry))
	}
	if design.Buckets > 0 {
		n.distances = newDistances(design.Layers.Sub(0, design.Names.Attention), design.Geometry)
	}
	if err := checkpoint.Err(); err != nil {
		_ = checkpoint.Close()
		return nil, err
	}
	for i := range design.Blocks + 1 {
		n.addTap(BlockName(i), design.Width)
	}
	for _, stage := range design.Tail {
		n.addTap(stage.Tap, stage.Width)
	}
	n.info.Default = encoder.Layers("block", design.Blocks, 1./3, 3./4)
	n.info.BatchSamples, n.info.Checksum = batchSamples, checkpoint.Checksum(settings...)
	return n, nil
}

// BlockName names the tap after so many blocks.
func BlockName(blocks int) string { return fmt.Sprint("block", blocks) }

func (n *Network) addTap(name string, width int) {
	n.info.Taps = append(n.info.Taps, encoder.Tap{
		Name: name, Width: width, Step: time.Duration(n.design.Step) * encoder.SampleTime, Window: time.Duration(n.design.Reach) * encoder.SampleTime,
	})
}

// Info describes the network.
func (n *Network) Info() encoder.Info { return n.info }

// Frames is the same for every tap.
func (n *Network) Frames(_ string, samples int, keepPadding bool) int {
	return n.design.Front.Frames(samples, keepPadding)
}

// Close frees the weights.
func (n *Network) Close() error { return n.checkpoint.Close() }

// Encode runs a batch as far as its deepest tap.
func (n *Network) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	var windows []Window
	for i, clip := range batch.Clips {
		for _, window := range n.design.Front.Cut(clip, batch.KeepPadding) {
			window.clip = i
			windows = append(windows, window)
		}
	}
	deepest := 0
	for depth, tap := range n.info.Taps {
		if slices.Contains(batch.Taps, tap.Name) {
			deepest = depth
		}
	}
	for _, pass := range intoPasses(windows) {
		torch.Scoped(func() {
			n.run(pass, deepest, func(depth int, x torch.Tensor, layout Pass) {
				if tap := n.info.Taps[depth].Name; slices.Contains(batch.Taps, tap) {
					layout.emit(tap, x, emit)
				}
			})
		})
	}
}

// run offers the output of every tap down to the deepest, with the windows that its rows belong to.
func (n *Network) run(pass Pass, deepest int, offer func(depth int, x torch.Tensor, layout Pass)) {
	x := torch.Compute(func() torch.Tensor { return n.design.Front.Embed(pass) })
	offer(0, x, pass)
	s := scene{keys: pass.Lengths(), queries: pass.Lengths()}
	if n.distances != nil {
		s.distances = n.distances(slices.Max(s.keys))
	}
	for depth := 1; depth <= deepest; depth++ {
		if depth == min(deepest, len(n.blocks)) {
			// No later block attends to this one's output, so rows that are not kept need none.
			pass = pass.shortened()
			s.queries = pass.Lengths()
		}
		input := x
		x = torch.Compute(func() torch.Tensor { return n.step(depth, input, s) })
		input.Free()
		offer(depth, x, pass)
	}
}

// step computes a tap from the one before.
func (n *Network) step(depth int, x torch.Tensor, s scene) torch.Tensor {
	if depth > len(n.blocks) {
		return n.design.Tail[depth-len(n.blocks)-1].Forward(x)
	}
	x = n.blocks[depth-1].forward(x, s)
	if depth == len(n.blocks) {
		return n.design.Closing(x)
	}
	return x
}
