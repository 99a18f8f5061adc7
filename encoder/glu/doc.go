// Package glu runs wav2letter's gated ConvNet, from a Torch7 or a flashlight checkpoint. network.go has
// its formula.
//
// A stage is the front end's output (stage 0) or a convolution's. A frame of any stage has a
// position: that of the first input frame that it depends on, where the audio starts at 0 and
// zeros extend it on both sides. A batch is cut into segments, and a pass takes some of them through
// the network, at only the positions that the taps need.
package glu
