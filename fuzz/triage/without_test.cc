#include "fuzz/triage/without.h"

#include "core/testing.h"

namespace tiebreak {
namespace {

Case Argmax(Tensor x) { return {Op::kArgmax, ReduceAttrs{.axes = Dims{0}}, {std::move(x)}}; }

std::string DataWithout(Tensor x, Trait trait) {
  return Show(Without(Argmax(std::move(x)), trait).value().x());
}

}  // namespace

TEST_CASE("only the elements that have a trait lose it") {
  const Tensor row = F32({kNaN, -0.0, -3, kInf, 7});
  CHECK(DataWithout(row, Trait::kNaN) == Show(F32({0, -0.0, -3, kInf, 7})));
  CHECK(DataWithout(row, Trait::kNegativeZero) == Show(F32({kNaN, 0, -3, kInf, 7})));
  CHECK(DataWithout(row, Trait::kNegative) == Show(F32({kNaN, -0.0, 3, kInf, 7})));
  CHECK(DataWithout(row, Trait::kExtreme) == Show(F32({kNaN, -0.0, -3, 100, 7})));
  CHECK(DataWithout(row, Trait::kDenormal) == Show(row));
}

TEST_CASE("numbers without their digits are exact in every float type, and keep their order") {
  CHECK(DataWithout(I64({3, 257, 1025, 1033}), Trait::kDigits) == Show(I64({3, 256, 1024, 1032})));
  CHECK(DataWithout(F32({1.001, 1.5}), Trait::kDigits) == Show(F32({1, 1.5})));
}

TEST_CASE("an attribute goes back to its default, and the others stay") {
  const Case c{Op::kArgmax, ReduceAttrs{.axes = Dims{-1}, .keepdims = true}, {F32({1, 2})}};
  const Traits left = SurfaceTraits(Without(c, Trait::kKeepdims).value());
  CHECK(left == Traits{Trait::kNegativeAxis});
}

TEST_CASE("a bias goes into the scores, and each update gets a place of its own") {
  const Case route{Op::kGroupedTopK, RouteAttrs{.k = 1}, {F32({1, 2}, {1, 2}), F32({4, 0})}};
  const Case folded = Without(route, Trait::kBias).value();
  CHECK(Show(folded.x()) == Show(F32({1, 2}, {5, 2})));
  CHECK(Show(folded.inputs[1]) == Show(F32({0, 0})));
  const Case scatter{Op::kScatterElements, ScatterAttrs{}, {F32({0}), I64({0, 0}), F32({1, 2})}};
  CHECK(Show(Without(scatter, Trait::kDuplicates).value().inputs[1]) == Show(I64({0, 1})));
}

TEST_CASE("a tie or a rank cannot be taken away at the same size") {
  CHECK_FALSE(Without(Argmax(F32({4, 4})), Trait::kTie));
  CHECK_FALSE(Without(Argmax(F32({2, 1}, {4, 5})), Trait::kMatrix));
}

}  // namespace tiebreak
