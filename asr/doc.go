// Package asr turns a recogniser's scores into text, and measures how good that text is.
//
// It decodes CTC and ASG networks by best path or by beam search with an optional n-gram language
// model, counts word and character errors, and derives the ASR features of Hantke et al.
// It works on score matrices, and assumes no language or script.
//
// The search drops a hypothesis that falls 10 natural logarithms behind the best, and its time is linear in a
// recording's length. A language model's order may be up to 20, and its words may be in either case. A word outside
// it costs the probability of <unk> (10⁻⁷ if there is none), divided by the number of tokens for each of its
// letters.
//
// Before errors are counted, a reference takes the alphabet's case, and ß becomes ss if the alphabet lacks it.
// Punctuation that the alphabet lacks becomes a space, but an apostrophe is dropped. Any other character stays, and
// so is an error.
package asr
