// Package wav2vec2 runs wav2vec 2.0 and its relatives, XLS-R, HuBERT and WavLM, from folders that the
// transformers library saved. Tap blockN is its hidden_states[N].
package wav2vec2
