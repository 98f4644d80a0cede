// The points on which systems differ, and the choices that each may make.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/enum_set.h"

namespace tiebreak {

enum class Rule : uint8_t {
  // Which values are right.
  kTies,
  kNaN,
  kNaNBits,
  kZeros,
  kDenormals,
  kDuplicates,
  kLossPrecision,
  // Which calls are valid.
  kEmptyAxis,
  kEmptyTensor,
  kNegativeIndex,
  kOutOfRange,
  kSmallerIndices,
  kIndexOverflow,
  kPoolIndex,
  // Of selection: which values are right, then which calls are valid.
  kTieOrder,
  kStability,
  kNaNOrder,
  kZeroK,
  kUnsortedTable,
  kMixedTypes,
  // Of sampling and of training.
  kKTies,
  kPTies,
  kEmptyMean,
  // Of any value that is passed on.
  kZeroSign,
};
using RuleSet = EnumSet<Rule>;
inline constexpr int kRuleCount = static_cast<int>(Rule::kZeroSign) + 1;

// docs/profiles.md says what each of these means under each rule.
enum class Choice : uint8_t {
  kRequested,
  kLowerFirst,
  kGreatest,
  kLeast,
  kFirst,
  kLast,
  kBySign,
  kAny,
  kWins,
  kSkipped,
  kKept,
  kTie,
  kOrdered,
  kCount,
  kFlushed,
  kInOrder,
  kAnyOrder,
  kErrorIfOverwritten,
  kWidened,
  kStorage,
  kAnswered,
  kIdentity,
  kWrap,
  kOutOfRange,
  kClamp,
  kSkip,
  kFill,
  kUnread,
  kWindow,
  kPlane,
  kTensor,
  kSplit,
  kNaN,
  kZero,
  kError,
  kUndefined,
};
using Choices = EnumSet<Choice>;

inline NameList NamesOf(Rule) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"ties",           "nan",          "nan_bits",
                                       "zeros",          "denormals",    "duplicates",
                                       "loss_precision", "empty_axis",   "empty_tensor",
                                       "negative_index", "out_of_range", "smaller_indices",
                                       "index_overflow", "pool_index",   "tie_order",
                                       "stability",      "nan_order",    "zero_k",
                                       "unsorted_table", "mixed_types",  "k_ties",
                                       "p_ties",         "empty_mean",   "zero_sign"});
  return kNames;
}

inline NameList NamesOf(Choice) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"requested", "lower_first", "greatest", "least",    "first",     "last",
       "by_sign",   "any",         "wins",     "skipped",  "kept",      "tie",
       "ordered",   "count",       "flushed",  "in_order", "any_order", "error_if_overwritten",
       "widened",   "storage",     "answered", "identity", "wrap",      "out_of_range",
       "clamp",     "skip",        "fill",     "unread",   "window",    "plane",
       "tensor",    "split",       "nan",      "zero",     "error",     "undefined"});
  return kNames;
}

// The choices that make sense for a rule.
constexpr Choices ChoicesFor(Rule rule) {
  using enum Choice;
  switch (rule) {
    case Rule::kTies:
      return {kRequested, kLast, kAny};
    case Rule::kNaN:
      return {kWins, kSkipped, kUndefined};
    case Rule::kNaNBits:
    case Rule::kZeroSign:
      return {kKept, kAny};
    case Rule::kZeros:
      return {kTie, kOrdered};
    case Rule::kDenormals:
      return {kCount, kFlushed};
    case Rule::kDuplicates:
      return {kInOrder, kAnyOrder, kErrorIfOverwritten, kError, kUndefined};
    case Rule::kLossPrecision:
      return {kWidened, kStorage};
    case Rule::kEmptyAxis:
      return {kIdentity, kError, kUndefined};
    case Rule::kEmptyTensor:
    case Rule::kSmallerIndices:
    case Rule::kZeroK:
    case Rule::kMixedTypes:
      return {kAnswered, kError, kUndefined};
    case Rule::kNegativeIndex:
      return {kWrap, kOutOfRange, kError, kUndefined};
    case Rule::kOutOfRange:
      return {kAny, kClamp, kSkip, kFill, kUnread, kError, kUndefined};
    case Rule::kIndexOverflow:
    case Rule::kUnsortedTable:
      return {kError, kUndefined};
    case Rule::kPoolIndex:
      return {kWindow, kPlane, kTensor};
    case Rule::kTieOrder:
      return {kLowerFirst, kAny};
    case Rule::kStability:
      return {kRequested, kAny};
    case Rule::kNaNOrder:
      return {kGreatest, kLeast, kFirst, kLast, kBySign};
    case Rule::kKTies:
    case Rule::kPTies:
      return {kSplit, kKept};
    case Rule::kEmptyMean:
      return {kNaN, kZero};
  }
  return {};
}

// What one system allows for one operator: a set of choices per rule.
class Rules {
 public:
  Choices& operator[](Rule rule) { return allowed_[static_cast<size_t>(rule)]; }
  Choices operator[](Rule rule) const { return allowed_[static_cast<size_t>(rule)]; }
  bool Allow(Rule rule, Choice choice) const { return (*this)[rule].Has(choice); }
  // Whether more than one choice is legal.
  bool Open(Rule rule) const { return (*this)[rule].size() > 1; }

 private:
  std::array<Choices, kRuleCount> allowed_{};
};

}  // namespace tiebreak
