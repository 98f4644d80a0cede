// The attributes of cummax and cummin.
#pragma once

#include "core/attrs/values.h"

namespace tiebreak {

struct ScanAttrs {
  int64_t axis = -1;
  Tie tie = Tie::kFirst;
  DType index_dtype = DType::kI64;

  static void ForEach(const auto& visit) {
    visit(Attr::kAxis, &ScanAttrs::axis);
    visit(Attr::kTie, &ScanAttrs::tie);
    visit(Attr::kIndexDType, &ScanAttrs::index_dtype);
  }
  bool operator==(const ScanAttrs&) const = default;
};

}  // namespace tiebreak
