// Package audio turns files, streams and uploads into mono float32 samples at a chosen rate, describes
// them, and finds copies among them.
//
// libsndfile decodes what it reads reliably, ffmpeg decodes the rest, and libsoxr resamples. Audio that
// is cut short or damaged is refused, wherever its format lets that be seen, except that a live stream goes on.
// An error about a file names it, and every function is safe for concurrent use.
//
// The format is known from the content. Channels cancel if their average is 20 dB below the loudest. libsoxr runs
// at its HQ setting, and float samples are kept up to ±32. A segment may end up to 0.5 s after its file does. A
// track that starts late or pauses by over 0.1 s gets silence there, but in MPEG streams a jump of over an hour is
// a splice. An MP3 may be padded with zeros or joined from several.
//
// A file is also refused if it holds NaN or floats on an integer's scale, changes during the run, has more audio
// than its header declares, or packs its samples ambiguously.
//
// A copy must share half of the shorter clip's sound, or a second, by a fingerprint between 310 and 3400 Hz. A
// shared background is not enough. Steady tones, slow glides and sounds under about 0.2 s match only if their
// samples are equal, and digital silence never does.
package audio
