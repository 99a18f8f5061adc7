// Calls any operator by name through libtorch's dispatcher. No exception leaves this file.
#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ScalarOps.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/AutogradState.h>
#include <torch/version.h>

#include <bit>
#include <cstring>

#include "gpu.h"
#include "torch.h"

struct sb_tensor {
  at::Tensor value;
};
struct sb_operator {
  c10::OperatorHandle value;
};

namespace {

thread_local std::string message;
thread_local std::vector<sb_tensor *> outputs;
thread_local bool allows_tf32;

template <typename Work>
sb_result guarded(Work work) {
  outputs.clear();
  try {
    work();
    return {nullptr, 0, static_cast<int>(outputs.size()), outputs.data()};
  } catch (const c10::Error &error) {
    message = error.what_without_backtrace();
    return {message.c_str(), dynamic_cast<const c10::OutOfMemoryError *>(&error) != nullptr, 0, nullptr};
  } catch (const std::exception &error) {
    message = error.what();
    return {message.c_str(), 0, 0, nullptr};
  }
}

void output(const c10::IValue &value) {
  if (value.isList()) {
    for (const auto &item : value.toListRef()) output(item);
  } else if (value.isScalar()) {
    output(c10::scalar_to_tensor(value.toScalar()));
  } else {
    bool defined = value.isTensor() && value.toTensor().defined();
    outputs.push_back(defined ? new sb_tensor{value.toTensor()} : nullptr);
  }
}

const at::Tensor &tensor_at(int64_t word) { return reinterpret_cast<sb_tensor *>(word)->value; }

c10::IValue number(const c10::Scalar &value, const c10::Type &type) {
  if (type.kind() == c10::TypeKind::TensorType) return at::native::wrapped_scalar_tensor(value);
  if (type.kind() == c10::TypeKind::FloatType) return value.toDouble();
  return value;
}

// The dispatcher coerces nothing, so each argument takes the type that the schema declares.
c10::IValue argument(int64_t kind, c10::IntArrayRef words, c10::TypePtr type) {
  if (auto optional = type->cast<c10::OptionalType>()) type = optional->getElementType();
  switch (kind) {
    case SB_BOOL:
      return words[0] != 0;
    case SB_INT:
      return number(words[0], *type);
    case SB_FLOAT:
      return number(std::bit_cast<double>(words[0]), *type);
    case SB_STRING: {
      std::string text(words.begin(), words.end());
      if (type->kind() == c10::TypeKind::DeviceObjType) return c10::Device(text);
      return text;
    }
    case SB_TENSOR:
      return tensor_at(words[0]);
    case SB_INTS:
    case SB_TENSORS: {
      c10::impl::GenericList list(type->containedType(0));
      for (int64_t word : words) list.push_back(kind == SB_INTS ? c10::IValue(word) : c10::IValue(tensor_at(word)));
      return list;
    }
    default:
      return {};
  }
}

const char *configure(int threads, int grad, int tf32) {
  return guarded([&] {
           static std::mutex global_settings;
           std::lock_guard lock(global_settings);
           if (at::get_num_threads() != threads) at::set_num_threads(threads);
           c10::GradMode::set_enabled(grad);
           // A GPU's backward pass would otherwise be handed to another thread, and waited for.
           c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
           allows_tf32 = tf32;
         }).error;
}

const char *find(const char *name, const char *overload, sb_operator **found) {
  return guarded([&] { *found = new sb_operator{c10::Dispatcher::singleton().findSchemaOrThrow(name, overload)}; }).error;
}

sb_result call(const sb_operator *op, const int64_t *words, int count) {
  return guarded([&] {
    const auto &schema = op->value.schema();
    const int64_t *end = words + count;
    torch::jit::Stack stack;
    stack.reserve(schema.arguments().size());
    for (const auto &declared : schema.arguments()) {
      if (words == end) {
        TORCH_CHECK(declared.default_value(), "too few arguments for ", schema);
        stack.push_back(*declared.default_value());
        continue;
      }
      stack.push_back(argument(words[0], {words + 2, static_cast<size_t>(words[1])}, declared.type()));
      words += 2 + words[1];
    }
    TORCH_CHECK(words == end, "too many arguments for ", schema);
    dispatch(op->value, stack, allows_tf32);
    for (const auto &value : stack) output(value);
  });
}

sb_result wrap(void *data, const sb_layout *layout, int share) {
  return guarded([&] {
    c10::IntArrayRef shape(layout->shape, layout->rank);
    auto dtype = static_cast<c10::ScalarType>(layout->dtype);
    if (share) return output(at::from_blob(data, shape, at::dtype(dtype)));
    auto copy = at::empty(shape, at::dtype(dtype));
    if (copy.nbytes() > 0) std::memcpy(copy.data_ptr(), data, copy.nbytes());
    output(copy);
  });
}

sb_layout layout(const sb_tensor *tensor) {
  sb_layout found{};
  found.rank = std::min<int64_t>(tensor->value.dim(), SB_MAX_RANK);
  found.dtype = static_cast<int32_t>(tensor->value.scalar_type());
  std::copy_n(tensor->value.sizes().begin(), found.rank, found.shape);
  return found;
}

const char *read_into(const sb_tensor *tensor, void *data, int dtype) {
  return guarded([&] {
           at::NoGradGuard no_grad;
           static const auto copy = c10::Dispatcher::singleton().findSchemaOrThrow("aten::copy_", "");
           auto into = at::from_blob(data, tensor->value.sizes(), at::dtype(static_cast<c10::ScalarType>(dtype)));
           torch::jit::Stack stack{into, tensor->value, false};
           dispatch(copy, stack, allows_tf32);
         }).error;
}

void release(sb_tensor *tensor) { delete tensor; }

}  // namespace

extern "C" __attribute__((visibility("default"))) const sb_torch sb_torch_v1 = {
    TORCH_VERSION, configure, find, call, wrap, layout, read_into, release};
