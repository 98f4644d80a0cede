// The operator table: each operator's name, family, operands, attributes and results.
#pragma once

#include <cstdint>
#include <optional>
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
  kCrossEntropy,
  kCrossEntropyGrad,
  kTopKTopP,
  kAlignBlocks,
  kPartialSort,
  kNthElement,
};
using Ops = EnumSet<Op>;
inline constexpr int kOpCount = static_cast<int>(Op::kNthElement) + 1;

enum class Role : uint8_t {
  kData,       // In the type of the first operand, unless its Typing says otherwise.
  kIndex,      // Any integer type.
  kCondition,  // bool.
  kParameter,  // Floats that steer the operator. No limit on values applies to them.
};

// Only the last operand may be optional.
enum class Presence : uint8_t {
  kAlways,
  kUsual,      // A kernel that does not say gets it ...
  kOnRequest,  // ... or does not.
};

// Only the last operand may have a type of its own. Its usual type is f32 for a parameter, and
// otherwise that of the first operand.
enum class Typing : uint8_t {
  kUsual,
  kDeclared,  // Any of the operator's types, for a kernel that asks.
  kPromoted,  // Likewise for any kernel, where the rule mixed_types allows.
};

inline constexpr size_t kMostOperands = 3;

// An input or a result.
struct Operand {
  std::string_view name;
  Role role;
  bool marks_axes = false;  // Its extents of 1 are the axes that the operator works along.
  bool same_rank = false;   // As the first operand.
  bool bounded = false;     // Integers that no rule covers: one out of range is a malformed call.
  Presence presence = Presence::kAlways;
  Typing typing = Typing::kUsual;
  bool needed = false;      // A result without which the others cannot be judged.
  bool like_first = false;  // A result with the type and shape of the first operand.
  bool has_slack = false;   // A result whose end means nothing, and need not be written.
};

struct OpInfo {
  size_t least_operands() const {
    return operands.size() - (operands.back().presence == Presence::kAlways ? 0 : 1);
  }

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
// Whether it has values but no data, so that the attribute "dtype" gives their type.
inline bool TypedByAttr(Op op) {
  return Info(op).operands.front().role == Role::kIndex && !GivesIndices(op);
}
// The place of its first operand that holds integers.
std::optional<size_t> IndexOperand(Op op);

}  // namespace tiebreak
