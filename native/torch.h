// The C boundary over libtorch. A function that can fail returns NULL or a message, which stays
// valid until the same thread's next call.
#pragma once
#include <stdint.h>

typedef struct sb_tensor sb_tensor;
typedef struct sb_operator sb_operator;

// Arguments travel as 64-bit words: a kind, a count, then that many values.
enum sb_kind { SB_NONE, SB_BOOL, SB_INT, SB_FLOAT, SB_STRING, SB_TENSOR, SB_INTS, SB_TENSORS };

enum { SB_MAX_RANK = 8 };

typedef struct {
  int64_t shape[SB_MAX_RANK];
  int32_t rank, dtype;
} sb_layout;

typedef struct {
  const char *error;
  int out_of_memory;
  int count;
  sb_tensor **tensors;  // NULL stands for an undefined tensor
} sb_result;

typedef struct {
  const char *version;
  const char *(*configure)(int threads, int grad, int tf32);
  const char *(*find)(const char *name, const char *overload, sb_operator **found);
  sb_result (*call)(const sb_operator *op, const int64_t *words, int count);
  // With share set, the tensor uses the memory in place, which must outlive it.
  sb_result (*wrap)(void *data, const sb_layout *layout, int share);
  sb_layout (*layout)(const sb_tensor *tensor);
  const char *(*read)(const sb_tensor *tensor, void *data, int dtype);
  void (*release)(sb_tensor *tensor);
} sb_torch;
