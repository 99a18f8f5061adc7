// Package extract computes a plan's leaves for a corpus: it decodes ahead of the workers, batches clips,
// runs each source once for all its taps, pools on the device, and keeps what is finished.
//
// A [Job] makes one pass (pass.go) for each source. The pass is fed decoded batches (feed.go), and hands
// the encoder's frames to a pooler, whose outputs write rows to the cache or to npy files (stream.go).
package extract
