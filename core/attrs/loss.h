// The losses have no attributes.
#pragma once

namespace tiebreak {

struct LossAttrs {
  static void ForEach(const auto& /*visit*/) {}
  bool operator==(const LossAttrs&) const = default;
};

}  // namespace tiebreak
