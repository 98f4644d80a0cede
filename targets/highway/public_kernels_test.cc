#include <array>

#include "core/testing.h"
#include "tiebreak/kernels.h"

namespace tiebreak::kernels {

using List = std::vector<int64_t>;

TEST_CASE("the public kernels take axes, strides and the last tie") {
  const std::array<float, 6> x{1, 5, 5, 10, 3, 3};
  const List shape{3, 2};
  List rows(3);
  Argmax({Type::kF32, x.data(), shape}, List{-1}, rows);
  CHECK(rows == List{1, 1, 0});
  Argmin({Type::kF32, x.data(), shape, List{1, 3}}, List{1}, rows, {.last = true});
  CHECK(rows == List{0, 1, 1});
  std::array<float, 2> columns{};
  ReduceMax({Type::kF32, x.data(), shape}, List{0}, std::as_writable_bytes(std::span(columns)));
  CHECK(columns == std::array<float, 2>{5, 10});
  ReduceMin({Type::kF32, x.data(), shape}, List{0}, std::as_writable_bytes(std::span(columns)));
  CHECK(columns == std::array<float, 2>{1, 3});
}

TEST_CASE("the public kernels report bad input and leave the result alone") {
  const std::array<float, 4> x{};
  List result{-7};
  const auto refused = [&](const View& view, const List& axes) {
    CHECK_THROWS_AS(Argmax(view, axes, result), std::invalid_argument);
  };
  refused({Type::kF32, x.data(), List{4}}, {1});
  refused({Type::kF32, x.data(), List{4}}, {0, 0});
  refused({Type::kF32, x.data(), List{2, 2}}, {0});
  refused({Type::kF32, x.data(), List{0}}, {0});
  refused({Type::kF32, x.data(), List{-4}}, {0});
  refused({Type::kF32, nullptr, List{4}}, {0});
  refused({Type::kF32, x.data(), List{4}, List{1, 1}}, {0});
  refused({Type::kF32, x.data(), List{4}, List{INT64_MAX}}, {0});
  refused({Type::kF32, x.data(), List(9, 1)}, {0});
  CHECK(result == List{-7});
  CHECK_THROWS_AS(Threads(0), std::invalid_argument);
}

TEST_CASE("the answer is the same at every thread count") {
  std::vector<int16_t> x(3'000'000);
  for (const size_t position : {700'001, 1'500'000, 2'999'998}) x[position] = 9;
  const List shape{std::ssize(x)};
  for (int count = 1; count <= 5; ++count) {
    Threads threads(count);
    List result(1);
    Argmax({Type::kI16, x.data(), shape}, List{0}, result, {.threads = &threads});
    CHECK(result == List{700'001});
    Argmax({Type::kI16, x.data(), shape}, List{0}, result, {.last = true, .threads = &threads});
    CHECK(result == List{2'999'998});
  }
}

}  // namespace tiebreak::kernels
