// Package asr turns a recogniser's scores into text, and measures how good that text is.
//
// It decodes CTC and ASG networks by best path or by beam search with an optional n-gram language
// model, counts word and character errors, and derives the ASR features of Hantke et al.
// It works on score matrices, and assumes no language or script.
package asr
