// Package glu runs wav2letter's gated ConvNet, from a Torch7 or a flashlight checkpoint. network.go has
// its formula.
//
// A stage is the front end's output (stage 0) or a convolution's. A frame of any stage has a
// position: that of the first input frame that it depends on, where the audio starts at 0 and
// zeros extend it on both sides. A batch is cut into segments, and a pass takes some of them through
// the network, at only the positions that the taps need. Frames that see only padding are computed once. Where
// only means of the deepest convolution are wanted, its input is averaged instead.
//
// The kernels are 13 to 29 frames long, so package nn convolves in the frequency domain, in blocks of 64 frames.
// That takes 96 products for the 36 to 52 frames that a block yields, where a direct convolution takes 13 to 29
// for each frame. On the CPU one kernel does it in float32 at any precision, and transforms the weights afresh for
// each batch, since keeping them would take several times their memory.
//
// # Frames
//
// A clip of N samples has T = floor((N - 400) / 160) + 1 frames. The original normalises the whole clip and adds
// 170 frames of zeros at each end, so a tap that depends on R frames has T + 341 - R. Without padding, frame t is
// the original's t + 170 - floor((R-1)/2). A long recording goes through the network 100 s at a time, with enough
// overlap to give the frames of a single pass. Dropout is off.
//
// # Checkpoints
//
// Widths and kernels are read from the checkpoint. A Torch7 file may have the GPU layout, or the CPU layout with or
// without weight normalisation. A flashlight file has format version 0.1, and may end in convolutions or in linear
// layers. Both front ends take frames of 25 ms and a 512-point magnitude spectrum, and differ thus:
//   - Torch7 has a Hann window, mel filters from 64 to 8000 Hz, melfloor on the spectrum, 2 ln as its logarithm, a
//     variance over n - 1, and 1e-4 added under weight normalisation's root.
//   - flashlight has a Hamming window, mel filters from 0 to 8000 Hz, melfloor on the filters' outputs, ln, a
//     variance over n, and nothing added.
//
// These are refused, with the cause:
//   - other features than log mel energies at 16 kHz, normalised over the clip; weights that are not float32
//   - other layers, a stride, dilation, groups, or padding inside the network
//   - more than 64 convolutions, 8192 channels, or a receptive field of 2048 frames
//   - in Torch7, more than 262,144 values or 200 levels of nesting; in flashlight, 65,536 items or 8 levels; a text
//     over 1 MiB
//
// No checkpoint stores its tokens. One with 30 by 30 ASG transitions is taken to have LibriSpeech's; any other can
// be tapped but cannot transcribe. scripts/random-checkpoint writes a full-width checkpoint with random weights.
package glu
