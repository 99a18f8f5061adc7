// The boundary between Go and libsndfile and libsoxr. Errors are returned as the libraries' own
// messages, which the caller does not free; NULL means success.
#ifndef SOUNDBITE_AUDIO_H
#define SOUNDBITE_AUDIO_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  int64_t frames;  // -1 if the header does not say, or the file cannot seek
  int rate;
  int channels;
} sb_audio_info;

typedef struct {
  const char *(*sndfile_version)(void);
  const char *(*soxr_version)(void);

  // open returns NULL if libsndfile cannot read the file. It leaves the descriptor open.
  void *(*open)(int descriptor, sb_audio_info *info);
  const char *(*seek)(void *sound, int64_t frame);
  // read decodes up to *frames interleaved frames, and stores how many it got.
  const char *(*read)(void *sound, float *samples, int64_t *frames);
  void (*close)(void *sound);

  // A resampler is mono, at libsoxr's HQ setting. new_resampler returns NULL if it cannot make one.
  void *(*new_resampler)(double from, double to);
  // resample replaces both lengths with how much it used. A NULL input drains the filter.
  const char *(*resample)(void *resampler, const float *in, size_t *in_length, float *out,
                          size_t *out_length);
  void (*free_resampler)(void *resampler);
} sb_audio_api;

// Any change to the table needs a new name.
extern const sb_audio_api sb_audio_v1;

#endif
