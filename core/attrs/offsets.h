// The attributes of the offset conversions and one_hot.
#pragma once

#include "core/attrs/values.h"

namespace tiebreak {

struct OffsetsAttrs {
  std::optional<Dims> shape;  // Required.
  DType dtype = DType::kF32;

  static void ForEach(const auto& visit) {
    visit("shape", &OffsetsAttrs::shape);
    visit("dtype", &OffsetsAttrs::dtype);
  }
  bool operator==(const OffsetsAttrs&) const = default;
};

}  // namespace tiebreak
