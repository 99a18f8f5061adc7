// Package rnn holds the networks of two LSTM layers: rnn1 and rnn2, which read features, and cnnrnn,
// which reads the waveform.
//
// A trainer (train.go) takes a group of folds in step: one on a core, and many on a GPU. Each step
// packs their clips into one batch (batch.go) and makes a pass (pass.go) through the layers (lstm.go,
// norm.go, dropout.go, cnnrnn.go).
package rnn
