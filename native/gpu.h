// All that differs between real GPUs (gpu.cpp) and the tests' pretend ones (pretend_gpu.cpp). Each file also
// defines the operators soundbite::cuda_devices, use_device, free_memory, empty_cache and gpu_has_bfloat16.
#pragma once
#include <ATen/core/dispatch/Dispatcher.h>

// Runs an operator, and replaces its arguments on the stack by its results. With tf32, a GPU may round the
// operands of float32 products.
void dispatch(const c10::OperatorHandle &op, torch::jit::Stack &stack, bool tf32);
