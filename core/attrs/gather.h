// The attributes of flip and the gathers.
#pragma once

#include "core/attrs/values.h"

namespace tiebreak {

struct GatherAttrs {
  std::optional<Dims> axes;  // Absent means all; an empty list means none.
  int64_t axis = 0;
  IndexForm index = IndexForm::kLocal;
  int64_t batch_dims = 0;

  static void ForEach(const auto& visit) {
    visit(Attr::kAxes, &GatherAttrs::axes);
    visit(Attr::kAxis, &GatherAttrs::axis);
    visit(Attr::kIndex, &GatherAttrs::index);
    visit(Attr::kBatchDims, &GatherAttrs::batch_dims);
  }
  bool operator==(const GatherAttrs&) const = default;
};

}  // namespace tiebreak
