// Real GPUs.
#include "gpu.h"

#include <ATen/Context.h>
#include <ATen/DeviceAccelerator.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <dlfcn.h>
#include <torch/library.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace {

// Holds libtorch's TF32 flag at one value while operators are queued. The flag belongs to the whole process, and
// NoTF32Guard is no way out: cuBLASLt, which runs every product with a bias, ignores it.
class HeldTF32 {
 public:
  explicit HeldTF32(bool tf32) {
    std::unique_lock lock(mutex);
    released.wait(lock, [&] { return holders == 0 || value == tf32; });
    if (value != tf32) {
      at::globalContext().setAllowTF32CuBLAS(tf32);
      at::globalContext().setAllowTF32CuDNN(tf32);
      value = tf32;
    }
    holders++;
  }

  ~HeldTF32() {
    std::lock_guard lock(mutex);
    if (--holders == 0) released.notify_all();
  }

 private:
  static inline std::mutex mutex;
  static inline std::condition_variable released;
  static inline int holders = 0;
  static inline std::optional<bool> value;
};

bool is_on_gpu(const c10::IValue &argument) { return argument.isTensor() && argument.toTensor().is_cuda(); }

}  // namespace

void dispatch(const c10::OperatorHandle &op, torch::jit::Stack &stack, bool tf32) {
  std::optional<HeldTF32> held;
  if (std::ranges::any_of(stack, is_on_gpu)) held.emplace(tf32);
  op.callBoxed(stack);
}

TORCH_LIBRARY_FRAGMENT(soundbite, library) {
  at::globalContext().setSDPUseCuDNN(false);  // it is rebuilt for each shape
  // libtorch would load its linear algebra at first use, which fails if two threads get there at once.
  // A libtorch for the CPU has no such library.
  dlopen("libtorch_cuda_linalg.so", RTLD_NOW | RTLD_LOCAL);

  library.def("cuda_devices", []() -> int64_t { return at::detail::getCUDAHooks().deviceCount(); });
  // Pinned memory and questions about the hardware go to the thread's current GPU, which is the first until it is set.
  library.def("use_device", [](c10::Device device) {
    at::globalContext().lazyInitDevice(device.type());
    at::accelerator::setDeviceIndex(device.index());
  });
  // The driver counts as used the blocks that libtorch keeps for its next tensors.
  library.def("free_memory", [](c10::Device device) -> int64_t {
    at::globalContext().lazyInitDevice(device.type());
    auto *allocator = at::getDeviceAllocator(device.type());
    int64_t unreserved = allocator->getMemoryInfo(device.index()).first;
    auto stats = allocator->getDeviceStats(device.index());
    constexpr auto all = static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE);
    return unreserved + stats.reserved_bytes[all].current - stats.active_bytes[all].current;
  });
  library.def("empty_cache", [] { at::getDeviceAllocator(at::kCUDA)->emptyCache(); });
  // GPUs before Ampere accept bfloat16 too, but emulate it, which is slower than float32.
  library.def("gpu_has_bfloat16", [] { return at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8(); });
}
