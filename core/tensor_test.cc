#include "core/tensor.h"

#include "core/testing.h"

namespace tiebreak {

TEST_CASE("every 16-bit float survives a trip through f64") {
  for (const DType dtype : {DType::kF16, DType::kBF16}) {
    int changed = 0;
    for (uint64_t bits = 0; bits <= UINT16_MAX; ++bits) {
      const Scalar value{dtype, bits};
      const Scalar back = Scalar::FromDouble(dtype, value.ToDouble());
      changed += (value.IsNaN() ? back.IsNaN() : back == value) ? 0 : 1;
    }
    CHECK(changed == 0);
  }
}

TEST_CASE("narrow floats round to the nearest even") {
  CHECK(Scalar::FromDouble(DType::kF16, 2049).ToDouble() == 2048);
  CHECK(Scalar::FromDouble(DType::kF16, 2051).ToDouble() == 2052);
  CHECK(Scalar::FromDouble(DType::kF16, 65519).ToDouble() == 65504);
  CHECK(Scalar::FromDouble(DType::kF16, 65520).IsInfinite());
  CHECK(Scalar::FromDouble(DType::kF16, 0x1p-25).bits == 0);
  CHECK(Scalar::FromDouble(DType::kF16, 0x1.01p-25).bits == 1);
  // Rounding to f32 first would make this a tie, and lose it.
  CHECK(Scalar::FromDouble(DType::kBF16, 257 + 0x1p-30).ToDouble() == 258);
}

TEST_CASE("views show the same elements in another order") {
  const Tensor x = I64({2, 3}, {0, 1, 2, 3, 4, 5});
  CHECK(Show(x.Transposed({1, 0})) == "i64 [3, 2] = 0, 3, 1, 4, 2, 5");
  CHECK(Show(x.Reversed(1).Slice({1, 0}, {1, 2})) == "i64 [1, 2] = 5, 4");
  CHECK(Identical(x.CopyWithStrides({-1, 5}), x));
  CHECK_FALSE(Identical(F32({0.0}), F32({-0.0})));
}

TEST_CASE("a size past a limit is refused before anything is allocated") {
  const int64_t big = int64_t{1} << 32;
  CHECK_THROWS_WITH(ElementCount({big, big}), ContainsSubstring("overflows"));
  CHECK_THROWS_WITH(ElementCount({big, 0, big}), ContainsSubstring("overflows"));
  CHECK_THROWS_WITH(Tensor::Uninitialized(DType::kF32, {big}), ContainsSubstring("8 GiB"));
  CHECK_THROWS_WITH(Tensor::Uninitialized(DType::kU8, {3}, {INT64_MAX}),
                    ContainsSubstring("8 GiB"));
}

}  // namespace tiebreak
