// The operator table: each operator's name, family, operands, attributes and results.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/attrs.h"
#include "core/enum_set.h"

namespace tiebreak {

// These numbers name operators in fuzz bytes, so they never change: new ones go at the end.
enum class Op : uint8_t {
  kArgmax,
  kArgmin,
  kReduceMax,
  kReduceMin,
  kFlip,
  kGather,
  kGatherElements,
  kGatherNd,
  kGatherOffsets,
  kLocalToGlobal,
  kGlobalToLocal,
  kRavel,
  kUnravel,
  kOneHot,
  kScatterElements,
  kScatterNd,
  kArgmaxPool,
  kSample,
  kDesample,
  kSoftmaxCrossEntropy,
  kSoftmaxCrossEntropyGrad,
  kSigmoidCrossEntropy,
  kCummax,
  kCummin,
  kTopK,
  kRaggedTopK,
  kGroupedTopK,
  kSort,
  kMaxWithIndex,
  kMinWithIndex,
  kMaxPool,
  kSearchsorted,
  kScatter,
};
using Ops = EnumSet<Op>;
inline constexpr int kOpCount = static_cast<int>(Op::kScatter) + 1;

enum class Role : uint8_t {
  kData,       // All data operands of a call have one type.
  kIndex,      // Any integer type.
  kCondition,  // bool.
};

inline constexpr size_t kMostOperands = 3;

// An input or a result.
struct Operand {
  std::string_view name;
  Role role;
  bool marks_axes = false;  // Its extents of 1 are the axes that the operator works along.
  bool needed = false;      // A result without which the others cannot be judged.
  bool like_first = false;  // A result with the type and shape of the first operand.
};

struct OpInfo {
  std::string_view name;
  Family family;
  std::vector<Operand> operands;
  AttrSet attrs;  // Those of its family's that it has.
  DTypes types;   // Of the first operand.
  std::vector<Operand> results;
  Direction seeks = Direction::kMax;  // Only to choose poison; no semantics may read it.
};

const OpInfo& Info(Op op);
Ops OpsOf(Family family);
NameList NamesOf(Op);

// Whether its first result holds positions rather than values.
inline bool GivesIndices(Op op) { return Info(op).results.front().role == Role::kIndex; }
// Whether any does; those come last.
inline bool HasIndices(Op op) { return Info(op).results.back().role == Role::kIndex; }
// Whether a call says which axes it works along, by an attribute or by the shape of an operand.
inline bool ChoosesAxes(Op op) {
  const OpInfo& info = Info(op);
  return info.attrs.Has(Attr::kAxis) || info.attrs.Has(Attr::kAxes) ||
         info.operands.back().marks_axes;
}
// Whether it has no values at all, so that its type is that of its indices.
inline bool ConvertsIndices(Op op) {
  return Info(op).operands.front().role == Role::kIndex && GivesIndices(op);
}

}  // namespace tiebreak
