// SPECTRAL names this compilation's table. The kernels' spectra are made afresh for each panel, so that they
// stay in the cache: kept, they would take several times the memory of the weights.
#include "spectral.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "vector.h"

enum { FREQUENCIES = SB_BLOCK / 2 };
_Static_assert(SB_TILE_BLOCKS % TILE_ROWS == 0 && SB_TILE_CHANNELS % TILE_COLUMNS == 0, "spectra hold whole tiles");

// A strip is a block of TILE_COLUMNS channels. As a polynomial in t modulo t^64 + 1, it is also a complex one
// modulo t^32 - i, whose real parts are the first half of its frames and whose imaginary parts are the second.
typedef struct {
  vector re[FREQUENCIES][2], im[FREQUENCIES][2];
} strip;

// The FFT splits each modulus t^2n - r^2 into t^n - r and t^n + r. These are the r, as a binary heap.
static float cosines[FREQUENCIES], sines[FREQUENCIES];
static pthread_once_t roots_found = PTHREAD_ONCE_INIT;

// A constructor would run on processors that lack this instruction set.
static void find_roots(void) {
  double angles[FREQUENCIES] = {M_PI / 2};
  for (int node = 1; node < FREQUENCIES; node++) {
    angles[node] = angles[node / 2] / 2 + (node > 1 && node % 2 ? M_PI / 2 : 0);
    cosines[node] = cos(angles[node]), sines[node] = sin(angles[node]);
  }
}

static inline void fft(strip *z) {
  pthread_once(&roots_found, find_roots);
#pragma GCC unroll 5
  for (int half = FREQUENCIES / 2; half > 0; half /= 2) {
    for (int first = 0, node = FREQUENCIES / 2 / half; first < FREQUENCIES; first += 2 * half, node++) {
      const float c = cosines[node], s = sines[node];
      vector *re = z->re[first], *im = z->im[first];
      for (int low = 0, high = 2 * half; low < 2 * half; low++, high++) {
        vector a = re[low], b = im[low], p = c * re[high] - s * im[high], q = c * im[high] + s * re[high];
        re[low] = a + p, im[low] = b + q, re[high] = a - p, im[high] = b - q;
      }
    }
  }
}

// Undoes fft, but for a factor of FREQUENCIES.
static inline void inverse_fft(strip *z) {
#pragma GCC unroll 5
  for (int half = 1; half < FREQUENCIES; half *= 2) {
    for (int first = 0, node = FREQUENCIES / 2 / half; first < FREQUENCIES; first += 2 * half, node++) {
      const float c = cosines[node], s = sines[node];
      vector *re = z->re[first], *im = z->im[first];
      for (int low = 0, high = 2 * half; low < 2 * half; low++, high++) {
        vector a = re[low] + re[high], b = im[low] + im[high], p = re[low] - re[high], q = im[low] - im[high];
        re[low] = a, im[low] = b, re[high] = c * p + s * q, im[high] = c * q - s * p;
      }
    }
  }
}

static inline float *frame(strip *z, int64_t t) { return (float *)z + t * TILE_COLUMNS; }
static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static inline void copy(float *to, const float *from, int64_t channels) {
  if (channels >= TILE_COLUMNS) {
    for (int v = 0; v < 2; v++) ((vector *)to)[v] = ((const vector *)from)[v];
  } else {
    memcpy(to, from, channels * sizeof(float));
  }
}

static void analyse(const sb_convolution *c, int64_t block) {
  const sb_block b = c->blocks[block];
  const int64_t plane = c->padded_blocks * c->padded_in / LANES, frames = b.yields ? b.yields + c->kernel - 1 : 0;
  for (int64_t channel = 0; channel < c->in; channel += TILE_COLUMNS) {
    _Alignas(64) strip z = {0};
    for (int64_t t = 0; t < frames; t++) copy(frame(&z, t), c->x + (b.input + t) * c->in + channel, c->in - channel);
    fft(&z);
    vector *to = (vector *)(c->spectra + block * c->padded_in + channel);
    for (int f = 0; f < FREQUENCIES; f++, to += 3 * plane) {
      for (int v = 0; v < 2; v++) {
        const vector re = z.re[f][v], im = z.im[f][v];
        to[v] = re + im, to[plane + v] = im, to[2 * plane + v] = re;
      }
    }
  }
}

// Writes the spectra of a strip of outputs' reversed kernels, as [SB_PLANES, in, TILE_COLUMNS].
static void analyse_kernels(const sb_convolution *c, int64_t output, vector *spectra) {
  const int64_t plane = 2 * c->in, kernel = c->kernel, outputs = least(TILE_COLUMNS, c->out - output);
  for (int64_t channel = 0; channel < c->in; channel++) {
    _Alignas(64) strip z = {0};
    for (int64_t o = 0; o < outputs; o++) {
      const float *taps = c->weight + ((output + o) * c->in + channel) * kernel;
      __builtin_prefetch(taps + 4 * kernel);
      for (int64_t t = 0; t < kernel; t++) frame(&z, kernel - 1 - t)[o] = taps[t];
    }
    fft(&z);
    vector *to = spectra + 2 * channel;
    for (int f = 0; f < FREQUENCIES; f++, to += 3 * plane) {
      for (int v = 0; v < 2; v++) {
        const vector re = z.re[f][v], im = z.im[f][v];
        to[v] = re, to[plane + v] = -re - im, to[2 * plane + v] = im - re;
      }
    }
  }
}

// Sets a tile to start + a·b. The next tile's rows of a are fetched meanwhile.
static inline void multiply_add(const float *a, int64_t stride, const vector *b, int64_t inner, const vector *start, vector *tile) {
  vector sums[TILE_ROWS][2];
#pragma GCC unroll 12
  for (int i = 0; i < 2 * TILE_ROWS; i++) sums[i / 2][i % 2] = start[i];
#pragma GCC unroll 2
  for (int64_t i = 0; i < inner; i++) {
    __builtin_prefetch(a + TILE_ROWS * (stride + i), 0, 2);
    for (int r = 0; r < TILE_ROWS; r++) {
      sums[r][0] += a[r * stride + i] * b[2 * i];
      sums[r][1] += a[r * stride + i] * b[2 * i + 1];
    }
  }
#pragma GCC unroll 12
  for (int i = 0; i < 2 * TILE_ROWS; i++) tile[i] = sums[i / 2][i % 2];
}

// Takes a block of a strip of outputs back from its spectra, [FREQUENCIES, 2, padded_blocks, TILE_COLUMNS].
static void synthesise(const sb_convolution *c, int64_t block, int64_t output, const vector *spectra) {
  const sb_block b = c->blocks[block];
  const int64_t out = c->out, part = 2 * c->padded_blocks;
  float *y = c->y + b.output * out + output;
  for (int64_t t = 0; t < b.yields; t++) __builtin_prefetch(y + t * out + TILE_COLUMNS - 1, 1, 2);
  _Alignas(64) strip z;
  const vector *from = spectra + 2 * block;
  for (int f = 0; f < FREQUENCIES; f++, from += 2 * part) {
    __builtin_prefetch(from + 2, 0, 2), __builtin_prefetch(from + part + 2, 0, 2);
    for (int v = 0; v < 2; v++) z.re[f][v] = from[v], z.im[f][v] = from[part + v];
  }
  inverse_fft(&z);
  vector bias[2] = {0};
  copy((float *)bias, c->bias + output, out - output);
  for (int64_t t = 0; t < b.yields; t++) {
    const vector *sum = (vector *)frame(&z, c->kernel - 1 + t);
    const vector row[2] = {sum[0] / (float)FREQUENCIES + bias[0], sum[1] / (float)FREQUENCIES + bias[1]};
    copy(y + t * out, (float *)row, out - output);
  }
}

static void filter(const sb_convolution *c, int64_t panel, float *room) {
  static const vector zeros[2 * TILE_ROWS];
  const int64_t first = panel * SB_PANEL, strips = (least(SB_PANEL, c->out - first) + TILE_COLUMNS - 1) / TILE_COLUMNS;
  const int64_t blocks = c->padded_blocks, kernels_size = 2 * SB_PLANES * c->in, products_size = 2 * SB_BLOCK * blocks;
  vector *kernels = (vector *)room, *products = kernels + strips * kernels_size;
  for (int64_t s = 0; s < strips; s++) analyse_kernels(c, first + s * TILE_COLUMNS, kernels + s * kernels_size);
  // Of a frequency's three products, the first is shared: it waits in the place of the imaginary part.
  for (int plane = 0; plane < SB_PLANES; plane++) {
    for (int64_t block = 0; block < blocks; block += TILE_ROWS) {
      for (int64_t s = 0; s < strips; s++) {
        vector *re = products + s * products_size + 2 * (plane / 3 * 2 * blocks + block), *im = re + 2 * blocks;
        const vector *kernel = kernels + s * kernels_size + 2 * plane * c->in;
        multiply_add(c->spectra + (plane * blocks + block) * c->padded_in, c->padded_in, kernel, c->in,
                     plane % 3 == 0 ? zeros : im, plane % 3 == 1 ? re : im);
      }
    }
  }
  for (int64_t block = 0; block < blocks; block++) {
    for (int64_t s = 0; s < strips; s++) synthesise(c, block, first + s * TILE_COLUMNS, products + s * products_size);
  }
}

const sb_spectral SPECTRAL = {analyse, filter};
