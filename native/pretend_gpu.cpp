// Pretend GPUs, for tests. Every operator runs on the CPU, but each tensor's memory remembers a device,
// and what CUDA would refuse is refused. scripts/pretend-gpu describes the settings, which are read at each use.
#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include <array>
#include <atomic>
#include <fstream>
#include <regex>

#include "gpu.h"

namespace {

constexpr int host = -1;

int64_t setting(const char *name, int64_t otherwise) {
  const char *value = std::getenv(name);
  return value && *value ? std::stoll(value) : otherwise;
}

int64_t devices() { return setting("SOUNDBITE_PRETEND_GPUS", 1); }
int64_t capacity() { return setting("SOUNDBITE_PRETEND_MIB", 40 << 10) << 20; }

void record(const std::string &event) {
  if (const char *path = std::getenv("SOUNDBITE_PRETEND_LOG")) std::ofstream(path, std::ios::app) << event + "\n";
}

std::string device_name(int device) { return device == host ? "cpu" : "cuda:" + std::to_string(device); }

std::array<std::atomic<int64_t>, 100> used;
thread_local int current_device = host;

// Owns a storage's memory, and charges it to a GPU for as long as any view or gradient graph holds it.
struct Allocation {
  c10::DataPtr memory;
  int device;
  int64_t bytes;

  static void release(void *context) {
    std::unique_ptr<Allocation> allocation(static_cast<Allocation *>(context));
    used[allocation->device] -= allocation->bytes;
  }
};

int device_of(const at::Tensor &tensor) {
  if (!tensor.has_storage()) return host;
  auto *allocation = tensor.storage().data_ptr().cast_context<Allocation>(Allocation::release);
  return allocation ? allocation->device : host;
}

void place(const at::Tensor &tensor, int device) {
  if (device == host || device_of(tensor) != host) return;
  int64_t bytes = tensor.storage().nbytes();
  auto *allocation = new Allocation{{}, device, bytes};
  allocation->memory = tensor.storage().set_data_ptr({tensor.storage().mutable_data(), allocation, Allocation::release, at::kCPU});
  TORCH_CHECK_WITH(OutOfMemoryError, (used[device] += bytes) <= capacity(), "pretend ", device_name(device), " has no room for ", bytes, " bytes");
}

std::vector<at::Tensor> tensors_in(c10::ArrayRef<c10::IValue> values) {
  std::vector<at::Tensor> found;
  for (const auto &value : values) {
    if (value.isList()) std::ranges::copy(tensors_in(value.toListRef()), std::back_inserter(found));
    if (value.isTensor() && value.toTensor().defined()) found.push_back(value.toTensor());
  }
  return found;
}

// How CUDA treats an operator.
struct Traits {
  bool cpu_only, crosses_devices, needs_floats, only_allocates, waits, plans;

  explicit Traits(const std::string &name) {
    auto is = [&](const char *pattern) { return std::regex_match(name, std::regex(pattern)); };
    cpu_only = !is("aten::.*|soundbite::gradients") || is(".*(mkldnn|_cpu).*");
    crosses_devices = is("aten::(copy_|to|_to_copy)");
    needs_floats = is("aten::(matmul|linear|mm|bmm|addmm|baddbmm|conv\\dd)");
    only_allocates = is("aten::(new_)?empty.*");
    // The host needs a value from these: the size of the result, or an error code.
    waits = is("aten::(nonzero|masked_select|_?unique.*|bincount|ctc_loss|linalg_(eigh|svd|cholesky|solve|inv|lstsq))");
    plans = is("aten::(fft_.*|stft)");
  }
};

const Traits &traits_of(const std::string &name) {
  thread_local std::unordered_map<std::string, Traits> known;
  return known.try_emplace(name, name).first->second;
}

// Returns the one device of an operator's inputs. As in CUDA, a number on the CPU goes with any.
int common_device(const std::string &name, const std::vector<at::Tensor> &inputs) {
  std::optional<int> common;
  for (const auto &input : inputs) {
    int device = device_of(input);
    if (device == host && input.dim() == 0) continue;
    TORCH_CHECK(common.value_or(device) == device, name, " was given tensors on ", device_name(*common), " and on ", device_name(device));
    common = device;
  }
  return common.value_or(host);
}

// Returns the device that the arguments name, if any, and puts the CPU in its place.
std::optional<int> take_device(torch::jit::Stack &stack) {
  for (auto &argument : stack) {
    if (!argument.isDevice()) continue;
    auto device = std::exchange(argument, c10::Device(at::kCPU)).toDevice();
    TORCH_CHECK(device.index() < devices(), "there is no pretend ", device);
    return device.is_cuda() ? std::max<int>(0, device.index()) : host;
  }
  return {};
}

}  // namespace

void dispatch(const c10::OperatorHandle &op, torch::jit::Stack &stack, bool) {
  const std::string &name = op.schema().name();
  if (name == "soundbite::free_memory" || name == "soundbite::use_device") return op.callBoxed(stack);
  const Traits &traits = traits_of(name);
  const auto inputs = tensors_in(stack);
  const int source = traits.crosses_devices ? device_of(inputs.back()) : common_device(name, inputs);
  const int target = take_device(stack).value_or(traits.crosses_devices ? device_of(inputs.front()) : source);
  if (name == "aten::pin_memory") {
    TORCH_CHECK(source == host, "only the CPU's memory can be pinned");
    stack = {inputs[0].clone()};
    return;
  }
  if (source == host && target == host) return op.callBoxed(stack);
  TORCH_CHECK(traits.crosses_devices || target == current_device, name, " ran on ", device_name(target), ", which the thread has not set");
  TORCH_CHECK(!traits.cpu_only, name, " runs only on the CPU");
  TORCH_CHECK(!traits.needs_floats || !at::isIntegralType(inputs[0].scalar_type(), true), name, " takes no integers on a GPU");

  op.callBoxed(stack);

  bool computed = op.schema().is_mutable() && name != "aten::requires_grad_";
  if (source != target && name == "aten::to") stack = {stack[0].toTensor().clone()};
  for (const auto &output : tensors_in(stack)) {
    if (std::ranges::any_of(inputs, [&](const auto &input) { return input.is_alias_of(output); })) {
      TORCH_CHECK(device_of(output) == target || output.dim() > 0, name, " would write from ", device_name(target), " to the CPU");
    } else {
      computed = true;
    }
    place(output, target);
  }
  if (computed && target != host && !traits.only_allocates) record("kernel " + name);
  if (target == host || traits.waits || (!stack.empty() && stack[0].isScalar())) record("read " + name);
  if (name == "aten::scaled_dot_product_attention" && inputs.size() > 3) record("masked attention");
  if (traits.plans) record(c10::str("plan ", name, " ", inputs[0].sizes()));
}

TORCH_LIBRARY_FRAGMENT(soundbite, library) {
  library.def("cuda_devices", [] { return devices(); });
  library.def("use_device", [](c10::Device device) { current_device = device.index(); });
  library.def("empty_cache", [] { record("empty cache"); });
  library.def("gpu_has_bfloat16", [] { return true; });
  library.def("free_memory", [](c10::Device device) -> int64_t { return capacity() - used.at(device.index()); });
}
