// include/tiebreak/kernels.h, on the best instruction set.
#include <stdexcept>

#include "targets/highway/families.h"
#include "tiebreak/kernels.h"

namespace tiebreak::kernels {

struct Threads::State {
  highway::ThreadPool pool;
};

namespace {

static_assert(static_cast<int>(Type::kF64) == static_cast<int>(DType::kF64));

template <class Action>
auto ReportingBadInput(const Action& action) {
  try {
    return action();
  } catch (const InvalidCase& error) {
    throw std::invalid_argument(error.what());
  }
}

Dims DimsOf(std::span<const int64_t> values) {
  Require(values.size() <= kMaxRank, "a shape or a list of axes is longer than ", kMaxRank);
  Dims dims;
  for (const int64_t value : values) dims.push_back(value);
  return dims;
}

Tensor TensorOf(const View& x) {
  Require(x.type <= Type::kF64, "the type is unknown");
  const Dims shape = DimsOf(x.shape);
  const auto dtype = static_cast<DType>(x.type);
  const bool empty = ElementCount(shape) == 0;
  Require(empty || x.data != nullptr, "the data is null");
  Require(reinterpret_cast<uintptr_t>(x.data) % SizeOf(dtype) == 0,
          "the data is not aligned to its type");
  Require(x.strides.empty() || x.strides.size() == x.shape.size(),
          "the strides do not fit the shape");
  const Dims strides = x.strides.empty() ? RowMajorStrides(shape) : DimsOf(x.strides);
  double reach = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    reach += std::abs(static_cast<double>(strides[axis])) * static_cast<double>(shape[axis] - 1);
  }
  Require(empty || reach * SizeOf(dtype) < kMaxTensorBytes,
          "the tensor spans more than the limit of 8 GiB");
  return {dtype, shape, strides, static_cast<std::byte*>(const_cast<void*>(x.data))};
}

void Run(Op op, const View& x, std::span<const int64_t> axes, std::span<std::byte> result,
         Options options) {
  ReportingBadInput([&] {
    const Case c{op,
                 ReduceAttrs{.axes = DimsOf(axes), .tie = options.last ? Tie::kLast : Tie::kFirst},
                 {TensorOf(x)}};
    const Allocate allocate = [&](DType dtype, const Dims& shape) {
      Require(std::ssize(result) % SizeOf(dtype) == 0 &&
                  std::ssize(result) / SizeOf(dtype) == ElementCount(shape),
              "the result must hold exactly ", ElementCount(shape), " elements");
      return Tensor(dtype, shape, RowMajorStrides(shape), result.data());
    };
    highway::Reduce(highway::RunnableIsas().front(), c, allocate,
                    options.threads != nullptr ? &options.threads->state().pool : nullptr);
  });
}

}  // namespace

Threads::Threads(int count)
    : state_(ReportingBadInput(
          [&] { return std::make_unique<State>(State{highway::MakeThreadPool(count)}); })) {}
Threads::~Threads() = default;

void Argmax(const View& x, std::span<const int64_t> axes, std::span<int64_t> result,
            Options options) {
  Run(Op::kArgmax, x, axes, std::as_writable_bytes(result), options);
}
void Argmin(const View& x, std::span<const int64_t> axes, std::span<int64_t> result,
            Options options) {
  Run(Op::kArgmin, x, axes, std::as_writable_bytes(result), options);
}
void ReduceMax(const View& x, std::span<const int64_t> axes, std::span<std::byte> result,
               Threads* threads) {
  Run(Op::kReduceMax, x, axes, result, {.threads = threads});
}
void ReduceMin(const View& x, std::span<const int64_t> axes, std::span<std::byte> result,
               Threads* threads) {
  Run(Op::kReduceMin, x, axes, result, {.threads = threads});
}

}  // namespace tiebreak::kernels
