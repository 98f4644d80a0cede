// The best account of a fault: the kernel is right, but for one rule of its profile.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/judge/judge.h"

namespace tiebreak {

struct Explanation {
  // Whether the choice gives one answer, so that no other fault can pass for this one.
  bool exact() const;
  // Such as "takes the last of equal elements".
  std::string Words() const;
  bool operator==(const Explanation&) const = default;

  Rule rule;
  Choice choice;
};

// `profile`, with the choices allowed too.
Profile Amended(const Profile& profile, Op op, const std::vector<Explanation>& explanations);

// Each one that makes `outcome` legal, the most telling first.
std::vector<Explanation> ExplanationsOf(const Case& c, const Outcome& outcome,
                                        const Profile& profile);

}  // namespace tiebreak
