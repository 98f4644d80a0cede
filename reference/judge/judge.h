// The judge accepts exactly the answers that a profile allows, and says what any other broke.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/case.h"
#include "core/outcome.h"
#include "reference/judge/examiner.h"
#include "reference/judge/verdict.h"
#include "reference/profile.h"
#include "reference/semantics/evaluation.h"

namespace tiebreak {

// Works out once what is legal for a case, then rules on any number of outcomes.
class Judge {
 public:
  // Both must outlive the judge. Throws InputError if the case is past a limit.
  Judge(const Case& c, const Profile& profile);

  const Case& call() const { return call_; }
  // A bad axis, shapes that do not fit: an error under every profile.
  bool malformed() const { return malformed_; }
  // The rule under which anything may happen, a crash included. Such a case must not be run.
  std::optional<Rule> undefined() const { return undefined_; }
  // The validity rules that the case touches.
  RuleSet touched() const { return touched_; }
  Strays strays() const { return strays_; }
  // The answer under `strict`, or else why there is none.
  const std::optional<Tensors>& strict_answer() const { return strict_answer_; }
  const std::string& strict_error() const { return strict_error_; }

  // What to show as expected: the answer under `strict`, or else one that the profile allows. An
  // `outcome` has a say if its kernel is declared with `before` or `reference`.
  std::optional<Tensors> ModelAnswer(const Outcome& outcome = {}) const;

  Verdict Assess(Outcome outcome) const;

 private:
  void Consider(const Evaluation& evaluation, const Tensors& results);
  void Weigh(Rule rule);
  Verdict AssessRestated(Outcome outcome) const;
  std::optional<Fault> GradientFault(const Outcome& outcome) const;
  Verdict AssessRefusal(const std::string& message) const;
  Verdict AssessAnswer(const Tensors& answer) const;
  Verdict Compare(const Model& model, const Tensors& answer) const;
  Fault FaultIn(const Examiner& examiner, int64_t part, const Model& model,
                const Tensors& answer) const;
  Fault Against(Kind kind, Rule rule, const std::string& what) const;

  const Case& call_;
  const Profile& profile_;
  const Rules& rules_;
  bool malformed_ = false;
  RuleSet touched_;
  Strays strays_;
  std::optional<Tensors> strict_answer_;
  std::string strict_error_;
  std::optional<Rule> undefined_;
  std::optional<Rule> may_refuse_;
  std::optional<Rule> forbids_answer_;
  std::vector<Model> models_;  // Empty if the call must be refused.
};

// The operators for which a rule can matter.
Ops OpsUnder(Rule rule);

// The fault that a status is in itself, whatever the case.
std::optional<Fault> FaultOf(const Outcome& outcome);

// Whether the answer under `strict` is always among the legal ones.
bool AdmitsStrictValues(const Rules& rules);

}  // namespace tiebreak
