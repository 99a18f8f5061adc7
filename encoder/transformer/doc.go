// Package transformer is what the transformer encoders share: their blocks, and the running of a batch.
//
// Clips are cut into windows, and the frames of several windows are stacked in one matrix, so that
// products are large and nothing is padded. Only attention and convolutions heed the windows.
//
// In int8, linear layers have a scale for each frame and each output. Without VNNI instructions weights have 7
// bits, so that no sum overflows. Rounded weights would shift all of a clip's frames alike, so what was rounded off
// is applied to the clip's mean frame.
package transformer
