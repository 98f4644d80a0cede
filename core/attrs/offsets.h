// The attributes of the offset conversions and one_hot.
#pragma once

#include "core/attrs/values.h"

namespace tiebreak {

struct OffsetsAttrs {
  std::optional<Dims> shape;  // Required.
  DType dtype = DType::kF32;

  static void ForEach(const auto& visit) {
    visit(Attr::kShape, &OffsetsAttrs::shape);
    visit(Attr::kDType, &OffsetsAttrs::dtype);
  }
  bool operator==(const OffsetsAttrs&) const = default;
};

}  // namespace tiebreak
