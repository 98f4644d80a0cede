#include "fuzz/shrink/shrinker.h"

namespace tiebreak {

bool Shrinker::Try(const Case& candidate, Traits may_gain) {
  if (stopped()) return false;
  const std::optional<Traits> traits = fails_(candidate);
  if (!traits || !(traits_ | may_gain).HasAll(*traits)) return false;
  best_ = candidate;
  traits_ = *traits;
  ++steps_;
  return true;
}

bool Shrinker::Run() {
  const auto passes = {ShrinkLayouts, ShrinkAttrs, ShrinkExtents,
                       ShrinkIndices, ShrinkTypes, ShrinkValues};
  // Every step makes the case simpler, so this ends: when each pass in turn has found none.
  for (size_t turn = 0, idle = 0; idle < passes.size() && !stopped(); ++turn) {
    const int64_t before = steps_;
    passes.begin()[turn % passes.size()](*this);
    idle = steps_ == before ? idle + 1 : large() ? 1 : 0;
  }
  return !stopped_;
}

}  // namespace tiebreak
