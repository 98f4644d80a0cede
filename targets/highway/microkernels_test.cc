// Every instruction set against the reference, on both sides of the sizes at which paths change.
#include <catch2/generators/catch_generators.hpp>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "core/hash.h"
#include "core/testing.h"
#include "reference/semantics/reference.h"
#include "targets/highway/kernels.h"

namespace tiebreak::highway {
namespace {

// Whole numbers around 0, about `choices` of them. Floats take -0 and NaN too.
Tensor Seeded(DType dtype, const Dims& shape, int64_t choices) {
  const Tensor x = Tensor::Uninitialized(dtype, shape);
  for (int64_t i = 0; i < x.size(); ++i) {
    const uint64_t hash = Hash(i, x.size());
    const uint64_t magnitude = hash % (choices / 2 + 1);
    const double number = static_cast<double>(magnitude) * ((hash >> 40 & 1) != 0 ? 1 : -1);
    const bool nan = IsFloat(dtype) && choices < 10 && hash >> 56 == 0;
    x.SetFlat(i, IsFloat(dtype) ? Scalar::FromDouble(dtype, nan ? kNaN : number)
                                : Scalar::FromInt(dtype, static_cast<int64_t>(number)));
  }
  return x;
}

void CheckEveryIsa(const Case& c, const Tensors& expected) {
  for (const Isa& isa : RunnableIsas()) {
    INFO(Cat(c.op, " of ", c.x().dtype(), " ", c.x().shape(), " on ", isa.name));
    REQUIRE(AllIdentical(Compute(isa, c, AllocateOnHeap), expected));
  }
}

void CheckEveryIsa(const Case& c) { CheckEveryIsa(c, ReferenceResults(c)); }

// Along axis 1, with either tie.
std::vector<Case> Reductions(const Tensor& x) {
  std::vector<Case> cases;
  for (const Op op : {Op::kArgmax, Op::kArgmin, Op::kReduceMax, Op::kReduceMin}) {
    const Tie tie = op == Op::kArgmin ? Tie::kLast : Tie::kFirst;
    cases.emplace_back(op, ReduceAttrs{.axes = Dims{1}, .tie = tie}, Tensors{x});
  }
  return cases;
}

}  // namespace

TEST_CASE("batches of small planes and of tiny rows are reduced exactly") {
  const DType dtype = GENERATE(DType::kI8, DType::kF16, DType::kF32, DType::kF64);
  const int64_t length = GENERATE(1, 2, 3, 5, 8, 21, 129, 256, 257);
  const int64_t columns = GENERATE(1, 2, 3, 7, 24, 65);
  const int64_t choices = GENERATE(3, 250);
  for (const int64_t planes : {int64_t{4}, 67 + 10'000 / (length * columns)}) {
    if (planes * length * columns > 60'000) continue;
    for (const Case& c : Reductions(Seeded(dtype, {planes, length, columns}, choices)))
      CheckEveryIsa(c);
  }
}

TEST_CASE("long rows, wide planes and more steps than a lane can count are reduced exactly") {
  const DType dtype = GENERATE(DType::kI8, DType::kBF16, DType::kF32, DType::kI64);
  const Dims shape = GENERATE(Dims{5, 9001, 1}, Dims{1, 140'000, 1}, Dims{2, 11, 8300},
                              Dims{1, 70'000, 3}, Dims{1, 600, 70});
  const Tensor x = Seeded(dtype, shape, 200);
  for (const int64_t row : {shape[1] * 7 / 8, shape[1] - 2}) {
    x.Set({0, row, 0}, Scalar::Highest(dtype));
    x.Set({0, shape[1] - 1 - row, 0}, Scalar::Lowest(dtype));
  }
  for (const Case& c : Reductions(x)) CheckEveryIsa(c);
  for (const Case& c : Reductions(x.Slice({0, 0, 0}, shape.With(2, (shape[2] + 1) / 2))))
    CheckEveryIsa(c);
}

#ifdef __SSE__
TEST_CASE("denormals count in a thread that takes them for zero") {
  const DType dtype = GENERATE(DType::kF32, DType::kF64);
  const Tensor x = Tensor::Uninitialized(dtype, GENERATE(Dims{5, 700, 1}, Dims{5, 9, 24}));
  for (int64_t i = 0; i < x.size(); ++i) x.SetFlat(i, {dtype, 1 + Hash(i, 0) % 1000});
  for (const Case& c : Reductions(x)) {
    const Tensors expected = ReferenceResults(c);
    struct Flushing {
      Flushing() { _mm_setcsr(saved | 0x8040); }
      ~Flushing() { _mm_setcsr(saved); }
      unsigned saved = _mm_getcsr();
    } const flushing;
    CheckEveryIsa(c, expected);
  }
}
#endif

TEST_CASE("top-k is exact whether few keys or many are near the cutoff") {
  const DType dtype = GENERATE(DType::kF32, DType::kI64);
  const int64_t length = GENERATE(130, 600, 4097);
  const int64_t choices = GENERATE(3, 250, 1'000'000);
  for (const int64_t k : {int64_t{8}, length / 5, length / 2, length - 1}) {
    CheckEveryIsa(Case(Op::kTopK, SelectAttrs{.k = k}, {Seeded(dtype, {5, length}, choices)}));
  }
}

}  // namespace tiebreak::highway
