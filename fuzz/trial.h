// Gives one case to targets and has the judge rule on what comes back. Everything that tests a
// target comes through here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/judge/judge.h"
#include "targets/target.h"

namespace tiebreak {

class Trial {
 public:
  // Both must outlive the trial.
  Trial(const Case& c, const Profile& profile) : call_(c), profile_(profile) {}

  // Runs the reference, the first time that it is called.
  const Judge& judge();
  // Why the case must not or need not be given to `target`.
  std::optional<Verdict> Screen(const Target& target);
  Verdict Assess(Outcome outcome);
  Verdict Run(Target& target);

 private:
  const Case& call_;
  const Profile& profile_;
  std::optional<Judge> judge_;
  std::optional<Tensors> passed_;  // An answer that needs no second look.
  std::optional<Rule> passed_open_rule_;
};

// Runs the earlier calls and then the case, and checks any law and expected answer.
Verdict Replay(const Scenario& scenario, Target& target, const Profile& profile);
// The same with a trial of the scenario's call, which several targets can share.
Verdict Replay(const Scenario& scenario, Trial& trial, Target& target, const Profile& profile);

}  // namespace tiebreak
