// Package audio turns a file, or a segment of one, into mono float32 samples at a chosen rate.
//
// libsndfile decodes what it reads reliably, ffmpeg decodes the rest, and libsoxr resamples. A file
// that is cut short or damaged is refused, wherever its format lets that be seen. Every error names
// the file, and every function is safe for concurrent use.
package audio
