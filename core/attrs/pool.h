// The attributes of argmax_pool, max_pool, sample and desample.
#pragma once

#include "core/attrs/values.h"

namespace tiebreak {

enum class Border : uint8_t { kConstant, kIgnore, kReplicate, kReflect, kReflectEven };

inline NameList NamesOf(Border) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"constant", "ignore", "replicate", "reflect", "reflect-even"});
  return kNames;
}

enum class PoolIndex : uint8_t { kWindow, kPlane, kTensor };

inline NameList NamesOf(PoolIndex) {
  static constexpr auto kNames = std::to_array<std::string_view>({"window", "plane", "tensor"});
  return kNames;
}

struct PoolAttrs {
  std::optional<Dims> shape;
  Dims window;
  Dims stride;      // Empty means 1 on every axis.
  Dims dilation;    // Likewise.
  Padding padding;  // Empty means NNEF's automatic padding.
  Border border = Border::kConstant;
  PoolIndex pool_index = PoolIndex::kWindow;

  static void ForEach(const auto& visit) {
    visit("shape", &PoolAttrs::shape);
    visit("window", &PoolAttrs::window);
    visit("stride", &PoolAttrs::stride);
    visit("dilation", &PoolAttrs::dilation);
    visit("padding", &PoolAttrs::padding);
    visit("border", &PoolAttrs::border);
    visit("index", &PoolAttrs::pool_index);
  }
  bool operator==(const PoolAttrs&) const = default;
};

}  // namespace tiebreak
