#include "reference/judge/judge.h"

#include <memory>
#include <utility>

#include "reference/judge/examiner.h"
#include "reference/semantics/pool.h"
#include "reference/semantics/reference.h"

namespace tiebreak {
namespace {

constexpr RuleSet kValueRules{Rule::kTies,         Rule::kNaN,       Rule::kNaNBits,
                              Rule::kZeros,        Rule::kDenormals, Rule::kDuplicates,
                              Rule::kLossPrecision};
constexpr Choices kNoAnswer{Choice::kError, Choice::kUndefined};

// For operators that only move values or convert indices.
class CopyExaminer : public Examiner {
 public:
  CopyExaminer(const Tensor& wanted, const Tensor& result) : wanted_(wanted), result_(result) {}
  bool Legal(int64_t position, const Rules& rules) const override {
    return LegalCopy(result_.Flat(position), wanted_.Flat(position), rules);
  }
  Breach Explain(int64_t position) const override {
    return {"definition", Cat("the operator's definition gives ", wanted_.Flat(position), ", not ",
                              result_.Flat(position))};
  }

 private:
  const Tensor& wanted_;
  const Tensor& result_;
};

bool Scatters(Op op) { return OpsUnder(Rule::kDuplicates).Has(op); }

std::unique_ptr<Examiner> Examine(const Case& c, Reading reading, const Tensor& wanted,
                                  const Tensor& result) {
  Evaluation evaluation(reading);
  const Family family = Info(c.op).family;
  if (family == Family::kReduce) return ExamineReduce(c, result);
  if (family == Family::kLoss) return ExamineLoss(c, reading, result);
  if (family == Family::kScatter) return ExamineScatter(ResolveScatter(c, evaluation), result);
  if (c.op == Op::kDesample) return ExamineScatter(ResolveDesample(c, evaluation), result);
  if (c.op == Op::kArgmaxPool) return ExamineArgmaxPool(c, result);
  return std::make_unique<CopyExaminer>(wanted, result);
}

// The rule that stands between `rules` and an element's being legal, if opening rules helps.
std::optional<Rule> RuleInTheWay(const Examiner& examiner, int64_t position, const Rules& rules) {
  const auto open = [](Rules& opened, Rule rule) { opened[rule] = ChoicesFor(rule) - kNoAnswer; };
  Rules loosest = rules;
  for (const Rule rule : kValueRules) open(loosest, rule);
  if (!examiner.Legal(position, loosest)) return std::nullopt;
  for (const bool cumulative : {false, true}) {
    Rules opened = rules;
    for (const Rule rule : kValueRules) {
      if (!cumulative) opened = rules;
      open(opened, rule);
      if (examiner.Legal(position, opened)) return rule;
    }
  }
  return std::nullopt;
}

// Whether no element is read or written through any index.
bool SelectsNothing(const Case& c, const Tensor& result) {
  return result.size() == 0 || (Scatters(c.op) && c.inputs.back().size() == 0);
}

Choice ChoiceFor(PoolIndex index) {
  return ChoicesFor(Rule::kPoolIndex).Nth(static_cast<size_t>(index));
}

}  // namespace

bool AdmitsStrictValues(const Rules& rules) {
  return rules[Rule::kTies].HasAny({Choice::kRequested, Choice::kAny}) &&
         rules.Allow(Rule::kNaN, Choice::kWins) && rules.Allow(Rule::kZeros, Choice::kTie) &&
         rules.Allow(Rule::kDenormals, Choice::kCount);
}

std::optional<Fault> FaultOf(const Outcome& outcome) {
  switch (outcome.status) {
    case Status::kMemoryFault:
      return Fault{Kind::kMemory, "", outcome.message};
    case Status::kCrashed:
      return Fault{Kind::kCrash, "", outcome.message};
    case Status::kTimedOut:
      return Fault{Kind::kTimeout, "", outcome.message};
    default:
      return std::nullopt;
  }
}

Judge::Judge(const Case& c, const Profile& profile)
    : call_(c), profile_(profile), rules_(profile[c.op]) {
  Evaluation evaluation;
  Tensor result;
  try {
    result = Evaluate(c, evaluation);
  } catch (const InvalidCase& error) {
    malformed_ = true;
    strict_error_ = error.what();
    return;
  }
  touched_ = evaluation.touched();
  strict_error_ = evaluation.error();
  if (strict_error_.empty()) strict_answer_ = result;

  if (Info(c.op).family == Family::kPool &&
      !rules_.Allow(Rule::kPoolIndex, ChoiceFor(c.attrs.pool_index))) {
    undefined_ = Rule::kPoolIndex;
  }
  for (const Rule rule : touched_ - RuleSet{Rule::kOutOfRange}) Weigh(rule);
  // There is no identity among indices, so only an answer without elements can stand.
  if (touched_.Has(Rule::kEmptyAxis) && Info(c.op).result == Role::kIndex && result.size() > 0) {
    may_refuse_ = forbids_answer_ = Rule::kEmptyAxis;
  }
  if (undefined_) return;

  const bool answerable = !forbids_answer_;
  const bool negative = touched_.Has(Rule::kNegativeIndex);
  if (!negative || rules_.Allow(Rule::kNegativeIndex, Choice::kWrap)) Consider(evaluation, result);
  if (negative && rules_.Allow(Rule::kNegativeIndex, Choice::kOutOfRange)) {
    Evaluation unwrapped({.wrap_negative = false});
    result = Evaluate(c, unwrapped);
    Consider(unwrapped, result);
  }
  if (!answerable) candidates_.clear();
}

void Judge::Weigh(Rule rule) {
  if (rules_.Allow(rule, Choice::kUndefined)) undefined_ = rule;
  if (rules_.Allow(rule, Choice::kError)) may_refuse_ = rule;
  if (kNoAnswer.HasAll(rules_[rule])) forbids_answer_ = rule;
}

void Judge::Consider(const Evaluation& evaluation, const Tensor& result) {
  if (!evaluation.touched().Has(Rule::kOutOfRange)) {
    candidates_.push_back({evaluation.reading(), result});
    return;
  }
  Weigh(Rule::kOutOfRange);
  if (!forbids_answer_) forbids_answer_ = Rule::kOutOfRange;  // Cited if no candidate is found.
  for (const Choice choice : rules_[Rule::kOutOfRange] - kNoAnswer) {
    if (choice == Choice::kUnread && !SelectsNothing(call_, result)) continue;
    const bool defined = choice == Choice::kClamp || choice == Choice::kFill;
    Evaluation again({evaluation.reading().wrap_negative, defined ? choice : Choice::kSkip});
    candidates_.push_back({again.reading(), Evaluate(call_, again), choice == Choice::kAny});
  }
}

std::optional<Tensor> Judge::ModelAnswer() const {
  if (strict_answer_ || candidates_.empty()) return strict_answer_;
  return candidates_.front().result;
}

Verdict Judge::Assess(Outcome outcome) const {
  Verdict verdict;
  if (outcome.status == Status::kUnsupported) {
    verdict.state = Verdict::State::kUnsupported;
  } else if (const std::optional<Fault> fault = FaultOf(outcome)) {
    verdict = Verdict::Failed(*fault);
  } else {
    verdict = outcome.answered() ? AssessAnswer(outcome.result) : AssessRefusal(outcome.message);
  }
  verdict.outcome = std::move(outcome);
  return verdict;
}

Verdict Judge::AssessRefusal(const std::string& message) const {
  if (malformed_ || candidates_.empty()) return Verdict::Passed();
  if (may_refuse_) return Verdict::Passed(strict_answer_ ? may_refuse_ : std::nullopt);
  const std::string what = Cat("a valid case was refused: ", message);
  if (touched_.empty()) return Verdict::Failed({Kind::kRejected, "", what});
  const Rule last = touched_.Nth(static_cast<uint64_t>(touched_.size() - 1));
  return Verdict::Failed(Against(Kind::kRejected, last, what));
}

Verdict Judge::AssessAnswer(const Tensor& answer) const {
  if (candidates_.empty()) {
    const std::string what =
        Cat("an invalid case was answered", strict_error_.empty() ? "" : ": ", strict_error_);
    return Verdict::Failed(forbids_answer_ ? Against(Kind::kAccepted, *forbids_answer_, what)
                                           : Fault{Kind::kAccepted, "", what});
  }
  const Tensor& model = candidates_.front().result;
  if (answer.dtype() != model.dtype() || answer.shape() != model.shape()) {
    return Verdict::Failed({Kind::kWrongShape, answer.dtype() == model.dtype() ? "shape" : "type",
                            Cat("the result is ", answer.dtype(), " ", answer.shape(), ", not ",
                                model.dtype(), " ", model.shape())});
  }
  Verdict first = Compare(candidates_.front(), answer);
  for (size_t i = 1; first.failed() && i < candidates_.size(); ++i) {
    if (Compare(candidates_[i], answer).passed()) first = Verdict::Passed(Rule::kOutOfRange);
  }
  return first;
}

Verdict Judge::Compare(const Candidate& candidate, const Tensor& answer) const {
  const bool admits_strict = AdmitsStrictValues(rules_);
  if (admits_strict && Identical(candidate.result, answer)) return {};
  Tensor filled = candidate.result;
  if (candidate.strays_open) {
    // A stray read affects one element, where filling differs; anything else may affect all.
    if (Info(call_.op).family != Family::kGather) return Verdict::Passed(Rule::kOutOfRange);
    Evaluation filling({candidate.reading.wrap_negative, Choice::kFill});
    filled = Evaluate(call_, filling);
  }
  const auto examiner = Examine(call_, candidate.reading, candidate.result, answer);
  const Rules& strict = StrictProfile()[call_.op];
  Verdict verdict;
  bool noted = &rules_ == &strict;
  for (int64_t position = 0; position < answer.size(); ++position) {
    const Scalar wanted = candidate.result.Flat(position);
    if (admits_strict && answer.Flat(position) == wanted) continue;
    if (candidate.strays_open && filled.Flat(position) != wanted) continue;
    if (!examiner->Legal(position, rules_)) {
      const std::optional<Rule> rule = RuleInTheWay(*examiner, position, rules_);
      const auto [law, detail] = rule ? Breach{} : examiner->Explain(position);
      Fault fault =
          rule ? Against(Kind::kWrongValue, *rule, Cat("the answer is ", answer.Flat(position)))
               : Fault{Kind::kWrongValue, law, detail};
      fault.position = position;
      return Verdict::Failed(fault);
    }
    if (!std::exchange(noted, true) && !examiner->Legal(position, strict)) {
      verdict.open_rule = RuleInTheWay(*examiner, position, strict);
    }
  }
  return verdict;
}

Fault Judge::Against(Kind kind, Rule rule, const std::string& what) const {
  return {kind, std::string(Name(rule)),
          Cat(what, "; the profile ", profile_.name(), " has ", rule, " = ",
              Join(rules_[rule], " or "), " (", profile_.EntryFor(call_.op, rule).source, ")")};
}

}  // namespace tiebreak
