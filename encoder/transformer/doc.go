// Package transformer is what the transformer encoders share: their blocks, and the running of a batch.
//
// Clips are cut into windows, and the frames of several windows are stacked in one matrix, so that
// products are large and nothing is padded. Only attention and convolutions heed the windows.
package transformer
