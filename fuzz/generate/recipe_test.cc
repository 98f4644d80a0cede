#include "fuzz/generate/decode.h"

#include <set>

#include "core/files/case_json.h"
#include "core/testing.h"
#include "fuzz/generate/common/draw.h"
#include "reference/judge/traits.h"

namespace tiebreak {
namespace {

Recipe RandomRecipe(uint64_t number) {
  Draw draw(Hash(number));
  std::vector<uint8_t> bytes(static_cast<size_t>(draw.Below(Recipe::kMaxBytes + 20)));
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(draw.Bits());
  return Recipe::Of(bytes);
}

Scope ScopeUpTo(int64_t elements, Ops ops = Ops::All()) {
  return {{.checks_calls = true}, StrictProfile(), ops, elements};
}

}  // namespace

TEST_CASE("random bytes reach every operator, type, rank and trait, and few are invalid") {
  constexpr int kCount = 20'000;
  const Scope scope = ScopeUpTo(256);
  std::set<std::pair<Op, DType>> pairs;
  std::set<int> ranks;
  Traits traits{Trait::kEarlierCalls};
  int invalid = 0;
  int64_t largest = 0;
  for (int i = 0; i < kCount; ++i) {
    const Case c = Decode(RandomRecipe(i), scope).call;
    const Judge judge(c, StrictProfile());
    traits = traits | TraitsOf(c, judge);
    invalid += judge.strict_answer() ? 0 : 1;
    if (judge.malformed()) continue;
    pairs.emplace(c.op, ValueType(c));
    if (c.op == Op::kArgmax) ranks.insert(c.x().rank());
    for (const Tensor& input : c.inputs) largest = std::max(largest, input.size());
  }
  size_t wanted = 0;
  for (const Op op : Ops::All()) wanted += ValueTypes(scope.abilities, op).size();
  CHECK(pairs.size() == wanted);
  CHECK(ranks.size() == kMaxRank + 1);
  CHECK(Join(Traits::All() - traits).empty());
  CHECK(largest == 256);
  CHECK(invalid > kCount / 100);
  CHECK(invalid < kCount / 6);
}

TEST_CASE("random bytes reach workloads and follow-up calls, and every operator about equally") {
  const Scope scope = ScopeUpTo(kDefaultMaxElements);
  std::array<int, kOpCount> named{};
  int batches = 0;
  int follow_ups = 0;
  for (int i = 0; i < 6000; ++i) {
    Draw draw(Hash(i));
    std::array<uint8_t, Recipe::kMaxBytes> bytes{};
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(draw.Bits());
    const Recipe recipe = Recipe::Of(bytes);
    const Decoded decoded = Decode(recipe, scope);
    ++named[static_cast<size_t>(decoded.call.op)];
    batches +=
        recipe.pins() && decoded.call.x().rank() > 1 && decoded.call.x().size() > 2000 ? 1 : 0;
    follow_ups += decoded.before ? 1 : 0;
  }
  CHECK(std::ranges::max(named) < 2 * std::ranges::min(named));
  CHECK(batches > 5);
  CHECK(follow_ups > 50);
}

TEST_CASE("an operator's own number names it") {
  for (const Op op : Ops::All()) CHECK(Recipe::Of(std::array{static_cast<uint8_t>(op)}).op() == op);
}

TEST_CASE("a mutation mostly leaves the rest of a case as it was") {
  const Scope scope = ScopeUpTo(4096, {Op::kArgmax});
  constexpr int kCount = 2000;
  int same_call = 0;
  int unchanged = 0;
  for (int i = 0; i < kCount; ++i) {
    const Recipe recipe = Recipe::Random(Op::kArgmax, Draw(Hash(i)));
    const Case c = Decode(recipe, scope).call;
    const Recipe other_values = recipe.Redrawn(Recipe::Section::kValues, Draw(i));
    const Case revalued = Decode(other_values, scope).call;
    CHECK((SameShapes(c, revalued) && c.attrs == revalued.attrs &&
           c.x().dtype() == revalued.x().dtype()));
    const Case mutated = Decode(recipe.Mutated(Draw(i), scope.ops), scope).call;
    const bool alike =
        SameShapes(c, mutated) && c.attrs == mutated.attrs && c.x().dtype() == mutated.x().dtype();
    same_call += alike ? 1 : 0;
    unchanged +=
        alike && Identical(c.x(), mutated.x()) && c.x().strides() == mutated.x().strides() ? 1 : 0;
  }
  CHECK(same_call > kCount / 3);
  CHECK(unchanged < kCount / 2);
}

TEST_CASE("no family's fuzzer passes over one of its own seeds") {
  int seeds = 0;
  for (const Family family : EnumSet<Family>::All()) {
    std::error_code no_fuzzer;
    for (const auto& seed : std::filesystem::directory_iterator(
             Path(TIEBREAK_CORPUS) / "seeds" / Name(family), no_fuzzer)) {
      const std::string text = ReadFile(seed, Recipe::kMaxBytes);
      INFO(seed.path());
      CHECK(Info(Recipe::Of(std::vector<uint8_t>(text.begin(), text.end())).op()).family == family);
      ++seeds;
    }
  }
  CHECK(seeds > 500);
}

TEST_CASE("a target is given only what it says it supports") {
  Abilities basic{.ops = {Op::kArgmax, Op::kScatterElements}};
  basic[Op::kArgmax] = {AttrsBut(Op::kArgmax, {Attr::kAxes}), true, {DType::kF32, DType::kU8}};
  basic[Op::kScatterElements] = {
      AttrsBut(Op::kScatterElements, {}), false, kFloatTypes, {DType::kI32}};
  const Scope scope(basic, StrictProfile());
  int lacking = 0;
  for (int i = 0; i < 2000; ++i)
    lacking += Lacks(basic, Decode(RandomRecipe(i), scope).call) ? 1 : 0;
  CHECK(lacking == 0);
}

TEST_CASE("a target that does not check its calls is given no malformed one") {
  Abilities narrow;
  narrow[Op::kDesample].fixed_attrs = {Attr::kShape, Attr::kBorder, Attr::kIndex};
  for (const Ops ops : {Ops::All(), Ops{Op::kDesample}}) {
    const Scope scope(narrow, StrictProfile(), ops, 300);
    for (int i = 0; i < 10'000; ++i) {
      const Case c = Decode(RandomRecipe(i), scope).call;
      const Judge judge(c, StrictProfile());
      if (judge.malformed())
        FAIL_CHECK(Cat(c.op, " of ", c.x().shape(), ": ", judge.strict_error()));
    }
  }
}

TEST_CASE("some tensors are long on every axis") {
  const Scope scope = ScopeUpTo(kDefaultMaxElements, {Op::kArgmax});
  std::set<int> ranks;
  for (int i = 0; i < 1500; ++i) {
    Pins pins;
    pins.SetRoom(1 << 16);
    const Recipe recipe = Recipe::Random(Op::kArgmax, Draw(Hash(i))).With(pins);
    const Dims shape = Decode(recipe, scope).call.x().shape();
    if (!shape.empty() && std::ranges::min(shape) >= 10) ranks.insert(shape.size());
  }
  CHECK(ranks == std::set{1, 2, 3, 4});
}

TEST_CASE("a case file keeps every bit, stride and placement") {
  const Scope scope = ScopeUpTo(300);
  for (int i = 0; i < 2000; ++i) {
    const Case c = Decode(RandomRecipe(i), scope).call;
    if (c.inputs.size() != Info(c.op).operands.size()) continue;
    const Case back = ReadScenario(ParseJson(FormatJson(ToJson(Scenario{c}, {}))), {}).call;
    bool same = back.op == c.op && back.attrs == c.attrs;
    for (size_t k = 0; k < c.inputs.size(); ++k) {
      const Tensor& input = c.inputs[k];
      same = same && Identical(back.inputs[k], input) &&
             back.inputs[k].strides() == input.strides() &&
             back.inputs[k].placement() == input.placement();
    }
    CHECK(same);
  }
}

}  // namespace tiebreak
