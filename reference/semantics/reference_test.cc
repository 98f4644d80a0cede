// Answers worked out by hand are in corpus/regressions. These are the checks that need code.
#include "reference/semantics/reference.h"

#include <cmath>

#include "core/testing.h"

namespace tiebreak {

using enum Op;

TEST_CASE("a bad call is refused with its cause") {
  const Tensor x = F32({2, 2}, {1, 2, 3, 4});
  const int64_t big = int64_t{1} << 32;
  const std::vector<std::pair<Case, const char*>> calls{
      {{kArgmax, ReduceAttrs{.axes = Dims{2}}, {x}}, "axis 2 is out of range"},
      {{kArgmax, ReduceAttrs{.axes = Dims{1, -1}}, {x}}, "repeated"},
      {{kArgmax, {}, {F32({0}, {})}}, "empty"},
      {{kArgmax, {}, {Tensor::Zeros(DType::kF32, Dims::Filled(9, 1))}}, "rank"},
      {{kGather, {}, {x, I64({2})}}, "index 2 is out of range"},
      {{kGather, {}, {x, I64({-3})}}, "index -3 is out of range"},
      {{kGather, {}, {x, F32({0})}}, "indices"},
      {{kUnravel, OffsetsAttrs{.shape = Dims{big, big}}, {I64({0})}}, "overflows"},
      {{kScatterElements, {}, {x, I64({1, 1}, {0}), x}}, "updates"},
      {{kArgmaxPool, PoolAttrs{.window = {1}}, {x}}, "window"},
  };
  for (const auto& [c, cause] : calls) CHECK_THROWS_WITH(Reference(c), ContainsSubstring(cause));
}

TEST_CASE("argmax over one axis after the other is not argmax over both") {
  const Tensor x = F32({3, 3}, {3.2, 4.5, 1.3, 2.7, 1.4, 3.2, 9.1, 2.3, 1.4});
  const Tensor rows = Reference({kArgmax, ReduceAttrs{.axes = Dims{1}}, {x}});
  CHECK(Show(rows) == "i64 [3] = 1, 2, 0");
  CHECK(Show(Reference({kArgmax, {}, {rows}})) == "i64 [] = 1");
  CHECK(Show(Reference({kArgmax, {}, {x}})) == "i64 [] = 6");
}

TEST_CASE("the gradient agrees with finite differences") {
  constexpr double kStep = 1e-5;
  const Tensor x = Tensor::Uninitialized(DType::kF64, {3, 2, 4});
  for (int64_t i = 0; i < x.size(); ++i) {
    x.SetFlat(i, Scalar::FromDouble(DType::kF64, 3 * std::sin(static_cast<double>(i * i))));
  }
  const Tensor target = I64({1, 2}, {7, -2});
  const Tensor gradient = Reference({kSoftmaxCrossEntropyGrad, {}, {x, target}});
  const auto total_loss = [&](int64_t i, double step) {
    const Tensor moved = x.RowMajorCopy();
    moved.SetFlat(i, Scalar::FromDouble(DType::kF64, x.Flat(i).ToDouble() + step));
    const Tensor losses = Reference({kSoftmaxCrossEntropy, {}, {moved, target}});
    return losses.Flat(0).ToDouble() + losses.Flat(1).ToDouble();
  };
  for (int64_t i = 0; i < x.size(); ++i) {
    const double slope = (total_loss(i, kStep) - total_loss(i, -kStep)) / (2 * kStep);
    CHECK(std::abs(gradient.Flat(i).ToDouble() - slope) < 1e-8);
  }
}

}  // namespace tiebreak
