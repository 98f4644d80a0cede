// Gives one case to targets and has the judge rule on what comes back. Everything that tests a
// target comes through here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/judge.h"
#include "targets/target.h"

namespace tiebreak {

struct Ruling {
  enum class State : uint8_t { kPassed, kFailed, kUnsupported, kUndefined };

  State state = State::kPassed;
  Fault fault;                   // If it failed.
  std::optional<Rule> latitude;  // If it passed only because the profile leaves this open.
  Outcome outcome;               // Its message says why a case was not compared.

  bool failed() const { return state == State::kFailed; }
  bool compared() const { return state == State::kPassed || failed(); }
};

class Trial {
 public:
  // Both must outlive the trial. An outcome equal to `known_answer` passes without the reference.
  Trial(const Case& c, const Profile& profile, std::optional<Tensor> known_answer = {});

  // Runs the reference, the first time that it is called.
  const Judge& judge();
  // Why the case must not or need not be given to `target`.
  std::optional<Ruling> Screen(const Target& target);
  Ruling Assess(Outcome outcome);
  Ruling Run(Target& target);

 private:
  const Case& call_;
  const Profile& profile_;
  std::optional<Judge> judge_;
  std::optional<Tensor> passed_;  // An answer that needs no second look.
  std::optional<Rule> passed_latitude_;
};

// Runs the earlier calls and then the case, and checks any law and expected answer.
Ruling Replay(const Scenario& scenario, Target& target, const Profile& profile);
// The same with a trial of the scenario's call, which several targets can share.
Ruling Replay(const Scenario& scenario, Trial& trial, Target& target, const Profile& profile);

}  // namespace tiebreak
