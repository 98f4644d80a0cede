// What a failing case has in common with others. For a shrunk case, this identifies the fault.
#pragma once

#include <cstdint>
#include <string>

#include "reference/judge/traits.h"

namespace tiebreak {

struct Cause {
  static Cause Of(const Case& c, const Judge& judge, Kind kind);
  static Cause Of(const Scenario& scenario, const Profile& profile, Kind kind);

  // 0 to 3. The bounds lie between the sizes at which kernels tend to change their ways.
  int SizeClass() const;
  // Whether `other` has all that this needs to fail, apart from its type.
  bool Covers(const Cause& other) const;
  // Such as "argmax/wrong-value/f32/tie/large".
  std::string Signature() const;

  Op op = Op::kArgmax;
  Kind kind = Kind::kWrongValue;
  DType dtype = DType::kF32;
  Traits traits;
  int64_t size = 0;
};

}  // namespace tiebreak
