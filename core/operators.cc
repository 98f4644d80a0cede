#include "core/operators.h"

#include <array>

namespace tiebreak {
namespace {

using enum Family;

constexpr Operand kX{"x", Role::kData};
constexpr Operand kUpdates{"updates", Role::kData};
constexpr Operand kIndices{"indices", Role::kIndex};
constexpr Operand kOffsetsIn{"offsets", Role::kIndex};
constexpr Operand kCoordsIn{"coords", Role::kIndex};
constexpr Operand kTarget{"target", Role::kIndex, true};
constexpr Operand kCondition{"condition", Role::kCondition};
constexpr Operand kValues{"values", Role::kData};
constexpr Operand kLikeX{.name = "values", .role = Role::kData, .like_first = true};
constexpr Operand kEach{.name = "indices", .role = Role::kIndex, .same_rank = true};
constexpr Operand kLengths{.name = "lengths", .role = Role::kIndex, .bounded = true};
constexpr Operand kStarts{
    .name = "starts", .role = Role::kIndex, .bounded = true, .presence = Presence::kOnRequest};
constexpr Operand kScores{"scores", Role::kData};
constexpr Operand kBias{
    .name = "bias", .role = Role::kData, .presence = Presence::kUsual, .typing = Typing::kDeclared};
constexpr Operand kChosen{.name = "indices", .role = Role::kIndex, .needed = true};
constexpr Operand kTable{"sorted", Role::kData};
constexpr Operand kSought{.name = "values", .role = Role::kData, .typing = Typing::kPromoted};
constexpr Operand kClass{.name = "target", .role = Role::kIndex, .bounded = true};
constexpr Operand kUpstream{.name = "upstream", .role = Role::kData, .typing = Typing::kDeclared};
constexpr Operand kRowK{.name = "k", .role = Role::kIndex, .bounded = true};
constexpr Operand kRowP{.name = "p",
                        .role = Role::kParameter,
                        .presence = Presence::kUsual,
                        .typing = Typing::kDeclared};
constexpr Operand kIds{.name = "ids", .role = Role::kIndex, .bounded = true};
constexpr Operand kSlots{.name = "slots", .role = Role::kIndex, .needed = true, .has_slack = true};
constexpr Operand kOwners{.name = "experts", .role = Role::kIndex, .has_slack = true};
constexpr Operand kTotal{"total", Role::kIndex};

std::array<OpInfo, kOpCount> MakeTable() {
  using enum Attr;
  const AttrSet reduce{kAxes, kKeepdims};
  const AttrSet arg{kAxes, kKeepdims, kTie, kIndex, kIndexDType};
  const AttrSet pool{kWindow, kStride, kDilation, kPadding, kBorder, kIndex};
  const AttrSet unpool{kShape, kWindow, kStride, kDilation, kPadding, kBorder, kIndex};
  const AttrSet scan{kAxis, kTie, kIndexDType};
  const AttrSet top_k{kK, kAxis, kLargest, kSorted, kStable, kIndexDType};
  const AttrSet ragged{kK, kSorted, kIndexDType};
  const AttrSet route{kK,           kGroups, kGroupsKept, kGroupScore, kActivation,
                      kRenormalize, kScale,  kSorted,     kDType,      kIndexDType};
  const AttrSet sort{kAxis, kDescending, kStable, kIndexDType};
  const AttrSet partial{kK, kAxis, kDescending, kIndexDType};
  const AttrSet search{kSide, kIndexDType};
  const AttrSet entropy{kIgnoreIndex, kLabelSmoothing, kSoftcap, kReduction, kDType};
  const AttrSet align{kExperts, kBlock, kIndexDType};
  // In the order of `Op`.
  // clang-format off
  return std::to_array<OpInfo>({
    {"argmax",                     kReduce,  {kX},                     arg,                   kAllTypes,     {kIndices}},
    {"argmin",                     kReduce,  {kX},                     arg,                   kAllTypes,     {kIndices}, Direction::kMin},
    {"reduce_max",                 kReduce,  {kX},                     reduce,                kAllTypes,     {kValues}},
    {"reduce_min",                 kReduce,  {kX},                     reduce,                kAllTypes,     {kValues}, Direction::kMin},
    {"flip",                       kGather,  {kX},                     {kAxes},               kAllTypes,     {kLikeX}},
    {"gather",                     kGather,  {kX, kIndices},           {kAxis},               kAllTypes,     {kValues}},
    {"gather_elements",            kGather,  {kX, kEach},              {kAxis},               kAllTypes,     {kValues}},
    {"gather_nd",                  kGather,  {kX, kIndices},           {kBatchDims},          kAllTypes,     {kValues}},
    {"gather_offsets",             kGather,  {kX, kOffsetsIn},         {kIndex},              kAllTypes,     {kValues}},
    {"local_to_global",            kOffsets, {kOffsetsIn},             {kShape},              kIntegerTypes, {kIndices}},
    {"global_to_local",            kOffsets, {kOffsetsIn},             {kShape},              kIntegerTypes, {kIndices}},
    {"ravel",                      kOffsets, {kCoordsIn},              {kShape},              kIntegerTypes, {kIndices}},
    {"unravel",                    kOffsets, {kOffsetsIn},             {kShape},              kIntegerTypes, {kIndices}},
    {"one_hot",                    kOffsets, {kOffsetsIn},             {kShape, kDType},      kIntegerTypes, {kValues}},
    {"scatter_elements",           kScatter, {kX, kEach, kUpdates},    {kAxis, kReduction},   kAllTypes,     {kLikeX}},
    {"scatter_nd",                 kScatter, {kX, kIndices, kUpdates}, {kReduction},          kAllTypes,     {kLikeX}},
    {"argmax_pool",                kPool,    {kX},                     pool,                  kAllTypes,     {kIndices}},
    {"sample",                     kPool,    {kX, kEach},              pool,                  kAllTypes,     {kValues}},
    {"desample",                   kPool,    {kX, kEach},              unpool,                kAllTypes,     {kValues}},
    {"softmax_cross_entropy",      kLoss,    {kX, kTarget},            {},                    kFloatTypes,   {kValues}},
    {"softmax_cross_entropy_grad", kLoss,    {kX, kTarget},            {},                    kFloatTypes,   {kLikeX}},
    {"sigmoid_cross_entropy",      kLoss,    {kX, kCondition},         {},                    kFloatTypes,   {kLikeX}},
    {"cummax",                     kScan,    {kX},                     scan,                  kAllTypes,     {kLikeX, kIndices}},
    {"cummin",                     kScan,    {kX},                     scan,                  kAllTypes,     {kLikeX, kIndices}, Direction::kMin},
    {"top_k",                      kSelect,  {kX},                     top_k,                 kAllTypes,     {kValues, kIndices}},
    {"ragged_top_k",               kSelect,  {kX, kLengths, kStarts},  ragged,                kAllTypes,     {kIndices}},
    {"grouped_top_k",              kRoute,   {kScores, kBias},         route,                 kFloatTypes,   {kValues, kChosen}},
    {"sort",                       kSelect,  {kX},                     sort,                  kAllTypes,     {kLikeX, kIndices}},
    {"max_with_index",             kReduce,  {kX},                     arg,                   kAllTypes,     {kValues, kIndices}},
    {"min_with_index",             kReduce,  {kX},                     arg,                   kAllTypes,     {kValues, kIndices}, Direction::kMin},
    {"max_pool",                   kPool,    {kX},                     pool,                  kAllTypes,     {kValues, kIndices}},
    {"searchsorted",               kSearch,  {kTable, kSought},        search,                kAllTypes,     {kIndices}},
    {"scatter",                    kScatter, {kX, kIndices, kUpdates}, {kAxis, kReduction},   kAllTypes,     {kLikeX}},
    {"cross_entropy",              kEntropy, {kX, kClass},             entropy,               kFloatTypes,   {kValues}},
    {"cross_entropy_grad",         kEntropy, {kX, kClass, kUpstream},  entropy,               kFloatTypes,   {kLikeX}},
    {"top_k_top_p",                kFilter,  {kX, kRowK, kRowP},       {},                    kFloatTypes,   {kLikeX}},
    {"align_blocks",               kAlign,   {kIds},                   align,                 kIntegerTypes, {kSlots, kOwners, kTotal}},
    {"partial_sort",               kSelect,  {kX},                     partial,               kAllTypes,     {kLikeX, kIndices}},
    {"nth_element",                kSelect,  {kX},                     partial,               kAllTypes,     {kLikeX, kIndices}},
  });
  // clang-format on
}

const std::array<OpInfo, kOpCount>& Table() {
  static const std::array<OpInfo, kOpCount> kRows = MakeTable();
  return kRows;
}

}  // namespace

const OpInfo& Info(Op op) { return Table()[static_cast<size_t>(op)]; }

Ops OpsOf(Family family) {
  Ops ops;
  for (const Op op : Ops::All()) ops.AddIf(Info(op).family == family, op);
  return ops;
}

std::optional<size_t> IndexOperand(Op op) {
  const std::vector<Operand>& operands = Info(op).operands;
  const auto found = std::ranges::find(operands, Role::kIndex, &Operand::role);
  return found == operands.end() ? std::nullopt : std::optional<size_t>(found - operands.begin());
}

NameList NamesOf(Op) {
  static const auto kNames = [] {
    std::array<std::string_view, kOpCount> names;
    std::ranges::transform(Table(), names.begin(), &OpInfo::name);
    return names;
  }();
  return kNames;
}

}  // namespace tiebreak
