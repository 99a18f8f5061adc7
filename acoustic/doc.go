// Package acoustic computes hand-designed speech features: mel filterbanks, 65 descriptors of each
// 10 ms frame, and a ComParE-style set of 6373 statistics of those descriptors over a clip.
//
// The set follows Tables 7 and 8 of Hantke et al. (2016). Its values are not interchangeable with
// openSMILE's. Audio is mono at [SampleRate], with full scale at ±1. Every function runs on the
// calling goroutine and is safe to call concurrently.
//
// Time is linear in a clip's length. Beside the samples, the descriptors take 94 MB for an hour of audio, and
// working memory about a third of that.
//
// # Frames
//
// A frame is 20 ms under a Hamming window, with its mean removed, and one starts every 10 ms. The shortest clip is
// 20 ms. The voicing descriptors look at 60 ms around the same centre. Every descriptor is then averaged over three
// frames.
//
// # Descriptors
//
// Each of the eight groups has its own codebook in a bag of audio words. Group 1 is energy:
//   - loudness: the sum over 26 mel bands (20 to 8000 Hz) of the cube root of power, weighted by an equal-loudness
//     curve
//   - rasta_loudness: the sum of the RASTA bands
//   - rms: the root mean square, with full scale at 1
//   - zero_crossing_rate: the share of neighbouring samples that differ in sign
//
// Groups 2 and 3 are rasta_band1 to 13 and 14 to 26: each band's loudness, after a RASTA filter (pole 0.94) on its
// log power. Group 4 is mfcc1 to 14: the orthonormal DCT of the bands' natural log power. Group 5 is where the
// power lies:
//   - energy_250_650, energy_1000_4000: the power in that range of Hz, in dB re full scale
//   - rolloff25, 50, 75, 90: the frequency in Hz below which that percentage of the power lies
//
// Group 6 is the spectrum's shape:
//   - spectral_flux: the Euclidean distance from the previous frame's magnitude spectrum
//   - spectral_centroid, _variance, _skewness, _kurtosis: moments of the power spectrum over Hz
//   - spectral_entropy: the entropy of the power spectrum, in bits
//   - spectral_slope: the least-squares slope, in dB per kHz
//   - sharpness: the centroid of the bands' loudness on the Bark scale, with Zwicker's weights
//   - harmonicity: the summed steps between neighbouring bins' magnitudes, over the sum of the magnitudes
//
// Group 7 is f0 and voicing, and group 8 is the rest of the voice:
//   - f0: the pitch in Hz, from 50 to 620, as a Viterbi path through three candidates a frame from subharmonic
//     summation
//   - voicing: the candidates' highest normalised autocorrelation, from 0 to 1
//   - hnr: the harmonics-to-noise ratio in dB, within ±40, from the correlation of each cycle with the next
//   - jitter, jitter_delta: the mean absolute first and second difference of cycle lengths, over their mean
//   - shimmer: the mean absolute difference of cycles' RMS amplitudes, over their mean
//
// All of these but voicing are 0 in unvoiced frames, and their smoothing, deltas and statistics use voiced frames
// only. A frame more than 30 dB below the clip's RMS level is unvoiced.
//
// # Statistics
//
// A delta is the slope of a line through five frames. Lengths and distances are in seconds, and positions run from
// 0 to 1 over the clip. An undefined statistic is 0, so digital silence gives finite features. Every descriptor and
// delta has:
//   - rms, std, skewness, kurtosis, range, min_position, max_position
//   - flatness: the geometric over the arithmetic mean of magnitudes
//   - p1, p25, p50, p75, p99, p25_to_p50, p50_to_p75, p25_to_p75, p1_to_p99: percentiles and their differences
//   - above25, above50, above75, above90: the share of frames above that percentage of the range
//   - rising, convex: the share of frames that rise, and that curve upwards
//   - lp_gain, lp1 to lp5: the residual's RMS and the coefficients of a linear prediction of the centred contour
//
// Groups 1 to 6 and their deltas also have:
//   - segment_mean, _max, _min, _std: the lengths of segments, where a new one starts a quarter of the range away
//     from the last one's first value
//   - peak_mean, peak_mean_over_mean, peak_mean_in_range, peak_range, peak_range_in_range, valley_mean: the heights
//     of turning points that stand out by a tenth of the range; over_mean subtracts the mean, and in_range is a
//     share of the range
//   - peak_distance_mean, _std: the time between peaks
//   - rise_mean, _std, fall_mean, _std: the slopes per second between turning points
//
// All but the deltas of groups 1 to 6 have:
//   - mean
//   - line_slope, _offset, _error, parabola_a, _b, _offset, _error: least-squares fits over position, with their
//     mean square errors
//   - centroid: the magnitudes' centre of mass
//
// All deltas, and groups 7 and 8, have positive_mean, the mean of the positive values. Five more describe the runs
// of voiced frames: f0.voiced_share, and f0.segment_mean, _max, _min and _std of their lengths. That makes 59 × (54
// + 46) + 6 × 2 × 39 + 5 = 6373.
package acoustic
