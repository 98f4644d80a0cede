#include "fuzz/campaign/sweep.h"

#include <set>

#include "core/testing.h"
#include "fuzz/campaign/meter.h"
#include "fuzz/campaign/workloads.h"
#include "fuzz/generate/follow_up.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

// Calls `visit` with each of `count` recipes for workloads of a cost in (most / 4, most].
void ForEachRecipe(const Scope& scope, Op op, int64_t most, int count, const auto& visit) {
  const SizeRange range(scope, op);
  const double seconds = 5e-9 * static_cast<double>(most);
  for (int i = 0; i < count; ++i) {
    Draw draw(Hash(op, i));
    visit(Recipe::Random(op, draw.Fork()).With(DrawWorkload(draw, range, seconds / 4, seconds)));
  }
}

Scope WholeScope(int64_t elements = kDefaultMaxElements) {
  return {{}, StrictProfile(), Ops::All(), elements};
}

}  // namespace

TEST_CASE("every operator's workloads are valid calls within the limit on elements") {
  const Scope scope = WholeScope(6000);
  for (const Op op : Ops::All()) {
    INFO(Name(op));
    int valid = 0;
    int64_t largest = 0;
    ForEachRecipe(scope, op, 1 << 16, 100, [&](const Recipe& recipe) {
      const Case c = Decode(recipe, scope).call;
      const Judge judge(c, StrictProfile());
      CHECK_FALSE(judge.malformed());
      valid += judge.strict_answer() ? 1 : 0;
      for (const Tensor& input : c.inputs) largest = std::max(largest, input.size());
    });
    CHECK(valid >= (ConvertsIndices(op) ? 70 : 95));  // An offset may not fit a narrow type.
    CHECK(largest <= 6000);
  }
}

TEST_CASE("workloads keep to declared limits") {
  Abilities narrow;
  Domain& domain = narrow[Op::kTopK];
  domain = {.rank = Numbers({{2, 2}}),
            .axis = Numbers({{-1, -1}}),
            .length = Numbers({{96, 1 << 20, 96}}),
            .rows = Numbers({{4, 4096, 4}}),
            .layouts = {{{LayoutLimit::kRows}, {LayoutLimit::kRows}, {LayoutLimit::kRows}}},
            .attrs = {{Attr::kK, Numbers({{2, 2}, {8, 8}})}},
            .text = "narrow"};
  const Scope scope(narrow, StrictProfile());
  int batches_of_long_rows = 0;
  ForEachRecipe(scope, Op::kTopK, 1 << 19, 200, [&](const Recipe& recipe) {
    const Case c = Decode(recipe, scope).call;
    CHECK(Lacks(narrow, c).value_or("").empty());
    batches_of_long_rows += c.x().shape()[0] >= 8 && c.x().shape()[1] >= 960 ? 1 : 0;
  });
  CHECK(batches_of_long_rows > 20);
}

TEST_CASE("workloads have the lengths of models, with every small remainder of the batch") {
  std::set<int64_t> lengths;
  std::set<int64_t> remainders;
  std::set<int64_t> odd_multiples;
  ForEachRecipe(WholeScope(), Op::kArgmax, 1 << 21, 2500, [&](const Recipe& recipe) {
    const Sizes sizes = *recipe.pins()->GetSizes();
    if (sizes.outer > 1) lengths.insert(sizes.length);
    if (sizes.outer > 16 && sizes.length >= 30'000) remainders.insert(sizes.outer % 16);
    if (sizes.length > 8192 && sizes.length % 128 == 0 && sizes.length % 1024 != 0)
      odd_multiples.insert(sizes.length);
  });
  for (const int64_t vocabulary : kVocabularies) CHECK(lengths.contains(vocabulary));
  CHECK(remainders.size() == 16);
  CHECK(odd_multiples.size() > 50);
}

TEST_CASE("neighbouring rows of a workload have different answers") {
  Pins pins{.values = Pins::Of(ValuePattern::kLogits), .plain = 1};
  pins.SetSizes({2000, 3000});
  const Recipe recipe = Recipe::Random(Op::kMaxWithIndex, Draw(1)).With(pins);
  Abilities rows;
  rows[Op::kMaxWithIndex] = {AttrsBut(Op::kMaxWithIndex, {Attr::kAxes}), true};
  const Case c = Decode(recipe, Scope(rows, StrictProfile())).call;
  const Tensors answer = Judge(c, StrictProfile()).ModelAnswer().value_or(Tensors(2));
  REQUIRE(answer[1].size() == 2000);
  int alike = 0;
  for (int64_t row = 1; row < 2000; ++row)
    alike += answer[1].Flat(row) == answer[1].Flat(row - 1) ? 1 : 0;
  CHECK(alike < 80);
}

TEST_CASE("the sweep meets every short length and each side of the thresholds") {
  const SizeRange range(WholeScope(), Op::kArgmax);
  Sweep sweep;
  std::set<int64_t> lengths;
  for (int i = 0; i < 200'000; ++i) {
    const Sizes sizes =
        sweep.Next(Op::kArgmax, range, 1, kInf).pins()->GetSizes().value_or(Sizes{});
    lengths.insert(sizes.length);
    sweep.Charge(Meter::CostOf(0) + range.usage().SecondsAt(range.Fitted(sizes)));
  }
  for (int64_t length = 1; length <= 130; ++length) CHECK(lengths.contains(length));
  for (const int64_t threshold : {256, 1000, 4096, 32 * 255, 50'000, 65'536}) {
    INFO(threshold);
    CHECK((lengths.contains(threshold - 1) && lengths.contains(threshold + 1)));
  }
}

TEST_CASE("a follow-up differs from its call in exactly one thing") {
  const Scope scope = WholeScope(300);
  std::set<std::string> differences;
  for (int i = 0; i < 600; ++i) {
    const Case c = Decode(Recipe::Random(Op::kTopK, Draw(Hash(i))), scope).call;
    const std::optional<Case> next = FollowUp(c, EnumSet<Change>::All().Nth(i), Draw(i), scope);
    if (!next || c.x().size() == 0) continue;
    std::vector<std::string> changed;
    for (const Attr name : {Attr::kK, Attr::kAxis}) {
      // A shorter row may lower k.
      if (SameShapes(c, *next) && *c.attrs.Find<int64_t>(name) != *next->attrs.Find<int64_t>(name))
        changed.emplace_back(Name(name));
    }
    if (changed.empty() && SameShapes(c, *next) && c.attrs != next->attrs)
      changed.emplace_back("other");
    if (c.x().dtype() != next->x().dtype()) changed.emplace_back("type");
    if (!SameShapes(c, *next)) changed.emplace_back("shape");
    if (SameShapes(c, *next) && c.x().strides() != next->x().strides())
      changed.emplace_back("strides");
    differences.insert(Join(changed, "+"));
  }
  CHECK(Join(differences, " ") == "axis k other shape strides type");
}

}  // namespace tiebreak
