// Package rnn holds the networks of two LSTM layers: rnn1 and rnn2, which read features, and cnnrnn,
// which reads the waveform. forward.go has their formula.
//
// A trainer takes a group of folds in step: one on a core, and many on a GPU. Each step packs their
// clips into one batch.
package rnn
