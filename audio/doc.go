// Package audio turns files, streams and uploads into mono float32 samples at a chosen rate, describes
// them, and finds copies among them.
//
// libsndfile decodes what it reads reliably, ffmpeg decodes the rest, and libsoxr resamples. Audio that
// is cut short or damaged is refused, wherever its format lets that be seen, except that a live stream goes on.
// An error about a file names it, and every function is safe for concurrent use.
package audio
