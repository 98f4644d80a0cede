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
    visit("axes", &ReduceAttrs::axes);
    visit("keepdims", &ReduceAttrs::keepdims);
    visit("tie", &ReduceAttrs::tie);
    visit("index", &ReduceAttrs::index);
    visit("index_dtype", &ReduceAttrs::index_dtype);
  }
  bool operator==(const ReduceAttrs&) const = default;
};

}  // namespace tiebreak
