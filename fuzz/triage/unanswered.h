// The finding that a kernel calls unsupported what it has declared. No one call shows that, as any
// call may be declined for something that was left to default; the plan tries many.
#pragma once

#include "fuzz/triage/finding.h"
#include "targets/target.h"

namespace tiebreak {

// What such a finding has broken.
inline constexpr std::string_view kDeclaration = "declaration";

// `names` are the declared values that were never answered, and `declined` is a call with one.
Finding UnansweredFinding(const std::vector<std::string>& names, const Case& declined,
                          Members group, const Profile& profile);

// The names in the "origin" of a known-findings entry, if it is of this sort.
std::vector<std::string> UnansweredIn(const std::string& origin);

// Counts the finding under a known one that has all its names. False if there is none.
bool ExcuseUnanswered(const Finding& finding, std::vector<Finding>& findings);

}  // namespace tiebreak
