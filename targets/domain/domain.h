// The calls of one operator that a kernel takes; docs/python.md says what each limit means. The
// generators draw from a domain, the plan covers it, and the laws and the shrinker keep inside it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/case.h"
#include "targets/domain/layout.h"
#include "targets/domain/numbers.h"
#include "targets/domain/value_range.h"

namespace tiebreak {

// The index types that outside code gets unless it asks for others.
inline constexpr DTypes kUsualIndexTypes{DType::kI32, DType::kI64};

// What a kernel may rule out. The last three take the judge to see.
enum class ValueKind : uint8_t {
  kNaN,
  kInfinite,
  kDenormal,
  kNegativeZero,
  kNegative,
  kNegativeIndex,
  kDuplicates,
  kMixedTypes,
};
using ValueKinds = EnumSet<ValueKind>;
inline constexpr ValueKinds kDataKinds = ValueKinds::UpTo(ValueKind::kNegative);

inline NameList NamesOf(ValueKind) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"nan", "inf", "denormal", "negative-zero", "negative",
                                       "negative-index", "duplicates", "mixed-types"});
  return kNames;
}

ValueKinds KindsOf(Scalar value);
// Those of its elements.
ValueKinds KindsOf(const Tensor& tensor);

// The values that one attribute may have.
struct AttrLimit {
  bool Allows(const Attrs& attrs) const;
  int64_t size() const { return numbers.declared() ? numbers.size() : std::ssize(choices); }
  // Gives the attribute its allowed value number `choice`, counting from 0.
  void Apply(int64_t choice, Attrs& attrs) const;

  Attr name;
  Numbers numbers;             // If the attribute is a number ...
  std::vector<Attrs> choices;  // ... and otherwise.
};

// What a kernel computes, in terms of the operator that its calls are drawn for.
enum class Meaning : uint8_t {
  kOperator,
  kBefore,     // The operator, of what a function of its owner's makes of the operands.
  kReference,  // What a function of its owner's gives.
};

inline NameList NamesOf(Meaning) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"operator", "before", "reference"});
  return kNames;
}

// What a kernel needs of its buffers. This shapes no case, only how a case is laid out in memory.
struct MemoryContract {
  size_t alignment = 1;  // In bytes; a power of two, and no more than a page.
  size_t read_past = 0;  // The bytes after a buffer that may be read.
};

struct Domain {
  bool OwnOperator() const { return meaning != Meaning::kOperator; }
  bool Takes(Attr attr) const { return !fixed_attrs.Has(attr); }
  // Whether the kernel's owner stated the limit `key`, and so has promised to answer all of it.
  bool Declares(std::string_view key) const { return std::ranges::count(declared, key) > 0; }
  bool LimitsExtents() const { return length.declared() || rows.declared(); }
  // Whether it is of kernels that never get more than a row, and so have no batch to go wrong in.
  bool OfRowKernels() const { return kernel_per_type && (by_rows || rank.most() <= 1); }
  // Of the smallest data that is not empty.
  int64_t LeastElements() const { return length.Over(1).least() * rows.Over(1).least(); }
  const AttrLimit* Find(Attr attr) const;

  AttrSet fixed_attrs;    // These must keep their defaults.
  bool one_axis = false;  // `axes` must list exactly one.
  DTypes types = kAllTypes;
  DTypes index_types = kIntegerTypes;  // Of index operands, and for `index_dtype`.
  // Of an operand that may have a type of its own: whether its usual one is taken, and which
  // others.
  bool usual_type = true;
  DTypes own_types = kAllTypes;
  std::optional<bool> all_operands;  // Whether an optional one comes always or never, if either.
  Numbers rank;
  Numbers index_rank;
  Numbers axis;  // As the kernel spells it.
  Numbers length;
  Numbers rows;
  std::array<OperandLayout, kMostOperands> layouts{};  // Of each operand.
  bool aligned = false;                                // To a page.
  MemoryContract memory;
  bool kernel_per_type = false;  // A call in one type says nothing about another.
  bool by_rows = false;  // The kernel is called on each row, and sees nothing else of a case.
  ValueKinds ruled_out;
  std::optional<ValueRange> value_range;
  bool valid_only = false;
  Meaning meaning = Meaning::kOperator;
  bool backward = false;  // Its gradients are judged too.
  std::vector<AttrLimit> attrs;
  std::vector<Dims> shapes;  // Every run tries these.
  std::vector<std::string> declared;
  std::string text;  // The limits, for people; less the memory contract.
};

// The attributes of `op` that are not in `taken`.
inline AttrSet AttrsBut(Op op, AttrSet taken) { return Info(op).attrs - taken; }
// What outside code takes unless it says otherwise: the usual operands, in their usual types.
Domain UsualDomain(Op op);
// The part of a domain that is worth drawing from: all of it, unless the kernel sees only rows.
Domain DrawnPart(Domain domain);
// The types that the last operand can have in place of its usual one.
DTypes OwnTypes(const Domain& domain, Op op);
// The types of value that calls of `op` can have.
DTypes ValueTypes(const Domain& domain, Op op);
// The values of an attribute that calls can have. Nothing for a number or a list that is left free,
// and for the attributes that the rank, the axis and the types stand for.
std::optional<AttrLimit> ValuesOf(const Domain& domain, Op op, Attr attr);
// Leaves out the lengths below the least k. Throws InputError if none remains.
void FitLengthToK(Domain& domain);

// The axes that a call works along, counted from 0: those that its attributes or its target name,
// or else the last. Nothing, if the call names an axis that it does not have.
std::optional<Dims> WorkedAxes(const Case& c);

// The elements on those axes, and on the others.
struct Extents {
  int64_t length = 1;
  int64_t rows = 1;
};
Extents ExtentsOver(const Dims& shape, const Dims& axes);
std::optional<Extents> WorkedExtents(const Case& c);

// What `c` has that the domain lacks, as far as that shows without the judge.
std::optional<std::string> Outside(const Domain& domain, const Case& c);

// The extents that one axis of the data may have while the others stay as they are.
Numbers AllowedExtents(const Domain& domain, const Case& c, int64_t axis);

// With its axis spelt as the kernel declared it.
Case AsDeclared(const Domain& domain, Case c);

}  // namespace tiebreak
