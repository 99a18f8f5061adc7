// Package acoustic computes hand-designed speech features: mel filterbanks, 65 descriptors of each
// 10 ms frame, and a ComParE-style set of 6373 statistics of those descriptors over a clip.
//
// The set follows Tables 7 and 8 of Hantke et al. (2016). Its values are not interchangeable with
// openSMILE's. Audio is mono at [SampleRate], with full scale at ±1. Every function runs on the
// calling goroutine and is safe to call concurrently.
package acoustic
