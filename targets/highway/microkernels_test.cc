// Every instruction set against the reference, on both sides of the sizes at which paths change.
#include <catch2/generators/catch_generators.hpp>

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

void CheckEveryIsa(const Case& c) {
  const Tensors expected = ReferenceResults(c);
  for (const Isa& isa : RunnableIsas()) {
    INFO(Cat(c.op, " of ", c.x().dtype(), " ", c.x().shape(), " on ", isa.name));
    REQUIRE(AllIdentical(Compute(isa, c, AllocateOnHeap), expected));
  }
}

}  // namespace

TEST_CASE("batches of small planes and of tiny rows are reduced exactly") {
  const DType dtype = GENERATE(DType::kI8, DType::kF16, DType::kF32, DType::kF64);
  const int64_t length = GENERATE(1, 2, 3, 5, 8, 21, 129, 256, 257);
  const int64_t columns = GENERATE(1, 2, 3, 7, 24, 65);
  const int64_t choices = GENERATE(3, 250);
  for (const int64_t planes : {int64_t{4}, 67 + 10'000 / (length * columns)}) {
    if (planes * length * columns > 60'000) continue;
    for (const Op op : {Op::kArgmax, Op::kArgmin, Op::kReduceMax, Op::kReduceMin}) {
      const Tie tie = op == Op::kArgmin ? Tie::kLast : Tie::kFirst;
      CheckEveryIsa(Case(op, ReduceAttrs{.axes = Dims{1}, .tie = tie},
                         {Seeded(dtype, {planes, length, columns}, choices)}));
    }
  }
}

TEST_CASE("top-k is exact whether few keys or many are near the cutoff") {
  const DType dtype = GENERATE(DType::kF32, DType::kI64);
  const int64_t length = GENERATE(130, 600, 4097);
  const int64_t choices = GENERATE(3, 250, 1'000'000);
  for (const int64_t k : {int64_t{8}, length / 5, length / 2, length - 1}) {
    CheckEveryIsa(Case(Op::kTopK, SelectAttrs{.k = k}, {Seeded(dtype, {5, length}, choices)}));
  }
}

}  // namespace tiebreak::highway
