// Findings from replaying a scenario as it is, with no shrinking.
#pragma once

#include <functional>
#include <optional>

#include "fuzz/triage/finding.h"
#include "fuzz/trial.h"

namespace tiebreak {

// `verdict` is the failure of `target` on the scenario.
Finding FindingOf(Scenario scenario, const Verdict& verdict, const Target& target, Cause cause);

// Replays a scenario on each member, and gives it as a finding if any fails. `seen` gets the
// verdict on that member, or else on the last.
std::optional<Finding> FindingIn(const Scenario& scenario, Members group, const Profile& profile,
                                 const std::function<void(const Verdict&)>& seen);

// A broken law as the one call of it that the judge faults, if there is one.
Scenario BlameOneCall(const Scenario& scenario, Target& target, const Profile& profile);

// Fills in the answer that is expected, in the finding and in its case file.
void AddExpected(Finding& finding, const Profile& profile);
// The same, and which members fail on the finding's case.
void CompareMembers(Finding& finding, Members group, const Profile& profile);

}  // namespace tiebreak
