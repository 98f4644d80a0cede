#include "fuzz/shrink/shrinker.h"

#include "core/files/digest.h"

namespace tiebreak {

bool Shrinker::Try(const Case& candidate, Traits may_gain) {
  if (stopped()) return false;
  // An edit may come to nothing, as under a stride of 0, or undo another.
  if (visited_.empty()) visited_.insert(DigestOf(best_));
  const uint64_t digest = DigestOf(candidate);
  if (visited_.contains(digest)) return false;
  const std::optional<Traits> traits =
      fails_(candidate, traits_ | may_gain | family_.Unavoidable());
  if (!traits) return false;
  visited_.insert(digest);
  best_ = candidate;
  traits_ = *traits;
  ++steps_;
  return true;
}

bool Shrinker::Run() {
  const auto passes = {ShrinkLayouts, ShrinkAttrs, ShrinkExtents,
                       ShrinkIndices, ShrinkTypes, ShrinkValues};
  // No case comes twice, so this ends: when each pass in turn has found none.
  for (size_t turn = 0, idle = 0; idle < passes.size() && !stopped(); ++turn) {
    const int64_t before = steps_;
    passes.begin()[turn % passes.size()](*this);
    idle = steps_ == before ? idle + 1 : large() ? 1 : 0;
  }
  return !stopped_;
}

}  // namespace tiebreak
