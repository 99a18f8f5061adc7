// Loops over rows that libtorch would take several passes for. kernels.c is compiled once for each
// instruction set. A row's result does not depend on the other rows.
#pragma once
#include <stdint.h>

#include "spectral.h"

// One head of attention over one sequence. Rows of query, key, value and out are stride floats apart.
typedef struct {
  const float *query, *key, *value;
  float *out;
  int64_t frames, size, stride;
  // Optional: query i adds gates[i * gate_stride] * distances[j - i] to its score for key j.
  const float *gates, *distances;
  int64_t gate_stride;
  // Further keys and values, [stored, size], with what is added to their scores.
  const float *stored_key, *stored_value, *stored_bias;
  int64_t stored;
} sb_head;

typedef struct {
  const sb_spectral *spectral;
  void (*attend)(const sb_head *head);
  // Writes a row as low + step * byte, and range as {low, step}. Adds the row's share to a mean.
  void (*quantise)(const float *x, int64_t width, uint8_t *bytes, float *range, float share, float *mean);
  // Writes a row of weights as scale * integer, up to levels, with the sum of what those stand for. Leaves the rest in w.
  void (*quantise_weight)(float *w, int64_t width, int levels, int8_t *integers, float *scale, float *sum);
  // Turns the product of such bytes and weights into that of the row.
  void (*rescale)(float *y, int64_t width, const float *range, const float *sums, const float *bias, int gelu);
} sb_kernels;

extern const sb_kernels sb_kernels_baseline, sb_kernels_avx2, sb_kernels_avx512;
