// What a failure has in common with others. For a shrunk case, it is what the fault needs.
#pragma once

#include <cstdint>
#include <string>

#include "fuzz/triage/lengths.h"
#include "fuzz/triage/symptom.h"
#include "reference/judge/traits.h"

namespace tiebreak {

// Plain data.
struct Cause {
  static Cause Of(const Case& c, const Judge& judge, Symptom symptom);
  // The same, for one who has its traits already.
  static Cause Of(const Case& c, const Judge& judge, Traits traits, Symptom symptom);
  static Cause Of(const Scenario& scenario, const Profile& profile, Symptom symptom);

  Kind kind() const { return symptom.kind; }
  // 0 to 3. The bounds lie between the sizes at which kernels tend to change their ways.
  int SizeClass() const;
  // The traits that tell faults apart.
  Traits Needs() const;
  // Whether one of the extents of `other` is a length at which this fails.
  bool FailsAtLengthOf(const Cause& other) const;
  // Whether `other` has all that this needs to fail, apart from its type.
  bool Covers(const Cause& other) const;
  // A label, such as "argmax/wrong-value/f32/tie/large". Two faults may share one.
  std::string Signature() const;

  Op op = Op::kArgmax;
  Symptom symptom;
  DType dtype = DType::kF32;
  Traits traits;
  int64_t size = 0;
  Dims extents;            // Each count that a kernel may go by: of an axis, a row or an operand.
  FailingLengths lengths;  // Once they have been surveyed.
};

}  // namespace tiebreak
