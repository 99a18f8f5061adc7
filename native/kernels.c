// The compiler vectorises the loops marked simd. KERNELS names this compilation's table.
#include "kernels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "vector.h"

// The scores of QUERIES rows are held at a time.
enum { QUERIES = 4 * TILE_ROWS };

static inline int64_t round_up(int64_t count, int64_t unit) { return (count + unit - 1) / unit * unit; }

// Is within 3e-7 of e^x for x up to 0, as 2^n times a polynomial of the rest. Far below 0 it is about 1e-26.
static inline float exponential(float x) {
  const float rounder = 0x1.8p23f;
  x = x > -60 ? x : -60;
  union { float value; uint32_t bits; } shifted = {x * 1.44269504f + rounder}, result;
  float r = x - (shifted.value - rounder) * 0.693147181f;
  result.value = 1 + r * (0.9999997f + r * (0.4999915f + r * (0.1666764f + r * (0.0418979f + r * 0.0082903f))));
  result.bits += shifted.bits << 23;
  return result.value;
}

// c = a·b, in whole tiles, for row-major [rows, inner] and [inner, columns]. Rows of a are a_stride apart.
static void multiply(const float *a, int64_t a_stride, const float *b, float *c, int64_t rows, int64_t inner, int64_t columns) {
  for (int64_t column = 0; column < columns; column += TILE_COLUMNS) {
    for (int64_t row = 0; row < rows; row += TILE_ROWS) {
      vector sums[TILE_ROWS][2] = {0};
      for (int64_t i = 0; i < inner; i++) {
        const vector *right = (const vector *)(b + i * columns + column);
        for (int r = 0; r < TILE_ROWS; r++) {
          sums[r][0] += a[(row + r) * a_stride + i] * right[0];
          sums[r][1] += a[(row + r) * a_stride + i] * right[1];
        }
      }
      for (int r = 0; r < TILE_ROWS; r++) {
        vector *result = (vector *)(c + (row + r) * columns + column);
        result[0] = sums[r][0], result[1] = sums[r][1];
      }
    }
  }
}

// Replaces scores by softmax's numerators, and returns their sum. Count is a whole number of vectors.
static float exponentiate(float *scores, int64_t count) {
  float tops[LANES], sums[LANES] = {0}, top = -INFINITY, sum = 0;
  memcpy(tops, scores, sizeof tops);
  for (int64_t j = 0; j < count; j += LANES) {
#pragma omp simd
    for (int l = 0; l < LANES; l++) tops[l] = scores[j + l] > tops[l] ? scores[j + l] : tops[l];
  }
  for (int l = 0; l < LANES; l++) top = tops[l] > top ? tops[l] : top;
  for (int64_t j = 0; j < count; j += LANES) {
#pragma omp simd
    for (int l = 0; l < LANES; l++) sums[l] += scores[j + l] = exponential(scores[j + l] - top);
  }
  for (int l = 0; l < LANES; l++) sum += sums[l];
  return sum;
}

static void attend(const sb_head *h) {
  const int64_t size = h->size, count = h->frames + h->stored;
  const int64_t columns = round_up(count, TILE_COLUMNS), width = round_up(size, TILE_COLUMNS);
  const int64_t floats = (size + width + QUERIES + 1) * columns + 2 * QUERIES * width;
  float *keys = memset(aligned_alloc(4 * LANES, 4 * floats), 0, 4 * floats), *values = keys + size * columns;
  float *scores = values + columns * width, *bias = scores + QUERIES * columns;
  float *queries = bias + columns, *mixed = queries + QUERIES * width;

  for (int64_t j = 0; j < count; j++) {
    int64_t stored = j - h->frames;
    const float *key = stored < 0 ? h->key + j * h->stride : h->stored_key + stored * size;
    for (int64_t d = 0; d < size; d++) keys[d * columns + j] = key[d];
    memcpy(values + j * width, stored < 0 ? h->value + j * h->stride : h->stored_value + stored * size, 4 * size);
    bias[j] = stored < 0 ? 0 : h->stored_bias[stored];
  }
  for (int64_t j = count; j < columns; j++) bias[j] = -INFINITY;

  const float scale = 1 / sqrtf(size);
  for (int64_t first = 0; first < h->frames; first += QUERIES) {
    int64_t rows = h->frames - first < QUERIES ? h->frames - first : QUERIES;
    float sums[QUERIES];
    for (int64_t r = 0; r < rows; r++) memcpy(queries + r * width, h->query + (first + r) * h->stride, 4 * size);
    multiply(queries, width, keys, scores, rows, size, columns);
    for (int64_t r = 0, i = first; r < rows; r++, i++) {
      float *row = scores + r * columns;
#pragma omp simd
      for (int64_t j = 0; j < columns; j++) row[j] = row[j] * scale + bias[j];
      if (h->gates) {
#pragma omp simd
        for (int64_t j = 0; j < h->frames; j++) row[j] += h->gates[i * h->gate_stride] * h->distances[j - i];
      }
      sums[r] = exponentiate(row, columns);
    }
    multiply(scores, columns, values, mixed, rows, count, width);
    for (int64_t r = 0; r < rows; r++) {
      float *out = h->out + (first + r) * h->stride, share = 1 / sums[r];
#pragma omp simd
      for (int64_t d = 0; d < size; d++) out[d] = mixed[r * width + d] * share;
    }
  }
  free(keys);
}

static void quantise(const float *x, int64_t width, uint8_t *bytes, float *range, float share, float *mean) {
  float low = x[0], high = x[0];
#pragma omp simd reduction(min : low) reduction(max : high)
  for (int64_t i = 0; i < width; i++) low = x[i] < low ? x[i] : low, high = x[i] > high ? x[i] : high;
  float step = (high - low) / 255, inverse = step > 1e-30f ? 1 / step : 0;
#pragma omp simd
  for (int64_t i = 0; i < width; i++) bytes[i] = (int32_t)((x[i] - low) * inverse + 0.5f), mean[i] += share * x[i];
  range[0] = low, range[1] = step;
}

static void quantise_weight(float *w, int64_t width, int levels, int8_t *integers, float *scale, float *sum) {
  float top = 1e-20f;
  int32_t total = 0;
#pragma omp simd reduction(max : top)
  for (int64_t i = 0; i < width; i++) top = fabsf(w[i]) > top ? fabsf(w[i]) : top;
  const float step = top / levels, inverse = levels / top;
#pragma omp simd reduction(+ : total)
  for (int64_t i = 0; i < width; i++) {
    int32_t integer = (int32_t)(w[i] * inverse + 128.5f) - 128;
    integers[i] = integer, total += integer, w[i] -= step * integer;
  }
  *scale = step, *sum = step * total;
}

static void rescale(float *y, int64_t width, const float *range, const float *sums, const float *bias, int gelu) {
  const float low = range[0], step = range[1];
#pragma omp simd
  for (int64_t i = 0; i < width; i++) y[i] = step * y[i] + (low * sums[i] + bias[i]);
  if (!gelu) return;
#pragma omp simd
  for (int64_t i = 0; i < width; i++) {
    // The usual approximation by tanh, whose error of 5e-4 is far below that of the bytes.
    float x = y[i], exponent = -x * (1.5957691f + 0.0713548f * x * x);
    y[i] = x / (1 + exponential(exponent < 60 ? exponent : 60));
  }
}

extern const sb_spectral SPECTRAL;
const sb_kernels KERNELS = {&SPECTRAL, attend, quantise, quantise_weight, rescale};
