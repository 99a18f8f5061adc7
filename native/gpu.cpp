// Real GPUs.
#include "gpu.h"

#include <ATen/Context.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <torch/library.h>

void dispatch(const c10::OperatorHandle &op, torch::jit::Stack &stack) { op.callBoxed(stack); }

TORCH_LIBRARY_FRAGMENT(soundbite, library) {
  library.def("cuda_devices", []() -> int64_t { return at::detail::getCUDAHooks().deviceCount(); });
  // The driver counts as used the blocks that libtorch keeps for its next tensors.
  library.def("free_memory", [](c10::Device device) -> int64_t {
    at::globalContext().lazyInitDevice(device.type());
    auto *allocator = at::getDeviceAllocator(device.type());
    int64_t unreserved = allocator->getMemoryInfo(device.index()).first;
    auto stats = allocator->getDeviceStats(device.index());
    constexpr auto all = static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE);
    return unreserved + stats.reserved_bytes[all].current - stats.active_bytes[all].current;
  });
}
