#include "core/operators.h"

#include <array>

namespace tiebreak {
namespace {

using enum Attr;
using enum Family;

constexpr Operand kX{"x", Role::kData};
constexpr Operand kUpdates{"updates", Role::kData};
constexpr Operand kIndices{"indices", Role::kIndex};
constexpr Operand kOffsetsIn{"offsets", Role::kIndex};
constexpr Operand kCoordsIn{"coords", Role::kIndex};
constexpr Operand kTarget{"target", Role::kIndex};
constexpr Operand kCondition{"condition", Role::kCondition};

constexpr AttrSet kReduceAttrs{kAxes, kKeepdims};
constexpr AttrSet kArgAttrs = kReduceAttrs | AttrSet{kTie, kIndex, kIndexDType};
constexpr AttrSet kPoolAttrs{kWindow, kStride, kDilation, kPadding, kBorder, kPoolIndex};

const std::array<OpInfo, kOpCount>& Table() {
  constexpr Role kValues = Role::kData;
  constexpr Role kPositions = Role::kIndex;
  // In the order of `Op`.
  // clang-format off
  static const std::array<OpInfo, kOpCount> kTable{{
    {"argmax",                     kReduce,  {kX},                     kArgAttrs,           kAllTypes,     kPositions},
    {"argmin",                     kReduce,  {kX},                     kArgAttrs,           kAllTypes,     kPositions},
    {"reduce_max",                 kReduce,  {kX},                     kReduceAttrs,        kAllTypes,     kValues},
    {"reduce_min",                 kReduce,  {kX},                     kReduceAttrs,        kAllTypes,     kValues},
    {"flip",                       kGather,  {kX},                     {kAxes},             kAllTypes,     kValues},
    {"gather",                     kGather,  {kX, kIndices},           {kAxis},             kAllTypes,     kValues},
    {"gather_elements",            kGather,  {kX, kIndices},           {kAxis},             kAllTypes,     kValues},
    {"gather_nd",                  kGather,  {kX, kIndices},           {kBatchDims},        kAllTypes,     kValues},
    {"gather_offsets",             kGather,  {kX, kOffsetsIn},         {kIndex},            kAllTypes,     kValues},
    {"local_to_global",            kOffsets, {kOffsetsIn},             {kShape},            kIntegerTypes, kPositions},
    {"global_to_local",            kOffsets, {kOffsetsIn},             {kShape},            kIntegerTypes, kPositions},
    {"ravel",                      kOffsets, {kCoordsIn},              {kShape},            kIntegerTypes, kPositions},
    {"unravel",                    kOffsets, {kOffsetsIn},             {kShape},            kIntegerTypes, kPositions},
    {"one_hot",                    kOffsets, {kOffsetsIn},             {kShape, kDType},    kIntegerTypes, kValues},
    {"scatter_elements",           kScatter, {kX, kIndices, kUpdates}, {kAxis, kReduction}, kAllTypes,     kValues},
    {"scatter_nd",                 kScatter, {kX, kIndices, kUpdates}, {kReduction},        kAllTypes,     kValues},
    {"argmax_pool",                kPool,    {kX},                     kPoolAttrs,          kAllTypes,     kPositions},
    {"sample",                     kPool,    {kX, kIndices},           kPoolAttrs,          kAllTypes,     kValues},
    {"desample",                   kPool,    {kX, kIndices},           kPoolAttrs | AttrSet{kShape}, kAllTypes, kValues},
    {"softmax_cross_entropy",      kLoss,    {kX, kTarget},            {},                  kFloatTypes,   kValues},
    {"softmax_cross_entropy_grad", kLoss,    {kX, kTarget},            {},                  kFloatTypes,   kValues},
    {"sigmoid_cross_entropy",      kLoss,    {kX, kCondition},         {},                  kFloatTypes,   kValues},
  }};
  // clang-format on
  return kTable;
}

}  // namespace

const OpInfo& Info(Op op) { return Table()[static_cast<size_t>(op)]; }

Ops OpsOf(Family family) {
  Ops ops;
  for (const Op op : Ops::All()) ops.AddIf(Info(op).family == family, op);
  return ops;
}

NameList NamesOf(Op) {
  static const auto kNames = [] {
    std::array<std::string_view, kOpCount> names;
    std::ranges::transform(Table(), names.begin(), &OpInfo::name);
    return names;
  }();
  return kNames;
}

NameList NamesOf(Family) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"reduce", "gather", "offsets", "scatter", "pool", "loss"});
  return kNames;
}

}  // namespace tiebreak
