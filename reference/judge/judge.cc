#include "reference/judge/judge.h"

#include <memory>
#include <utility>

#include "reference/judge/families.h"
#include "reference/judge/own_reference.h"
#include "reference/semantics/reference.h"

namespace tiebreak {
namespace {

// Where several would each make an answer legal, the first is blamed.
constexpr std::array kValueRules{
    Rule::kTies,    Rule::kTieOrder,  Rule::kStability,    Rule::kNaN,        Rule::kNaNOrder,
    Rule::kNaNBits, Rule::kZeros,     Rule::kDenormals,    Rule::kDuplicates, Rule::kKTies,
    Rule::kPTies,   Rule::kEmptyMean, Rule::kLossPrecision};
constexpr Choices kNoAnswer{Choice::kError, Choice::kUndefined};

// The rule that stands between `rules` and a part's being legal, if opening rules helps.
std::optional<Rule> RuleInTheWay(const Examiner& examiner, int64_t part, const Rules& rules) {
  const auto open = [](Rules& opened, Rule rule) { opened[rule] = ChoicesFor(rule) - kNoAnswer; };
  Rules loosest = rules;
  for (const Rule rule : kValueRules) open(loosest, rule);
  if (!examiner.Legal(part, loosest)) {
    // Any zero of the wrong sign fits this rule, so it is blamed only where no other helps.
    open(loosest, Rule::kZeroSign);
    return examiner.Legal(part, loosest) ? std::optional(Rule::kZeroSign) : std::nullopt;
  }
  for (const bool cumulative : {false, true}) {
    Rules opened = rules;
    for (const Rule rule : kValueRules) {
      if (!cumulative) opened = rules;
      open(opened, rule);
      if (examiner.Legal(part, opened)) return rule;
    }
  }
  return std::nullopt;
}

// Whether no element is read or written through any index.
bool SelectsNothing(const Case& c, const Tensors& results) {
  const bool writes = OpsUnder(Rule::kDuplicates).Has(c.op);
  return results.front().size() == 0 || (writes && c.inputs.back().size() == 0);
}

bool HoldsAnIndex(Op op, const Tensors& results) {
  for (size_t i = 0; i < results.size(); ++i) {
    if (Info(op).results[i].role == Role::kIndex && results[i].size() > 0) return true;
  }
  return false;
}

std::optional<Fault> ShapeFault(const Case& c, const Tensors& model, const Tensors& answer) {
  const Op op = c.op;
  if (answer.size() != model.size()) {
    return Fault{Kind::kWrongShape, "count",
                 Cat("the number of results is ", answer.size(), ", not ", model.size())};
  }
  if (std::ranges::none_of(answer, &Tensor::present))
    return Fault{Kind::kError, "", "every result was left out"};
  for (size_t i = 0; i < model.size(); ++i) {
    if (!answer[i].present()) {
      if (!Info(op).results[i].needed) continue;
      return Fault{Kind::kError, "",
                   Cat(op, " cannot be judged without its ", Info(op).results[i].name)};
    }
    const bool same_type = answer[i].dtype() == model[i].dtype();
    if (same_type && JudgeOf(op).TakesShape(c, model, i, answer[i].shape())) continue;
    return Fault{
        Kind::kWrongShape,
        same_type ? "shape" : "type",
        Cat("the result ", model.size() > 1 ? Cat("\"", Info(op).results[i].name, "\" ") : "",
            "is ", answer[i].dtype(), " ", answer[i].shape(), ", not ", model[i].dtype(), " ",
            model[i].shape()),
        {.result = i}};
  }
  return std::nullopt;
}

// Whether each result that an answer has is the model's, bit for bit.
bool IsModel(const Model& model, const Tensors& answer) {
  return std::ranges::equal(model.results, answer, [](const Tensor& wanted, const Tensor& result) {
    return !result.present() || Identical(wanted, result);
  });
}

Ops OpsWith(Role role) {
  Ops ops;
  for (const Op op : Ops::All()) {
    for (const Operand& operand : Info(op).operands)
      ops.AddIf(operand.role == role && !operand.bounded, op);
  }
  return ops;
}

Ops FindOpsUnder(Rule rule) {
  if (rule == Rule::kEmptyTensor) return Ops::All();
  if (RuleSet{Rule::kNaNBits, Rule::kZeroSign, Rule::kDenormals}.Has(rule))
    return OpsWith(Role::kData);
  if (rule == Rule::kNegativeIndex || rule == Rule::kOutOfRange) return OpsWith(Role::kIndex);
  Ops ops;
  for (const Family family : EnumSet<Family>::All()) ops = ops | kJudges[family]().Under(rule);
  return ops;
}

}  // namespace

Ops OpsUnder(Rule rule) {
  static const auto kOps = [] {
    std::array<Ops, kRuleCount> ops;
    for (const Rule each : RuleSet::All()) ops[static_cast<size_t>(each)] = FindOpsUnder(each);
    return ops;
  }();
  return kOps[static_cast<size_t>(rule)];
}

bool AdmitsStrictValues(const Rules& rules) {
  return rules[Rule::kTies].HasAny({Choice::kRequested, Choice::kAny}) &&
         rules.Allow(Rule::kNaN, Choice::kWins) && rules.Allow(Rule::kZeros, Choice::kTie) &&
         rules.Allow(Rule::kDenormals, Choice::kCount) &&
         rules.Allow(Rule::kNaNOrder, Choice::kGreatest) &&
         rules.Allow(Rule::kKTies, Choice::kSplit) && rules.Allow(Rule::kPTies, Choice::kSplit) &&
         rules.Allow(Rule::kEmptyMean, Choice::kNaN);
}

std::optional<Fault> FaultOf(const Outcome& outcome) {
  switch (outcome.status) {
    case Status::kError:
      return Fault{Kind::kError, "", outcome.message};
    case Status::kMemoryFault:
      return Fault{Kind::kMemory, "", outcome.message};
    case Status::kAsserted:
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
  Tensors results;
  try {
    results = Evaluate(c, evaluation);
  } catch (const InvalidCase& error) {
    malformed_ = true;
    strict_error_ = error.what();
    return;
  }
  touched_ = evaluation.touched();
  strays_ = evaluation.strays();
  strict_error_ = evaluation.error();
  if (strict_error_.empty()) strict_answer_ = results;

  undefined_ = JudgeOf(c.op).Undefined(c, rules_);
  if (rules_.Allow(Rule::kNaN, Choice::kUndefined) && OpsUnder(Rule::kNaN).Has(c.op) &&
      SurfaceTraits(c).Has(Trait::kNaN))
    undefined_ = Rule::kNaN;
  for (const Rule rule : touched_ - RuleSet{Rule::kOutOfRange}) Weigh(rule);
  // There is no identity among indices, so only an answer without elements can stand.
  if (touched_.Has(Rule::kEmptyAxis) && HoldsAnIndex(c.op, results)) {
    may_refuse_ = forbids_answer_ = Rule::kEmptyAxis;
  }
  if (undefined_) return;

  const bool answerable = !forbids_answer_;
  const bool negative = touched_.Has(Rule::kNegativeIndex);
  if (!negative || rules_.Allow(Rule::kNegativeIndex, Choice::kWrap)) Consider(evaluation, results);
  if (negative && rules_.Allow(Rule::kNegativeIndex, Choice::kOutOfRange)) {
    Evaluation unwrapped({.wrap_negative = false});
    results = Evaluate(c, unwrapped);
    Consider(unwrapped, results);
  }
  if (!answerable) models_.clear();
}

void Judge::Weigh(Rule rule) {
  if (rules_.Allow(rule, Choice::kUndefined)) undefined_ = rule;
  if (rules_.Allow(rule, Choice::kError)) may_refuse_ = rule;
  if (rules_.Allow(rule, Choice::kErrorIfOverwritten) && JudgeOf(call_.op).Overwrites(call_))
    may_refuse_ = rule;
  if (kNoAnswer.HasAll(rules_[rule])) forbids_answer_ = rule;
}

void Judge::Consider(const Evaluation& evaluation, const Tensors& results) {
  if (!evaluation.touched().Has(Rule::kOutOfRange)) {
    models_.push_back({evaluation.reading(), results});
    return;
  }
  Weigh(Rule::kOutOfRange);
  if (!forbids_answer_) forbids_answer_ = Rule::kOutOfRange;  // Cited if no model is found.
  for (const Choice choice : rules_[Rule::kOutOfRange] - kNoAnswer) {
    if (choice == Choice::kUnread && !SelectsNothing(call_, results)) continue;
    const bool defined = choice == Choice::kClamp || choice == Choice::kFill;
    Evaluation again({evaluation.reading().wrap_negative, defined ? choice : Choice::kSkip});
    models_.push_back({again.reading(), Evaluate(call_, again), choice == Choice::kAny});
  }
}

std::optional<Tensors> Judge::ModelAnswer(const Outcome& outcome) const {
  if (!outcome.expected.empty()) return outcome.expected;
  if (!outcome.restated.empty()) {
    const Case restated{call_.op, call_.attrs, outcome.restated};
    return Judge(restated, profile_).ModelAnswer();
  }
  if (strict_answer_ || models_.empty()) return strict_answer_;
  return models_.front().results;
}

Verdict Judge::Assess(Outcome outcome) const {
  if (!outcome.restated.empty()) return AssessRestated(std::move(outcome));
  Verdict verdict;
  if (outcome.untried()) {
    verdict.state = Verdict::State::kUnsupported;
  } else if (outcome.status == Status::kAsserted && AssessRefusal("").passed()) {
    verdict = AssessRefusal("");
  } else if (const std::optional<Fault> fault = FaultOf(outcome)) {
    verdict = Verdict::Failed(*fault);
  } else if (!outcome.expected.empty()) {
    verdict = AssessByOwnReference(outcome);
  } else {
    verdict = outcome.answered() ? AssessAnswer(outcome.results) : AssessRefusal(outcome.message);
  }
  if (verdict.passed() && strict_answer_ && !outcome.backward.empty()) {
    if (const std::optional<Fault> fault = GradientFault(outcome))
      verdict = Verdict::Failed(*fault);
  }
  if (verdict.state == Verdict::State::kUndefined)
    outcome.message = "the rounding that the profile allows could hide a wrong answer";
  verdict.outcome = std::move(outcome);
  return verdict;
}

Verdict Judge::AssessRestated(Outcome outcome) const {
  const Case restated{call_.op, call_.attrs, std::exchange(outcome.restated, {})};
  const Judge judge(restated, profile_);
  if (const std::optional<Rule> rule = judge.undefined()) {
    return {.state = Verdict::State::kUndefined,
            .outcome = Outcome::Unsupported(
                Cat("after `before`, the profile leaves ", *rule, " undefined"))};
  }
  Verdict verdict = judge.Assess(std::move(outcome));
  verdict.outcome.restated = restated.inputs;
  return verdict;
}

std::optional<Fault> Judge::GradientFault(const Outcome& outcome) const {
  if (!std::ranges::all_of(outcome.results, &Tensor::present))
    return Fault{Kind::kError, "", "the gradient cannot be judged without the kernel's indices"};
  Gradients gradients(call_, outcome.backward.front());
  if (outcome.results.front().size() > 0)
    JudgeOf(call_.op).Differentiate(call_, outcome.results, rules_, gradients);
  const auto given = std::span(outcome.backward).subspan(1);
  std::optional<Fault> fault = gradients.Check(given);
  if (fault || given.size() == call_.inputs.size()) return fault;
  fault = gradients.Check(given.subspan(call_.inputs.size()));
  if (fault) fault->detail += "; it is right only for a contiguous upstream gradient";
  return fault;
}

Verdict Judge::AssessRefusal(const std::string& message) const {
  if (malformed_ || models_.empty()) return Verdict::Passed();
  if (may_refuse_) return Verdict::Passed(strict_answer_ ? may_refuse_ : std::nullopt);
  const std::string what = Cat("a valid case was refused: ", message);
  if (touched_.empty()) return Verdict::Failed({Kind::kRejected, "", what});
  const Rule last = touched_.Nth(static_cast<uint64_t>(touched_.size() - 1));
  return Verdict::Failed(Against(Kind::kRejected, last, what));
}

Verdict Judge::AssessAnswer(const Tensors& answer) const {
  if (models_.empty()) {
    const std::string what =
        Cat("an invalid case was answered", strict_error_.empty() ? "" : ": ", strict_error_);
    return Verdict::Failed(forbids_answer_ ? Against(Kind::kAccepted, *forbids_answer_, what)
                                           : Fault{Kind::kAccepted, "", what});
  }
  if (const auto fault = ShapeFault(call_, models_.front().results, answer)) {
    return Verdict::Failed(*fault);
  }
  Verdict first = Compare(models_.front(), answer);
  for (size_t i = 1; first.failed() && i < models_.size(); ++i) {
    const Verdict other = Compare(models_[i], answer);
    if (!other.failed()) first = {.state = other.state, .open_rule = Rule::kOutOfRange};
  }
  return first;
}

Verdict Judge::Compare(const Model& model, const Tensors& answer) const {
  const bool admits_strict = AdmitsStrictValues(rules_);
  if (admits_strict && IsModel(model, answer)) return Verdict::Passed();
  const FamilyJudge& family = JudgeOf(call_.op);
  if (model.strays_open && !family.ConfinesStrays()) return Verdict::Passed(Rule::kOutOfRange);
  const auto examiner = family.Examine(call_, model, answer);
  const Rules& strict = StrictProfile()[call_.op];
  Verdict verdict;
  bool noted = &rules_ == &strict;
  for (int64_t part = 0, parts = examiner->parts(); part < parts; ++part) {
    if (admits_strict && examiner->IsModel(part)) continue;
    if (!examiner->Legal(part, rules_))
      return Verdict::Failed(FaultIn(*examiner, part, model, answer));
    if (examiner->Inconclusive(part, rules_)) verdict.state = Verdict::State::kUndefined;
    if (!std::exchange(noted, true) && !examiner->Legal(part, strict)) {
      verdict.open_rule = RuleInTheWay(*examiner, part, strict);
    }
  }
  return verdict;
}

Fault Judge::FaultIn(const Examiner& examiner, int64_t part, const Model& model,
                     const Tensors& answer) const {
  const std::optional<Rule> rule = RuleInTheWay(examiner, part, rules_);
  const Place place = examiner.Locate(part, rule ? rules_ : OpenProfile()[call_.op]);
  const Scalar given = answer[place.result].Flat(place.position);
  Fault fault;
  if (rule) {
    const std::string words = examiner.Describe(part, rules_);
    fault = Against(Kind::kWrongValue, *rule, words.empty() ? Cat("the answer is ", given) : words);
  } else {
    const auto [law, detail, excess] = examiner.Explain(part);
    fault = {.broke = law, .detail = detail, .excess = excess};
  }
  fault.place = place;
  if (Info(call_.op).results[place.result].role == Role::kIndex) {
    const auto right =
        static_cast<uint64_t>(model.results[place.result].Flat(place.position).ToInt());
    fault.offset = static_cast<int64_t>(static_cast<uint64_t>(given.ToInt()) - right);
  }
  return fault;
}

Fault Judge::Against(Kind kind, Rule rule, const std::string& what) const {
  return {
      kind, std::string(Name(rule)),
      Cat(what, "; the profile ", profile_.name(), " has ", rule, " = ", Join(rules_[rule], " or "),
          " (", profile_.EntryFor(call_.op, rule).citation.source, ")")};
}

}  // namespace tiebreak
