// The attributes of the reductions.
#pragma once

#include "core/attrs/values.h"

namespace tiebreak {

struct ReduceAttrs {
  std::optional<Dims> axes;  // Absent means all; an empty list means none.
  bool keepdims = false;
  Tie tie = Tie::kFirst;
  IndexForm index = IndexForm::kLocal;
  DType index_dtype = DType::kI64;

  static void ForEach(const auto& visit) {
    visit(Attr::kAxes, &ReduceAttrs::axes);
    visit(Attr::kKeepdims, &ReduceAttrs::keepdims);
    visit(Attr::kTie, &ReduceAttrs::tie);
    visit(Attr::kIndex, &ReduceAttrs::index);
    visit(Attr::kIndexDType, &ReduceAttrs::index_dtype);
  }
  bool operator==(const ReduceAttrs&) const = default;
};

}  // namespace tiebreak
