// The calls that a kernel has declared it takes; docs/limits.md says what each limit means.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/case.h"
#include "targets/limits/layout.h"
#include "targets/limits/numbers.h"

namespace tiebreak {

// What a kernel may rule out. The last two are of indices, and take the judge to see.
enum class ValueKind : uint8_t {
  kNaN,
  kInfinite,
  kDenormal,
  kNegativeZero,
  kNegative,
  kNegativeIndex,
  kDuplicates,
};
using ValueKinds = EnumSet<ValueKind>;
inline constexpr ValueKinds kDataKinds = ValueKinds::UpTo(ValueKind::kNegative);

inline NameList NamesOf(ValueKind) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"nan", "inf", "denormal", "negative-zero", "negative", "negative-index", "duplicates"});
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

  std::string_view name;
  Numbers numbers;             // If the attribute is a number ...
  std::vector<Attrs> choices;  // ... and otherwise.
};

// A size that every run is to try: a declared shape, or a corner of the lengths and rows.
struct Boundary {
  int64_t length = 0;
  int64_t rows = 0;
  std::optional<Dims> shape;

  int64_t elements() const { return shape ? ElementCount(*shape) : length * rows; }
};
inline constexpr size_t kMostBoundaries = 1024;

struct Limits {
  bool declared() const { return !text.empty(); }
  bool LimitsExtents() const { return length.declared() || rows.declared(); }
  // Of the smallest data that is not empty.
  int64_t LeastElements() const { return length.Over(1).least() * rows.Over(1).least(); }
  const AttrLimit* Find(std::string_view attr) const;

  Numbers rank;
  Numbers axis;  // As the kernel spells it.
  Numbers length;
  Numbers rows;
  LayoutLimit layout = LayoutLimit::kAny;
  bool aligned = false;
  ValueKinds ruled_out;
  bool valid_only = false;
  std::vector<AttrLimit> attrs;
  std::vector<Boundary> boundaries;  // Smallest first.
  std::string text;                  // All of these, for people.
};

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

// What `c` has that the limits do not allow, as far as that shows without the judge.
std::optional<std::string> Outside(const Limits& limits, const Case& c);
bool Reaches(const Case& c, const Boundary& boundary);

// The extents that one axis of the data may have while the others stay as they are.
Numbers AllowedExtents(const Limits& limits, const Case& c, int64_t axis);

// With its axis spelt as the kernel declared it.
Case AsDeclared(const Limits& limits, Case c);

}  // namespace tiebreak
