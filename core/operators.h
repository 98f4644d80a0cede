// The operator table: each operator's name, family, operands and attributes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/attrs.h"
#include "core/enum_set.h"

namespace tiebreak {

// The first byte of a raw fuzzer input is one of these, so new operators go at the end.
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
};
using Ops = EnumSet<Op>;
inline constexpr int kOpCount = static_cast<int>(Op::kSigmoidCrossEntropy) + 1;

// A family has one reference file, one kernel file, one recipe file and one fuzzer.
enum class Family : uint8_t { kReduce, kGather, kOffsets, kScatter, kPool, kLoss };

enum class Role : uint8_t {
  kData,       // All data operands of a call have one type.
  kIndex,      // Any integer type.
  kCondition,  // bool.
};

struct Operand {
  std::string_view name;
  Role role;
};

struct OpInfo {
  std::string_view name;
  Family family;
  std::vector<Operand> operands;
  AttrSet attrs;
  DTypes types;  // Of the first operand.
  Role result;
};

const OpInfo& Info(Op op);
Ops OpsOf(Family family);
NameList NamesOf(Op);
NameList NamesOf(Family);

// Which end of the order an operator looks for.
enum class Direction : uint8_t { kMax, kMin };
constexpr Direction DirectionOf(Op op) {
  return op == Op::kArgmin || op == Op::kReduceMin ? Direction::kMin : Direction::kMax;
}

}  // namespace tiebreak
