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
    visit(Attr::kShape, &PoolAttrs::shape);
    visit(Attr::kWindow, &PoolAttrs::window);
    visit(Attr::kStride, &PoolAttrs::stride);
    visit(Attr::kDilation, &PoolAttrs::dilation);
    visit(Attr::kPadding, &PoolAttrs::padding);
    visit(Attr::kBorder, &PoolAttrs::border);
    visit(Attr::kIndex, &PoolAttrs::pool_index);
  }
  bool operator==(const PoolAttrs&) const = default;
};

}  // namespace tiebreak
