// The forms that frozen layers take on the CPU, as operators over kernels.c.
#include <ATen/TensorIterator.h>
#include <ATen/Version.h>
#include <ATen/ceil_div.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <sys/mman.h>
#include <torch/library.h>

#include <numeric>

extern "C" {
#include "kernels.h"
}

namespace {

using at::Tensor;
using Optional = const std::optional<Tensor> &;

const sb_kernels &kernels() {
  static const std::string set = at::get_cpu_capability();
  static const auto &chosen = set == "AVX512" ? sb_kernels_avx512 : set == "AVX2" ? sb_kernels_avx2 : sb_kernels_baseline;
  return chosen;
}

// Shares jobs among the caller's threads. at::parallel_for would need OpenMP here, of libtorch's own make.
template <typename Job>
void each(int64_t count, Job job) {
  auto jobs = at::TensorIteratorConfig().add_owned_const_input(at::arange(count, at::kLong)).build();
  jobs.for_each([&](char **numbers, const int64_t *, int64_t taken) {
    for (int64_t i = 0; i < taken; i++) job(reinterpret_cast<int64_t *>(numbers[0])[i]);
  }, 2);
}

// The kernels trust their sizes, so every tensor is checked on its way there.
const float *floats(Optional x, at::IntArrayRef shape) {
  if (!x) return nullptr;
  TORCH_CHECK(x->is_cpu() && x->is_contiguous() && x->sizes() == shape, "expected a contiguous ", shape, ", not ", x->sizes());
  return x->const_data_ptr<float>();
}

// Returns the first row of each sequence, and then the number of rows.
std::vector<int64_t> starts_of(at::IntArrayRef lengths) {
  TORCH_CHECK(!lengths.empty() && *std::min_element(lengths.begin(), lengths.end()) >= 0, "no sequences have the lengths ", lengths);
  std::vector<int64_t> starts{0};
  std::partial_sum(lengths.begin(), lengths.end(), std::back_inserter(starts));
  return starts;
}

// nn.Context explains the arguments.
Tensor attend(const Tensor &query, const Tensor &key, const Tensor &value, at::IntArrayRef lengths, Optional gates,
              Optional distances, Optional stored_key, Optional stored_value, Optional stored_bias) {
  const auto starts = starts_of(lengths);
  const int64_t frames = starts.back(), heads = query.size(1), size = query.size(2), sequences = lengths.size();
  const int64_t longest = *std::max_element(lengths.begin(), lengths.end()), stored = stored_key ? stored_key->size(2) : 0;
  auto q = floats(query, {frames, heads, size}), k = floats(key, query.sizes()), v = floats(value, query.sizes());
  auto g = floats(gates, {frames, heads}), d = floats(distances, {heads, 2 * longest - 1});
  auto sk = floats(stored_key, {sequences, heads, stored, size}), sv = floats(stored_value, {sequences, heads, stored, size});
  auto sb = floats(stored_bias, {sequences, heads, stored});
  auto out = at::empty(query.sizes(), query.options());
  each(sequences * heads, [&, result = out.data_ptr<float>()](int64_t i) {
    const int64_t sequence = i % sequences, head = i / sequences, row = starts[sequence] * heads + head, at = row * size;
    sb_head h{q + at, k + at, v + at, result + at, lengths[sequence], size, heads * size};
    if (g) h.gates = g + row, h.gate_stride = heads, h.distances = d + head * (2 * longest - 1) + longest - 1;
    if (sk) {
      const int64_t first = (sequence * heads + head) * stored;
      h.stored_key = sk + first * size, h.stored_value = sv + first * size, h.stored_bias = sb + first, h.stored = stored;
    }
    kernels().attend(&h);
  });
  return out;
}

// Returns the bytes of a matrix, whose rows may overlap, each row's low and step, and each sequence's mean.
std::tuple<Tensor, Tensor, Tensor> quantise(const Tensor &x, at::IntArrayRef lengths) {
  const auto starts = starts_of(lengths);
  TORCH_CHECK(x.is_cpu() && x.dim() == 2 && x.size(0) == starts.back(), x.sizes(), " is not sequences of ", lengths);
  const auto rows = x.stride(1) == 1 ? x : x.contiguous();
  const int64_t width = x.size(1), stride = rows.stride(0), sequences = lengths.size();
  auto bytes = at::empty(x.sizes(), at::kByte), ranges = at::empty({x.size(0), 2}, at::kFloat), means = at::zeros({sequences, width}, at::kFloat);
  each(sequences, [&, from = rows.const_data_ptr<float>(), to = bytes.data_ptr<uint8_t>(), range = ranges.data_ptr<float>()](int64_t s) {
    float *mean = means.data_ptr<float>() + s * width;
    for (int64_t i = starts[s]; i < starts[s + 1]; i++) kernels().quantise(from + i * stride, width, to + i * width, range + 2 * i, 1.f / lengths[s], mean);
  });
  return {bytes, ranges, means};
}

// Returns the integers of a weight, and each row's scale and sum. Beside them are the same of what was rounded off.
std::tuple<Tensor, Tensor, Tensor> quantise_weight(const Tensor &weight, int64_t levels) {
  const int64_t rows = weight.size(0), width = weight.size(1);
  auto integers = at::empty({2, rows, width}, at::kChar), scales = at::empty({2, rows}, at::kFloat), sums = at::empty({2, rows}, at::kFloat);
  each(rows, [&, from = floats(weight, {rows, width})](int64_t row) {
    std::vector<float> rest(from + row * width, from + (row + 1) * width);
    for (int64_t i : {row, rows + row}) {
      kernels().quantise_weight(rest.data(), width, levels, integers.data_ptr<int8_t>() + i * width,
                                scales.data_ptr<float>() + i, sums.data_ptr<float>() + i);
    }
  });
  return {integers, scales, sums};
}

// Biases has a row for each sequence.
void rescale(const Tensor &y, at::IntArrayRef lengths, const Tensor &ranges, const Tensor &sums, const Tensor &biases, bool gelu) {
  const auto starts = starts_of(lengths);
  const int64_t rows = starts.back(), width = y.size(1);
  auto values = const_cast<float *>(floats(y, {rows, width}));
  auto range = floats(ranges, {rows, 2}), sum = floats(sums, {width}), bias = floats(biases, {std::ssize(lengths), width});
  each(rows, [&](int64_t i) {
    const int64_t sequence = std::upper_bound(starts.begin(), starts.end(), i) - starts.begin() - 1;
    kernels().rescale(values + i * width, width, range + 2 * i, sum, bias + sequence * width, gelu);
  });
}

// Returns room that is read or written in many streams at once, for which small pages would overflow the TLB.
Tensor on_huge_pages(at::IntArrayRef shape) {
  constexpr uintptr_t page = 2 << 20;
  auto room = at::empty(shape, at::kFloat);
  const uintptr_t start = reinterpret_cast<uintptr_t>(room.data_ptr());
  const uintptr_t first = at::round_up(start, page), end = (start + room.nbytes()) / page * page;
  if (first < end) madvise(reinterpret_cast<void *>(first), end - first, MADV_HUGEPAGE);
  return room;
}

// Convolves each of the sequences that lie end to end in x.
Tensor convolve(const Tensor &x, at::IntArrayRef lengths, const Tensor &weight, const Tensor &bias) {
  const int64_t out = weight.size(0), in = weight.size(1), kernel = weight.size(2), yields = SB_BLOCK - kernel + 1;
  TORCH_CHECK(kernel > 0 && yields > 0, "a kernel of ", kernel, " does not fit in a block");
  std::vector<sb_block> blocks;
  int64_t inputs = 0, outputs = 0;
  for (int64_t length : lengths) {
    const int64_t count = length - kernel + 1;
    TORCH_CHECK(count >= 0, "a sequence of ", length, " frames is shorter than the kernel");
    for (int64_t first = 0; first < count; first += yields) blocks.push_back({inputs + first, outputs + first, std::min(yields, count - first)});
    inputs += length, outputs += count;
  }
  const int64_t padded_blocks = at::round_up<int64_t>(blocks.size(), SB_TILE_BLOCKS), padded_in = at::round_up<int64_t>(in, SB_TILE_CHANNELS);
  blocks.resize(padded_blocks);
  auto y = on_huge_pages({outputs, out}), spectra = on_huge_pages({SB_PLANES, padded_blocks, padded_in});
  const sb_convolution c{floats(x, {inputs, in}), floats(weight, {out, in, kernel}), floats(bias, {out}), y.data_ptr<float>(),
                         spectra.data_ptr<float>(), blocks.data(), in, out, kernel, padded_blocks, padded_in};
  each(padded_blocks, [&](int64_t block) { kernels().spectral->analyse(&c, block); });
  each(at::ceil_div<int64_t>(out, SB_PANEL), [&](int64_t panel) {
    auto room = on_huge_pages({SB_PLANES * in + SB_BLOCK * padded_blocks, SB_PANEL});
    kernels().spectral->filter(&c, panel, room.data_ptr<float>());
  });
  return y;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(soundbite, library) {
  library.def("attend", attend);
  library.def("convolve", convolve);
  library.def("quantise", quantise);
  library.def("quantise_weight", quantise_weight);
  library.def("rescale_", rescale);
}
