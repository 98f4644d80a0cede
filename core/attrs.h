// The attributes of all operators. The operator table says which ones each operator reads.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/dims.h"
#include "core/dtype.h"
#include "core/enum_set.h"

namespace tiebreak {

enum class Tie : uint8_t { kFirst, kLast };
enum class IndexForm : uint8_t { kLocal, kGlobal, kCoords };
enum class Reduction : uint8_t { kNone, kAdd, kMul, kMax, kMin };
enum class Border : uint8_t { kConstant, kIgnore, kReplicate, kReflect, kReflectEven };
enum class PoolIndex : uint8_t { kWindow, kPlane, kTensor };

// Cells added before and after each axis.
struct Padding {
  Dims before;
  Dims after;
  bool operator==(const Padding&) const = default;
};

struct Attrs {
  std::optional<Dims> axes;  // Absent means all; an empty list means none.
  int64_t axis = 0;
  bool keepdims = false;
  Tie tie = Tie::kFirst;
  IndexForm index = IndexForm::kLocal;
  DType index_dtype = DType::kI64;
  int64_t batch_dims = 0;
  std::optional<Dims> shape;
  DType dtype = DType::kF32;
  Reduction reduction = Reduction::kNone;
  Dims window;
  Dims stride;      // Empty means 1 on every axis.
  Dims dilation;    // Likewise.
  Padding padding;  // Empty means NNEF's automatic padding.
  Border border = Border::kConstant;
  PoolIndex pool_index = PoolIndex::kWindow;

  bool operator==(const Attrs&) const = default;
};

enum class Attr : uint8_t {
  kAxes,
  kAxis,
  kKeepdims,
  kTie,
  kIndex,
  kIndexDType,
  kBatchDims,
  kShape,
  kDType,
  kReduction,
  kWindow,
  kStride,
  kDilation,
  kPadding,
  kBorder,
  kPoolIndex,
};
using AttrSet = EnumSet<Attr>;

// Calls `visit(attr, member pointer)` for each attribute in `wanted`.
template <class Visitor>
void VisitAttrs(AttrSet wanted, const Visitor& visit) {
  const auto offer = [&](Attr attr, auto member) {
    if (wanted.Has(attr)) visit(attr, member);
  };
  offer(Attr::kAxes, &Attrs::axes);
  offer(Attr::kAxis, &Attrs::axis);
  offer(Attr::kKeepdims, &Attrs::keepdims);
  offer(Attr::kTie, &Attrs::tie);
  offer(Attr::kIndex, &Attrs::index);
  offer(Attr::kIndexDType, &Attrs::index_dtype);
  offer(Attr::kBatchDims, &Attrs::batch_dims);
  offer(Attr::kShape, &Attrs::shape);
  offer(Attr::kDType, &Attrs::dtype);
  offer(Attr::kReduction, &Attrs::reduction);
  offer(Attr::kWindow, &Attrs::window);
  offer(Attr::kStride, &Attrs::stride);
  offer(Attr::kDilation, &Attrs::dilation);
  offer(Attr::kPadding, &Attrs::padding);
  offer(Attr::kBorder, &Attrs::border);
  offer(Attr::kPoolIndex, &Attrs::pool_index);
}

inline NameList NamesOf(Attr) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"axes", "axis", "keepdims", "tie", "index", "index_dtype", "batch_dims", "shape", "dtype",
       "reduction", "window", "stride", "dilation", "padding", "border", "index"});
  return kNames;
}
inline NameList NamesOf(Tie) {
  static constexpr auto kNames = std::to_array<std::string_view>({"first", "last"});
  return kNames;
}
inline NameList NamesOf(IndexForm) {
  static constexpr auto kNames = std::to_array<std::string_view>({"local", "global", "coords"});
  return kNames;
}
inline NameList NamesOf(Reduction) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"none", "add", "mul", "max", "min"});
  return kNames;
}
inline NameList NamesOf(Border) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"constant", "ignore", "replicate", "reflect", "reflect-even"});
  return kNames;
}
inline NameList NamesOf(PoolIndex) {
  static constexpr auto kNames = std::to_array<std::string_view>({"window", "plane", "tensor"});
  return kNames;
}

}  // namespace tiebreak
