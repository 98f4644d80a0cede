// A failure in a few facts. For a shrunk case they are what the fault needs, and make its key.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "reference/judge/traits.h"
#include "targets/domain/domain.h"

namespace tiebreak {

// Whether what an answer broke is a rule of the profile.
bool IsRule(std::string_view name);

// How a target fails, apart from the case. Plain data.
struct Symptom {
  static Symptom Of(const Verdict& verdict);

  // Whether shrinking may go from this to `other`. Other values in the same places may make one
  // wrong answer break another rule.
  bool MayBecome(const Symptom& other, bool same_shapes) const;
  // Whether the target's process may be lost, which makes the failure slow to meet again. A memory
  // fault with an origin was seen after the call.
  bool Costly() const { return kind > Kind::kMemory || (kind == Kind::kMemory && origin[0] == 0); }
  // The origin, unless the kind says as much, or it is a rule: the traits tell those apart.
  std::string Way() const;

  Kind kind = Kind::kWrongValue;
  // What tells failures of one kind apart: the broken rule, an index out of range, the type of an
  // exception, or the sort of memory fault. Empty for an answer that is simply wrong.
  std::array<char, 48> origin{};
  std::optional<int64_t> offset;  // See Fault.
};

// The classes of size count from 0, and part between the sizes at which kernels tend to change
// their ways.
inline constexpr int kSizeClasses = 4;
int SizeClass(int64_t size);
// The least number of elements in the class of `size`.
int64_t LeastOfClass(int64_t size);

// Plain data.
struct Cause {
  static Cause Of(const Case& c, const Judge& judge, Symptom symptom);
  // The same, for a caller that has the case's traits already.
  static Cause Of(const Case& c, Traits traits, Symptom symptom);
  static Cause Of(const Scenario& scenario, const Judge& judge, Symptom symptom);

  Kind kind() const { return symptom.kind; }
  // The traits that tell faults apart.
  Traits Needs() const;
  // Of those, the ones that say more than its rank.
  Traits Core() const;
  // Such as "argmax/wrong-value/f32/tie/large".
  std::string Key() const;
  // Shrinking cannot always undo a tie or the geometry of a call, which also decides what comes of
  // a wrong address. If this differs from `plain` only so, or in a type that the fault of `plain`
  // shows in, `plain` is its normal form. The caller checks the type.
  bool ReducesTo(const Cause& plain) const;

  Op op = Op::kArgmax;
  Symptom symptom;
  DType dtype = DType::kF32;
  Traits traits;
  Traits given;        // Of those, what every call of the kernel has.
  int64_t size = 0;    // Of the largest operand.
  int64_t length = 0;  // Along the axes worked on.
  int64_t rows = 0;    // Across them.
  int64_t k = 0;
};

// The traits of `c` that its kernel's limits leave no choice about.
Traits GivenTraits(const Case& c, const Domain& domain);

}  // namespace tiebreak
