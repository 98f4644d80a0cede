#include "properties/lowerings.h"

#include "core/testing.h"
#include "properties/testing/generators.h"
#include "reference/semantics/order.h"
#include "reference/semantics/reference.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

// Whatever is asked, it takes the tie that is `share` of the way from the first to the last.
Backend TakingTieAt(double share) {
  return [share](const Case& c) {
    Tensor result = Reference(c);
    if (!kArgOps.Has(c.op)) return result;
    const Subspans spans = ReducedSubspans(c);
    for (int64_t i = 0; i < result.size(); ++i) {
      const Tensor row = spans.Of(c.x(), i);
      std::vector<int64_t> tied;
      for (int64_t k = 0; k < row.size(); ++k) {
        if (Order().Tied(row.Flat(k), row.Flat(result.Flat(i).ToInt()))) tied.push_back(k);
      }
      const auto pick = static_cast<size_t>(share * static_cast<double>(tied.size() - 1));
      result.SetFlat(i, Scalar::FromInt(DType::kI64, tied[pick]));
    }
    return result;
  };
}

std::vector<Backend> ExactBackends() {
  std::vector<Backend> backends;
  for (const auto& member : RightTargets()) {
    backends.emplace_back([&member](const Case& c) { return member->Run(c).results.front(); });
  }
  return backends;
}

template <class Lowering>
bool Works(const Lowering& lowering, const Backend& backend, Ops ops = kArgOps) {
  const rc::Gen<Case> calls = gen::NonEmptyCall(ops);
  return rc::check([&] {
    Case c = *calls;
    c.attrs.As<ReduceAttrs>().index = IndexForm::kLocal;
    c.attrs.As<ReduceAttrs>().index_dtype = DType::kI64;
    RC_ASSERT(Show(lowering(backend, c)) == Show(Reference(c)));
  });
}

}  // namespace

TEST_CASE("one prepared flip lowering gives the last tie over changing shapes") {
  const ReduceAttrs last{.axes = Dims{-1}, .tie = Tie::kLast};
  const LastByFlip lowering(Op::kArgmin, last);
  CHECK(Show(lowering(Reference, F32({0, 1, -5, 3, -5, 4}))) == "i64 [] = 4");
  for (const Backend& backend : ExactBackends()) {
    CHECK(rc::check([&] {
      const Tensor x = (*gen::NonEmptyCall(kArgOps, {.rank = Numbers({{1, kMaxRank}})})).x();
      RC_ASSERT(Show(lowering(backend, x)) == Show(Reference({Op::kArgmin, last, {x}})));
    }));
  }
}

TEST_CASE("asking from both ends mends a backend that takes the first or the last tie") {
  CHECK(Works(FromBothEnds, TakingTieAt(0)));
  CHECK(Works(FromBothEnds, TakingTieAt(1)));
  for (const Backend& backend : ExactBackends()) CHECK(Works(FromBothEnds, backend));
}

TEST_CASE("asking from both ends fails on a backend that takes the middle tie") {
  const Case c{Op::kArgmin, {}, {F32({2, 1, 1, 1, 3})}};
  CHECK(Show(FromBothEnds(TakingTieAt(0.5), c)) == "i64 [] = 2");
  CHECK(Show(ByEquality(TakingTieAt(0.5), c)) == "i64 [] = 1");
  CHECK_FALSE(Works(FromBothEnds, TakingTieAt(0.5)));
}

TEST_CASE("the search by equality works on every backend") {
  for (const double share : {0.0, 0.3, 0.5, 1.0}) CHECK(Works(ByEquality, TakingTieAt(share)));
  for (const Backend& backend : ExactBackends()) CHECK(Works(ByEquality, backend));
}

TEST_CASE("several axes are one after transposing and flattening") {
  for (const Backend& backend : ExactBackends())
    CHECK(Works(ByFlattening, backend, OpsOf(Family::kReduce)));
}

}  // namespace tiebreak
