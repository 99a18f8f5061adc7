// The widest vector of the instruction set that a kernel is being compiled for.
#pragma once

#if defined(__AVX512F__)
enum { LANES = 16 };
#elif defined(__AVX2__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif
typedef float vector __attribute__((vector_size(4 * LANES), aligned(4)));

// A tile of a product fills twelve registers.
enum { TILE_ROWS = 6, TILE_COLUMNS = 2 * LANES };
