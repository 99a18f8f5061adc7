// Package glu runs wav2letter's gated ConvNet, from a Torch7 or a flashlight checkpoint.
//
// A stage is the front end's output (stage 0) or a convolution's. A frame of any stage has a
// position: that of the first input frame that it depends on, where the audio starts at 0 and
// zeros extend it on both sides.
//
// Both formats are read into one network (network.go). A batch is cut into segments, which a pass takes
// through each stage's convolution: a direct one or, for a long corpus, a spectral one.
package glu
