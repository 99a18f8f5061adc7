// All that differs between real GPUs (gpu.cpp) and the tests' pretend ones (pretend_gpu.cpp). Each
// file also defines the operators soundbite::cuda_devices and soundbite::free_memory.
#pragma once
#include <ATen/core/dispatch/Dispatcher.h>

// Runs an operator, and replaces its arguments on the stack by its results.
void dispatch(const c10::OperatorHandle &op, torch::jit::Stack &stack);
