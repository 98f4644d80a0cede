// Every attribute. The operator table says which ones an operator has, and a name means the same
// in every family.
#pragma once

#include <array>
#include <cstdint>

#include "core/enum_set.h"

namespace tiebreak {

// An operator's attributes come in this order in files and in fuzz bytes.
enum class Attr : uint8_t {
  kK,  // How many of a row to choose.
  kAxes,
  kAxis,
  kShape,  // Of the data.
  kKeepdims,
  kTie,
  kWindow,
  kStride,
  kDilation,
  kPadding,
  kBorder,
  kIndex,
  kBatchDims,
  kReduction,
  kGroups,
  kGroupsKept,
  kGroupScore,
  kLargest,
  kSorted,
  kDescending,
  kStable,
  kSide,
  kDType,  // Of the values.
  kIndexDType,
};
using AttrSet = EnumSet<Attr>;

inline NameList NamesOf(Attr) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"k",          "axes",       "axis",     "shape",       "keepdims",    "tie",
       "window",     "stride",     "dilation", "padding",     "border",      "index",
       "batch_dims", "reduction",  "groups",   "groups_kept", "group_score", "largest",
       "sorted",     "descending", "stable",   "side",        "dtype",       "index_dtype"});
  return kNames;
}

}  // namespace tiebreak
