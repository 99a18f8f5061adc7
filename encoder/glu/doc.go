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
package glu
