// The judge of partial_sort and nth_element, against their definitions on every short row.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/testing.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

constexpr size_t kLength = 3;
using Row = std::array<double, kLength>;

std::vector<Row> AllRows() {
  const std::array values{-0.0, 0.0, 1.0, kInf, kNaN};
  std::vector<Row> rows;
  for (const double a : values) {
    for (const double b : values) {
      for (const double c : values) rows.push_back({a, b, c});
    }
  }
  return rows;
}

bool IsRight(const Case& c, const Row& x, const Row& answer) {
  const auto& attrs = c.attrs.As<SelectAttrs>();
  const auto k = static_cast<size_t>(attrs.k);
  const auto below = [](double a, double b) { return !std::isnan(a) && (std::isnan(b) || a < b); };
  const auto bits = [](double value) { return std::bit_cast<uint64_t>(value); };
  for (size_t i = 0; i < kLength; ++i) {
    for (size_t j = i + 1; j < kLength; ++j) {
      const bool ordered = c.op == Op::kPartialSort ? i < k : i <= k && j >= k;
      if (ordered && (attrs.descending ? below(answer[i], answer[j]) : below(answer[j], answer[i])))
        return false;
    }
  }
  return std::ranges::is_permutation(x, answer, {}, bits, bits);
}

Tensor TensorOf(const Row& row) { return F32({row[0], row[1], row[2]}); }

void CheckEveryAnswer(const Case& c, const Row& x) {
  const Judge judge(c, StrictProfile());
  for (const Row& answer : AllRows()) {
    if (judge.Assess(Outcome::Answer({TensorOf(answer), Tensor::Absent()})).passed() !=
        IsRight(c, x, answer))
      FAIL(Cat(c.op, " of ", Show(c.x()), " as ", Show(TensorOf(answer))));
  }
  for (int number = 0; number < 27; ++number) {
    const std::array<int, kLength> places{number % 3, number / 3 % 3, number / 9};
    const bool distinct =
        places[0] != places[1] && places[0] != places[2] && places[1] != places[2];
    const Tensor indices = I64({1.0 * places[0], 1.0 * places[1], 1.0 * places[2]});
    CHECK(judge.Assess(Outcome::Answer({Tensor::Absent(), indices})).passed() ==
          (distinct && IsRight(c, x, {x[places[0]], x[places[1]], x[places[2]]})));
  }
}

TEST_CASE("a partial sort and a select have exactly the answers of their definitions") {
  for (const Op op : {Op::kPartialSort, Op::kNthElement}) {
    for (const Row& x : AllRows()) {
      for (int64_t k = 0; k <= (op == Op::kPartialSort ? 3 : 2); ++k) {
        for (const bool descending : {false, true})
          CheckEveryAnswer({op, SelectAttrs{.k = k, .descending = descending}, {TensorOf(x)}}, x);
      }
    }
  }
}

TEST_CASE("a permutation may change only the bits that the profile leaves open") {
  const Case c{Op::kPartialSort, SelectAttrs{.k = 0}, {F32({-kNaN, 1e-40, -0.0})}};
  const auto passes = [&](const Profile& profile, std::initializer_list<double> row) {
    return Judge(c, profile).Assess(Outcome::Answer({F32(row), Tensor::Absent()})).passed();
  };
  CHECK(passes(OpenProfile(), {0.0, -0.0, kNaN}));
  CHECK_FALSE(passes(OpenProfile(), {0.0, 0.0, kNaN}));
  CHECK_FALSE(passes(OpenProfile(), {1e-40, -0.0, kInf}));
  CHECK_FALSE(passes(StrictProfile(), {1e-40, -0.0, kNaN}));
  CHECK_FALSE(passes(StrictProfile(), {0.0, -0.0, -kNaN}));
}

}  // namespace
}  // namespace tiebreak
