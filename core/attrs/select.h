// The attributes of top_k, ragged_top_k and sort.
#pragma once

#include "core/attrs/values.h"

namespace tiebreak {

struct SelectAttrs {
  int64_t k = kRequired;
  int64_t axis = -1;
  bool largest = true;
  bool sorted = true;
  bool descending = false;
  bool stable = true;
  DType index_dtype = DType::kI64;

  static void ForEach(const auto& visit) {
    visit("k", &SelectAttrs::k);
    visit("axis", &SelectAttrs::axis);
    visit("largest", &SelectAttrs::largest);
    visit("sorted", &SelectAttrs::sorted);
    visit("descending", &SelectAttrs::descending);
    visit("stable", &SelectAttrs::stable);
    visit("index_dtype", &SelectAttrs::index_dtype);
  }
  bool operator==(const SelectAttrs&) const = default;
};

}  // namespace tiebreak
