// Package whisper runs the encoder of Whisper, from folders that the transformers library saved.
// Tap blockN is its hidden_states[N].
package whisper
