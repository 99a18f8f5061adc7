// A convolution along time by overlap-save, which nn/spectral.go explains. spectral.c is compiled once
// for each instruction set.
#pragma once
#include <stdint.h>

// A block of frames becomes SB_PLANES matrices: three for each of its frequencies. Spectra are padded to
// whole tiles of blocks and of channels, and outputs are computed a panel of channels at a time.
enum { SB_BLOCK = 64, SB_PLANES = 96, SB_TILE_BLOCKS = 6, SB_TILE_CHANNELS = 32, SB_PANEL = 64 };

// A block reads yields + kernel - 1 rows of x from the row input on, and writes rows of y from output on.
typedef struct {
  int64_t input, output, yields;
} sb_block;

typedef struct {
  const float *x, *weight, *bias;  // [frames, in], [out, in, kernel], [out]
  float *y;                        // [outputs, out]
  float *spectra;                  // [SB_PLANES, padded_blocks, padded_in]
  const sb_block *blocks;          // [padded_blocks]
  int64_t in, out, kernel, padded_blocks, padded_in;
} sb_convolution;

typedef struct {
  // Fills in one block's spectra.
  void (*analyse)(const sb_convolution *c, int64_t block);
  // Writes one panel of y, with room for (SB_PLANES * in + SB_BLOCK * padded_blocks) * SB_PANEL values.
  void (*filter)(const sb_convolution *c, int64_t panel, float *room);
} sb_spectral;
