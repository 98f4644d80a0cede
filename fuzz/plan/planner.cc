#include "fuzz/plan/planner.h"

#include <algorithm>

namespace tiebreak {
namespace {

// An obligation gets fewer attempts the more each takes, within about this many modelled seconds.
constexpr double kSecondsOfAttempts = 0.1;

// So many declined calls make a finding, and so many that meet a known fault end the attempts.
constexpr int kFewCalls = 3;

int Attempts(const Obligation& obligation, int least, int most) {
  return static_cast<int>(std::clamp<double>(kSecondsOfAttempts / obligation.seconds, least, most));
}

// For a second try, with no special value that the obligation does not need.
Recipe WithOnePattern(const Recipe& recipe) {
  Pins pins = *recipe.pins();
  pins.cycled = 0;
  if (pins.values == Pins::Of(ValuePattern::kMixed)) pins.values = Pins::Of(ValuePattern::kLogits);
  return recipe.With(pins);
}

}  // namespace

Planner::Planner(Plan plan, const Scope& scope, uint64_t seed, PlanProgress& progress)
    : plan_(std::move(plan)),
      domain_(scope.abilities[plan_.op()]),
      seed_(Hash(seed, plan_.op())),
      progress_(progress) {
  for (size_t i = 0; i < progress_.suspect_count; ++i) Require(progress_.suspects[i]);
  Index();
}

Planner::Obstacle Planner::ObstacleIn(const Verdict& verdict) {
  if (verdict.state != Verdict::State::kUnsupported) return Obstacle::kNone;
  return verdict.outcome.status == Status::kSkipped ? Obstacle::kSkipped : Obstacle::kDeclined;
}

void Planner::Index() {
  singles_.assign(plan_.conditions().size(), SIZE_MAX);
  unmet_.clear();
  for (size_t i = 0; i < plan_.obligations().size(); ++i) {
    const std::vector<size_t>& conditions = plan_.obligations()[i].conditions;
    if (conditions.size() == 1) singles_[conditions.front()] = i;
    if (progress_.entries[i].state != State::kMet) unmet_.push_back(i);
  }
}

int Planner::MostDraws(const Obligation& obligation) const {
  // Many pairs with a form fit no call, as for a permuted row.
  const bool form = plan_.conditions()[obligation.conditions.front()].key == kFormKey;
  return Attempts(obligation, 4, form && obligation.conditions.size() > 1 ? 4 : 32) +
         MostCalls(obligation);
}
int Planner::MostCalls(const Obligation& obligation) const {
  return plan_.Declared(obligation) ? Attempts(obligation, 4, 24) : Attempts(obligation, 2, 6);
}

bool Planner::Holds(const Obligation& obligation, State state) const {
  return obligation.conditions.size() > 1 &&
         std::ranges::any_of(obligation.conditions, [&](size_t i) {
           return singles_[i] != SIZE_MAX && progress_.entries[singles_[i]].state == state;
         });
}

bool Planner::WorthAttempt(const Obligation& obligation, PlanProgress::Entry& entry) const {
  for (const State state : {State::kDeclined, State::kImpossible}) {
    if (Holds(obligation, state)) entry.state = state;
  }
  if (entry.state != State::kOpen) return false;
  // Until some call is answered, there is no telling what is wrong with those that are not.
  if (entry.declined > 0 && progress_.answered.empty()) return !obligation.sized && entry.draws < 2;
  if (entry.calls < MostCalls(obligation) && entry.draws < MostDraws(obligation)) return true;
  const bool unproven = entry.calls > 0 && entry.calls < kFewCalls && plan_.Declared(obligation);
  if (entry.declined == entry.calls && !unproven)
    entry.state = entry.calls == 0 ? State::kImpossible : State::kDeclined;
  if (entry.met_fault) entry.state = State::kAvoided;
  if (entry.skipped) entry.state = State::kSkipped;
  return false;
}

std::optional<Planner::Step> Planner::Next(double seconds) {
  for (const size_t i : unmet_) {
    const Obligation& obligation = plan_.obligations()[i];
    PlanProgress::Entry& entry = progress_.entries[i];
    if (entry.state != State::kOpen || (obligation.seconds > seconds && !obligation.owed)) continue;
    if (!WorthAttempt(obligation, entry)) continue;
    const int attempt = entry.draws++;
    Draw draw(Hash(seed_, i, attempt));
    // The first attempt may have been declined for what it was packed with.
    if (entry.declined > 0 && progress_.answered.empty())
      return Step{i, plan_.Aim(obligation.conditions, 0, draw)};
    if (entry.declined > 0 && attempt % 3 != 0) return Step{i, FromAnswered(obligation, draw)};
    const std::optional<Recipe>& witness =
        plan_.conditions()[obligation.conditions.front()].witness;
    if (witness && obligation.conditions.size() == 1 && entry.draws == MostDraws(obligation))
      return Step{i, *witness};
    const Recipe aimed = plan_.Aim(attempt == 0 ? Packed(i) : obligation.conditions, attempt, draw);
    return Step{i, entry.calls > entry.declined ? WithOnePattern(aimed) : aimed};
  }
  return std::nullopt;
}

// With the conditions of as many later obligations of its stage as go with it.
std::vector<size_t> Planner::Packed(size_t first) const {
  const Obligation& own = plan_.obligations()[first];
  std::vector<size_t> packed = own.conditions;
  const auto agrees = [&](size_t condition) {
    const bool doubtful =
        singles_[condition] != SIZE_MAX && progress_.entries[singles_[condition]].declined > 0;
    return !doubtful && std::ranges::none_of(packed, [&](size_t other) {
      return other != condition &&
             plan_.conditions()[other].key == plan_.conditions()[condition].key;
    });
  };
  for (const size_t i : unmet_) {
    const Obligation& other = plan_.obligations()[i];
    if (own.sized || i <= first || other.stage != own.stage || other.sized ||
        progress_.entries[i].state != State::kOpen ||
        !std::ranges::all_of(other.conditions, agrees))
      continue;
    for (const size_t condition : other.conditions) {
      if (std::ranges::count(packed, condition) == 0) packed.push_back(condition);
    }
  }
  return packed;
}

// An answered call, changed in nothing but the obligation's conditions.
Recipe Planner::FromAnswered(const Obligation& obligation, Draw& draw) const {
  const bool sized = plan_.conditions()[obligation.conditions.front()].key == kSizesKey;
  const std::optional<Sizes> wanted =
      plan_.Aim(obligation.conditions, 0, draw.Fork()).pins()->GetSizes();
  const Recipe like = progress_.answered.Like(
      plan_.range().usage(), obligation.sized || draw.OneIn(3) ? wanted : std::nullopt, draw);
  Pins pins = *like.pins();
  const auto rounded = pins.sizes;
  for (const size_t i : obligation.conditions) plan_.conditions()[i].pin(pins);
  if (sized) pins.sizes = rounded;
  return like.With(pins);
}

bool Planner::Serves(Step& step, Facts& facts) {
  const Obligation& obligation = plan_.obligations()[step.obligation];
  PlanProgress::Entry& entry = progress_.entries[step.obligation];
  step.exact = plan_.MetBy(obligation, facts);
  if (step.exact) ++entry.calls;
  return step.exact ||
         (entry.declined > 0 && obligation.sized && !obligation.owed && facts.answerable());
}

void Planner::Record(const Recipe& recipe, Facts& facts, const Verdict& verdict) {
  const bool declined = ObstacleIn(verdict) == Obstacle::kDeclined;
  if (facts.answerable() && (declined || verdict.compared()))
    progress_.answered.Record(plan_, recipe, facts, !declined);
  if (facts.answerable() && declined) Suspect(facts.call());
  // A call that fails counts too, as its finding fails the run.
  if (!verdict.judged()) return;
  // Many obligations share each condition.
  std::vector<std::optional<bool>> has(plan_.conditions().size());
  const auto holds = [&](size_t i) {
    return has[i] ? *has[i] : has[i].emplace(plan_.conditions()[i].holds(facts));
  };
  std::erase_if(unmet_, [&](size_t i) {
    const Obligation& obligation = plan_.obligations()[i];
    if (!(facts.answerable() ? std::ranges::all_of(obligation.conditions, holds)
                             : plan_.MetBy(obligation, facts)))
      return false;
    progress_.entries[i].state = State::kMet;
    return true;
  });
}

void Planner::Settle(const Step& step, Obstacle obstacle) {
  const bool declined = obstacle == Obstacle::kDeclined;
  const Obligation& obligation = plan_.obligations()[step.obligation];
  PlanProgress::Entry& entry = progress_.entries[step.obligation];
  if (!step.exact) {
    if (!declined) entry.draws = static_cast<uint8_t>(MostDraws(obligation));
    return;
  }
  entry.skipped |= obstacle == Obstacle::kSkipped;
  entry.met_fault |= obstacle == Obstacle::kFault;
  if (obstacle == Obstacle::kFault && entry.calls >= kFewCalls) entry.state = State::kAvoided;
  if (!declined) return;
  if (entry.declined++ > 0 || !plan_.Declared(obligation)) return;
  const auto kept = std::span(progress_.refusals).first(progress_.refusal_count);
  const auto answered = std::ranges::find(
      kept, State::kMet,
      [&](const PlanProgress::Refusal& each) { return progress_.entries[each.obligation].state; });
  if (answered == kept.end() && kept.size() == progress_.refusals.size()) return;
  (answered != kept.end() ? *answered : progress_.refusals[progress_.refusal_count++]) = {
      step.obligation, step.recipe};
}

void Planner::Require(const PlanProgress::Suspect& suspect) {
  plan_.Require(NumberCondition(domain_, plan_.op(), LimitedNumbers(domain_)[suspect.key].first,
                                suspect.number));
}

void Planner::Suspect(const Case& c) {
  const auto limited = LimitedNumbers(domain_);
  for (size_t key = 0; key < limited.size(); ++key) {
    if (!domain_.Declares(limited[key].first) ||
        progress_.suspect_count == progress_.suspects.size())
      continue;
    const PlanProgress::Suspect suspect{key, NumberOf(c, limited[key].first)};
    const size_t known = plan_.obligations().size();
    Require(suspect);
    if (plan_.obligations().size() == known) continue;
    progress_.suspects[progress_.suspect_count++] = suspect;
    Index();
  }
}

void Planner::ReportDeclined(size_t place, PlanReport& report) const {
  const Obligation& obligation = plan_.obligations()[place];
  const std::string name = plan_.NameOf(obligation);
  const auto refusals = std::span(progress_.refusals).first(progress_.refusal_count);
  const auto refusal = std::ranges::find(refusals, place, &PlanProgress::Refusal::obligation);
  if (refusal == refusals.end())
    return (plan_.Declared(obligation) ? report.left : report.declined).push_back(name);
  const std::string& key = plan_.conditions()[obligation.conditions.front()].key;
  auto same = std::ranges::find(report.unanswered, key, &PlanReport::Unanswered::key);
  if (same == report.unanswered.end())
    same = report.unanswered.insert(same, {key, {}, refusal->recipe});
  same->names.push_back(name);
}

PlanReport Planner::Report() const {
  PlanReport report{.past_limit = plan_.past_limit(),
                    .declared_past_limit = plan_.declared_past_limit()};
  for (size_t i = 0; i < plan_.obligations().size(); ++i) {
    const Obligation& obligation = plan_.obligations()[i];
    const Condition& first = plan_.conditions()[obligation.conditions.front()];
    const std::string name = plan_.NameOf(obligation);
    const State state = progress_.entries[i].state;
    const bool single = obligation.conditions.size() == 1;
    if (state == State::kImpossible) {
      (obligation.sized && single ? report.impossible_sizes : report.impossible).push_back(name);
      continue;
    }
    for (PlanReport::Share* const share : {&report.all, single ? nullptr : &report.pairs,
                                           obligation.sized && !single ? &report.large : nullptr}) {
      if (share != nullptr)
        *share = {share->met + (state == State::kMet ? 1 : 0), share->possible + 1};
    }
    if (state == State::kAvoided) report.avoided.push_back(name);
    if (state == State::kSkipped) report.skipped.push_back(name);
    if (state == State::kOpen) report.left.push_back(name);
    if (state == State::kOpen && single && first.listed && first.key == kSizesKey)
      report.shapes_left.push_back(name);
    if (state == State::kDeclined && !Holds(obligation, State::kDeclined))
      ReportDeclined(i, report);
  }
  // A pair says less than the conditions that were not met even alone.
  std::ranges::stable_sort(report.left, {}, [](const std::string& name) {
    return name.find(" with ") != std::string::npos;
  });
  return report;
}

}  // namespace tiebreak
