// The few things that libtorch offers in C++ but not through its dispatcher.
#include <ATen/Context.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

at::Tensor onednn_product(const at::Tensor &x, const at::Tensor &weight) {
  static auto op = c10::Dispatcher::singleton().findSchemaOrThrow("mkldnn::_linear_pointwise", "");
  torch::jit::Stack stack{x, weight, {}, "none", c10::List<std::optional<at::Scalar>>(), ""};
  op.callBoxed(stack);
  return stack[0].toTensor();
}

// oneDNN's linear operator silently gives its weight no gradient, so this supplies both.
struct Product : torch::autograd::Function<Product> {
  static at::Tensor forward(AutogradContext *context, const at::Tensor &x, const at::Tensor &weight) {
    context->save_for_backward({x, weight});
    return onednn_product(x, weight);
  }

  static variable_list backward(AutogradContext *context, variable_list upstream) {
    auto saved = context->get_saved_variables();
    return {context->needs_input_grad(0) ? onednn_product(upstream[0], saved[1].t()) : at::Tensor(),
            context->needs_input_grad(1) ? onednn_product(upstream[0].t(), saved[0].t()) : at::Tensor()};
  }
};

}  // namespace

TORCH_LIBRARY(soundbite, library) {
  library.def("product", [](const at::Tensor &x, const at::Tensor &weight) { return Product::apply(x, weight); });
  library.def("gradients", [](const at::Tensor &loss, std::vector<at::Tensor> inputs) {
    return torch::autograd::grad({loss}, inputs);
  });
  library.def("has_onednn", [] { return at::hasMKLDNN(); });
  // Older processors accept bfloat16 too, but emulate it, which is slower than float32.
  library.def("cpu_has_bfloat16", []() -> bool { return __builtin_cpu_supports("avx512bf16"); });
}
