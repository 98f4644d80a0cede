// The best account of a fault: the kernel is right, but for one rule of its profile.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/judge/judge.h"

namespace tiebreak {

struct Explanation {
  // Whether the choice gives one answer, but for the bits of a NaN or a zero, so that no other
  // fault can pass for this one.
  bool exact() const;
  // Such as "takes the last of equal elements".
  std::string Words() const;
  bool operator==(const Explanation&) const = default;

  Rule rule;
  Choice choice;
};

// No reading of NaN fits the kernel's answers. A bare comparison in vector code goes wrong in other
// ways at each length, and is still one fault.
inline constexpr Explanation kMishandledNaN{Rule::kNaN, Choice::kUndefined};

// Whether `op` orders values, and so has a rule for NaN.
bool ComparesValues(Op op);

// Whether `fault` is a wrong choice among values that hold a NaN.
bool MishandlesNaN(const Case& c, const Fault& fault);

// `profile`, with the choices allowed too.
Profile Amended(const Profile& profile, Op op, const std::vector<Explanation>& explanations);

// Each choice of a rule that makes `outcome` legal, the most telling first.
std::vector<Explanation> ExplanationsOf(const Case& c, const Outcome& outcome,
                                        const Profile& profile);

}  // namespace tiebreak
