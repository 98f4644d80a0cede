#include "targets/domain/numbers.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/error.h"

namespace tiebreak {
namespace {

std::vector<int64_t> Members(const Numbers& numbers) {
  std::vector<int64_t> members;
  for (int64_t place = 1; place <= numbers.size(); ++place) members.push_back(numbers.Nth(place));
  return members;
}

TEST_CASE("a set of numbers counts and rounds its members") {
  const Numbers numbers({{64, 200, 64}, {3, 3}, {128, 128}, {1000, 1000}});
  CHECK(Members(numbers) == std::vector<int64_t>{3, 64, 128, 192, 1000});
  CHECK(numbers.Ends() == std::vector<int64_t>{3, 64, 192, 1000});
  CHECK(Cat(numbers) == "3, 64 to 192 by 64, 1000");
  CHECK(numbers.CountUpTo(191) == 3);
  CHECK(numbers.RoundUp(129) == 192);
  CHECK(numbers.RoundDown(999) == 192);
  CHECK(numbers.RoundDown(0) == 3);
  CHECK(numbers.RoundUp(5000) == 1000);
  CHECK_THROWS_AS(Numbers({{0, 10, 2}, {5, 5}}), InputError);
  CHECK_THROWS_AS(Numbers({{5, 4}}), InputError);
}

TEST_CASE("dividing a set of numbers keeps exactly the quotients") {
  const int64_t first = GENERATE(0, 1, 6, 9);
  const int64_t step = GENERATE(1, 4, 6, 7);
  const Numbers numbers({{first, 90, step}, {120, 120}});
  for (int64_t factor = 1; factor <= 12; ++factor) {
    std::vector<int64_t> quotients;
    for (int64_t n = 1; n <= 120; ++n) {
      if (numbers.Has(n * factor)) quotients.push_back(n);
    }
    const Numbers over = numbers.Over(factor);
    CHECK((over.declared() ? Members(over) : std::vector<int64_t>()) == quotients);
  }
}

}  // namespace
}  // namespace tiebreak
