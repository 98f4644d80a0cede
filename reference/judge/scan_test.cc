#include <set>

#include "core/testing.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

// The indices of every legal answer for a row of three, out of all that are in range or beside it.
std::string LegalIndices(const Profile& profile, const Case& c) {
  const Judge judge(c, profile);
  std::set<std::string> legal;
  for (const Dims& picks : Coordinates({5, 5, 5})) {
    const Tensors answer{c.x().RowMajorCopy(), Tensor::Zeros(DType::kI64, {3})};
    for (int i = 0; i < 3; ++i) {
      answer[0].SetFlat(i, c.x().Flat(std::clamp<int64_t>(picks[i] - 1, 0, 2)));
      answer[1].SetFlat(i, Scalar::FromInt(DType::kI64, picks[i] - 1));
    }
    if (judge.Assess(Outcome::Answer(answer)).passed()) legal.insert(Join(answer[1], ""));
  }
  return Join(legal, " ");
}

std::string Broke(const Case& c, const Tensors& answer) {
  const Verdict verdict = Judge(c, OpenProfile()).Assess(Outcome::Answer(answer));
  return Cat(verdict.fault.broke, " at ", verdict.fault.place.result, ":",
             verdict.fault.place.position);
}

}  // namespace

TEST_CASE("a scan has exactly the answers that its profile allows") {
  const Case tied{Op::kCummax, {}, {F32({1, 1, 0})}};
  CHECK(LegalIndices(StrictProfile(), tied) == "000");
  CHECK(LegalIndices(OpenProfile(), tied) == "000 001 010 011");
  CHECK(LegalIndices(StrictProfile(),
                     {Op::kCummin, ScanAttrs{.tie = Tie::kLast}, {F32({1, 1, 2})}}) == "011");
  const Case nan{Op::kCummax, {}, {F32({1, kNaN, 2})}};
  CHECK(LegalIndices(StrictProfile(), nan) == "011");
  CHECK(LegalIndices(OpenProfile(), nan) == "002 011");
}

TEST_CASE("a scan's values and indices are judged together") {
  const Case c{Op::kCummax, {}, {F32({1, kNaN, 2})}};
  CHECK(Broke(c, {F32({1, kNaN, kNaN}), I64({0, 0, 2})}) == "value-at-index at 0:1");
  CHECK(Broke(c, {F32({1, kNaN, 2}), I64({0, 1, 2})}) == "one-order at 1:2");
  CHECK(Broke(c, {F32({1, 1, 1}), I64({0, 0, 0})}) == "nan at 1:2");
  CHECK(Broke(c, {F32({1, 2, 2}), I64({0, 2, 2})}) == "index-range at 1:1");
  CHECK(Broke(c, {F32({1, 1, 2})}) == "count at 0:-1");
  CHECK(Broke(c, {F32({1, 1, 2}), F32({0, 0, 2})}) == "type at 1:-1");
}

TEST_CASE("a profile promises nothing about a scan unless it, or what it extends, names it") {
  const auto ties = [](std::string_view extends, std::string_view scope) {
    const Profile profile = ParseProfile(
        Cat(R"({"format": 1, "name": "p", "extends": ")", extends,
            R"(", "rules": [{"rule": "ties", "allow": ["last"], "source": "-")", scope, "}]}"));
    return Join(profile[Op::kCummax][Rule::kTies]);
  };
  CHECK(ties("numpy", "") == "any");
  CHECK(ties("strict", "") == "requested");
  CHECK(ties("numpy", R"(, "ops": ["cummax"])") == "last");
  CHECK(ties("numpy", R"(, "families": ["scan"])") == "last");
}

}  // namespace tiebreak
