// Package whisper runs the encoder of Whisper, from folders that the transformers library saved.
// Tap blockN is its hidden_states[N].
//
// Whisper parks up to half of its attention on the silence that fills its 30 s. The stored summary of that silence
// comes from a padded pass over 1, 10 or 20 s of synthetic speech, whichever is nearest to the clip in length, as
// one of the wrong length gives large errors. Each head's keys and values of the silence are grouped into 48
// clusters, which the clip attends to. More clusters, or more computed rows of silence, hardly lower the error. In
// long clips Whisper parks attention on a few frames of the speech too, and which it picks is sensitive to any
// change. The silence is never pooled, unless the padding that a form computes is kept.
package whisper
