// The three laws that this project began with, as RapidCheck properties. laws/ has them and all the
// others in the form in which any target is held to them.
#include "core/testing.h"
#include "properties/testing/generators.h"

namespace tiebreak {
namespace {

using enum Op;

Tensor Answer(Target& target, const Case& c) { return target.Run(c).results.at(0); }

}  // namespace

TEST_CASE("gather(x, argmax(x)) == max(x)") {
  const auto law = [] {
    const Case c = *gen::NonEmptyCall({kReduceMax});
    const ReduceAttrs along{.axes = c.attrs.axes(), .keepdims = true};
    for (const auto& target : RightTargets()) {
      const Tensor winners = Answer(*target, {kArgmax, along, {c.x()}});
      const Tensor gathered = Answer(*target, {kGatherOffsets, {}, {c.x(), winners}});
      RC_ASSERT(Show(gathered) == Show(Answer(*target, {kReduceMax, along, {c.x()}})));
    }
  };
  CHECK(rc::check(law));
}

TEST_CASE("the last argmax is n - 1 - argmax(flip(x))") {
  const auto law = [] {
    const Case c = *gen::NonEmptyCall({kReduceMax});
    const std::optional<Dims>& axes = c.attrs.axes();
    for (const auto& target : RightTargets()) {
      const Tensor flipped = Answer(*target, {kFlip, GatherAttrs{.axes = axes}, {c.x()}});
      const Tensor first = Answer(*target, {kArgmax, ReduceAttrs{.axes = axes}, {flipped}});
      const Tensor last =
          Answer(*target, {kArgmax, ReduceAttrs{.axes = axes, .tie = Tie::kLast}, {c.x()}});
      const int64_t n = c.x().size() / last.size();
      for (int64_t i = 0; i < last.size(); ++i)
        RC_ASSERT(last.Flat(i).ToInt() == n - 1 - first.Flat(i).ToInt());
    }
  };
  CHECK(rc::check(law));
}

TEST_CASE("offsets convert to the other form and back") {
  const Domain plain{.index_types = {DType::kI64}, .ruled_out = {ValueKind::kNegativeIndex}};
  const auto law = [&] {
    const Case c = *gen::ValidCall({kLocalToGlobal, kUnravel}, plain);
    const Op back = c.op == kUnravel ? kRavel : kGlobalToLocal;
    for (const auto& target : RightTargets())
      RC_ASSERT(Show(Answer(*target, {back, c.attrs, {Answer(*target, c)}})) == Show(c.x()));
  };
  CHECK(rc::check(law));
}

}  // namespace tiebreak
