// The attributes of top_k, ragged_top_k, sort, partial_sort and nth_element.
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
    visit(Attr::kK, &SelectAttrs::k);
    visit(Attr::kAxis, &SelectAttrs::axis);
    visit(Attr::kLargest, &SelectAttrs::largest);
    visit(Attr::kSorted, &SelectAttrs::sorted);
    visit(Attr::kDescending, &SelectAttrs::descending);
    visit(Attr::kStable, &SelectAttrs::stable);
    visit(Attr::kIndexDType, &SelectAttrs::index_dtype);
  }
  bool operator==(const SelectAttrs&) const = default;
};

}  // namespace tiebreak
