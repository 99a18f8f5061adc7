#include "audio.h"

#include <fcntl.h>
#include <sndfile.h>
#include <soxr.h>
#include <stdio.h>

static void *open_sound(int descriptor, sb_audio_info *info) {
  // libsndfile closes the descriptor when it fails, whatever it is asked, so it gets its own.
  int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  SF_INFO header = {0};
  SNDFILE *sound = own < 0 ? NULL : sf_open_fd(own, SFM_READ, &header, SF_TRUE);
  info->frames = header.seekable && header.frames != SF_COUNT_MAX ? header.frames : -1;
  info->rate = header.samplerate;
  info->channels = header.channels;
  return sound;
}

static const char *last_error(void *sound) {
  return sf_error(sound) ? sf_error_number(sf_error(sound)) : NULL;
}

static const char *seek_sound(void *sound, int64_t frame) {
  return sf_seek(sound, frame, SEEK_SET) == frame ? NULL : "cannot seek";
}

static const char *read_sound(void *sound, float *samples, int64_t *frames) {
  *frames = sf_readf_float(sound, samples, *frames);
  return last_error(sound);
}

static void close_sound(void *sound) { sf_close(sound); }

static void *new_resampler(double from, double to) {
  soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
  return soxr_create(from, to, 1, NULL, NULL, &quality, &one_thread);
}

static const char *resample(void *resampler, const float *in, size_t *in_length, float *out,
                            size_t *out_length) {
  return soxr_process(resampler, in, *in_length, in_length, out, *out_length, out_length);
}

static void free_resampler(void *resampler) { soxr_delete(resampler); }

__attribute__((visibility("default"))) const sb_audio_api sb_audio_v1 = {
    .sndfile_version = sf_version_string,
    .soxr_version = soxr_version,
    .open = open_sound,
    .seek = seek_sound,
    .read = read_sound,
    .close = close_sound,
    .new_resampler = new_resampler,
    .resample = resample,
    .free_resampler = free_resampler,
};
