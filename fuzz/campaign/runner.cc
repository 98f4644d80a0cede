#include "fuzz/campaign/runner.h"

#include <unistd.h>

#include <algorithm>
#include <bit>

#include "fuzz/campaign/law_picker.h"
#include "properties/laws/laws.h"
#include "targets/host/child.h"
#include "targets/host/isolate.h"

namespace tiebreak {
namespace {

// Crashes and hangs that are already known may take a quarter of the time.
constexpr double kRestPerCostlySecond = 3;

// The bit of a case in CostlyFault::harmless.
uint64_t GroupBit(const Case& c) {
  return uint64_t{1} << (std::min(c.x().rank(), 15) * kSizeClasses + SizeClass(SizeOf(c)));
}

// The members that have one of `risks`, and have not yet passed a call like `c`.
MemberSet AtRisk(const Case& c, const std::vector<CostlyFault*>& risks) {
  MemberSet members;
  for (const CostlyFault* const risk : risks) {
    if ((risk->harmless & GroupBit(c)) == 0) members |= risk->members;
  }
  return members;
}

}  // namespace

Runner::Runner(const TargetFactory& open, const Scope& scope, const RunSettings& settings,
               WorkerState& shared, int socket)
    : scope_(scope),
      settings_(settings),
      shared_(shared),
      socket_(socket),
      group_(open()),
      isolated_(shared.isolated.empty() ? TargetGroup() : Isolate(open())) {
  for (const auto& member : group_) member->WarmUp();  // Before the run's clock starts.
}

void Runner::CloseTargets() {
  group_.clear();
  isolated_.clear();
}

// Calls `use` on a member, with the supervisor told who is running and for how long at most.
template <class Use>
std::invoke_result_t<Use, Target&> Runner::Watched(const Case& c, size_t member, const Use& use) {
  Target& target = *GroupFor(c.op)[member];
  shared_.current.member = member;
  target.SetTimeout({shared_.timeout, shared_.most_grace});
  shared_.waiting = target.abilities().own_process;
  if (!shared_.waiting)
    shared_.call_deadline = Now() + TimeLimit(shared_.timeout, c.ElementTotal());
  auto result = use(target);
  shared_.waiting = false;
  shared_.call_deadline = 0;
  return result;
}

bool Runner::Avoids(const Case& c, Trial& trial) {
  if (!Rationing() || AtRisk(c, RisksOf(c, trial)).count() < group_.size()) return false;
  ++shared_.tally[c.op].avoided;
  Skip(c, trial);
  return true;
}

int64_t& Runner::AssertingLike(const Case& c, const Judge& judge) const {
  const uint64_t sort =
      Hash(c.op, judge.strays().bits(), judge.strays().empty() ? judge.touched().bits() : 0);
  return shared_.asserting[sort % shared_.asserting.size()];
}

bool Runner::SparesRestart(const Case& c, Trial& trial) {
  int64_t& drawn = AssertingLike(c, trial.judge());
  if (drawn == 0 || !trial.judge().Assess(Outcome::Without(Status::kRefused, "")).passed())
    return false;
  // The 16th is made too, then the 256th, and so on.
  if (const auto count = static_cast<uint64_t>(++drawn);
      std::has_single_bit(count) && std::countr_zero(count) % 4 == 0)
    return false;
  ++shared_.tally[c.op].spared;
  Skip(c, trial);
  return true;
}

void Runner::Skip(const Case& c, Trial& trial) {
  ++shared_.attempts;
  ++shared_.failed;
  Charge(c, trial.judge());
}

void Runner::Charge(const Case& c, const Judge& judge) {
  const double seconds = ModelledSeconds(c, judge, scope_.abilities);
  shared_.meter.ChargeSeconds(seconds);
  shared_.modelled[static_cast<size_t>(c.op)] += seconds;
}

Verdict Runner::Run(const Recipe& recipe, const Case& c, Trial& trial) {
  ++shared_.attempts;
  Charge(c, trial.judge());
  if (const std::optional<Verdict> screened = trial.Screen(*group_.front())) {
    shared_.tally.Record(c, *screened);
    return *screened;
  }
  std::vector<CostlyFault*> risks = RisksOf(c, trial);
  MemberSet spared = Rationing() ? AtRisk(c, risks) : MemberSet();
  if (spared.count() == group_.size()) spared.reset();  // The call is owed.
  std::erase_if(risks, [&](const CostlyFault* risk) { return (risk->members & ~spared).none(); });
  for (CostlyFault* const risk : risks) risk->harmless &= ~GroupBit(c);  // In case it ends here.
  ++shared_.tally.calls;
  Failure& current = shared_.current;
  current.recent[current.runs++ % Failure::kRemembered] = recipe;
  current.law = -1;
  const double start = shared_.meter.Spent();
  std::map<size_t, Verdict> failures;
  Verdict verdict = RunMembers(c, trial, spared, failures);
  shared_.tally.Record(c, verdict);
  if (verdict.failed()) ++shared_.failed;
  if (verdict.passed() && verdict.outcome.status == Status::kAsserted) {
    int64_t& drawn = AssertingLike(c, trial.judge());
    drawn = std::max<int64_t>(drawn, 1);
  }
  if (verdict.compared()) shared_.last_compared = shared_.attempts;
  if (verdict.outcome.status < Status::kMemoryFault) {
    for (CostlyFault* const risk : risks) risk->harmless |= GroupBit(c);
  }
  for (const auto& [member, failure] : failures) {
    current.member = member;
    Tell(Cause::Of(c, trial.judge(), Symptom::Of(failure)), failure.fault, start);
  }
  return verdict;
}

// The worst verdict stands for all. One kernel's failure says nothing about a variant of it, so
// each of those gets the call.
Verdict Runner::RunMembers(const Case& c, Trial& trial, const MemberSet& spared,
                           std::map<size_t, Verdict>& failures) {
  const TargetGroup& group = GroupFor(c.op);
  Verdict verdict;
  bool first = true;
  for (size_t member = 0; member < group.size() && (verdict.passed() || scope_.abilities.variant);
       ++member) {
    if (member < spared.size() && spared[member]) continue;
    Verdict next = trial.Assess(Watched(c, member, [&](Target& target) { return target.Run(c); }));
    if (next.failed()) failures[member] = next;
    const std::string variant = group[member]->abilities().variant.value_or("");
    if (next.outcome.untried() && !variant.empty())
      next.outcome.message = Cat(variant, ": ", next.outcome.message);
    // A result counts as omitted only if no member gives it.
    const bool tells_more = std::exchange(first, false) || !next.passed() ||
                            std::ranges::all_of(next.outcome.results, &Tensor::present);
    if (verdict.passed() ? tells_more : next.failed()) verdict = std::move(next);
  }
  return verdict;
}

void Runner::CheckLaws(const Case& c) {
  // A law makes calls that no one has seen, so it waits while costly ones are being rationed.
  const auto costly = std::span(shared_.costly).first(shared_.costly_count);
  if (Rationing() &&
      std::ranges::any_of(costly, [&](const CostlyFault& fault) { return fault.cause.op == c.op; }))
    return;
  const bool few_shapes = scope_.abilities.compiles == Compiles::kPerShape;
  for (const int law : LawsDue(c, scope_.abilities[c.op], shared_.tally)) {
    if (!AllLaws()[law].founding && shared_.tally.LawChecksOwed() <= 0) return;
    const double start = shared_.meter.Spent();
    LawTally& tally = shared_.tally[c.op].laws.at(law);
    shared_.current.law = law;
    std::optional<std::pair<Case, Verdict>> failure;
    const LawResult result =
        Watched(c, static_cast<size_t>(tally.checked) % group_.size(), [&](Target& target) {
          Subject subject(target, *scope_.profile, few_shapes ? &c : nullptr);
          LawResult checked = CheckLaw(AllLaws()[law], subject, c);
          failure = subject.first_failure();
          for (const Case& call : subject.calls()) shared_.meter.Charge(call.ElementTotal());
          shared_.tally.calls += std::ssize(subject.calls());
          return checked;
        });
    ++(result.applies ? tally.checked : tally.inapplicable);
    shared_.tally.law_checks += result.applies ? 1 : 0;
    shared_.tally.founding_checks += result.applies && AllLaws()[law].founding ? 1 : 0;
    // A call that is wrong by itself is the same fault whether or not a law made it.
    if (!failure || failure->first.op != c.op) {
      failure.reset();
      if (!result.breach.empty()) failure = {c, Verdict::Failed({Kind::kLaw, "", result.breach})};
    }
    if (failure) {
      const auto& [call, verdict] = *failure;
      return Tell(Cause::Of(call, Judge(call, *scope_.profile), Symptom::Of(verdict)),
                  verdict.fault, start);
    }
  }
}

// The costly faults that the case has all the makings of.
std::vector<CostlyFault*> Runner::RisksOf(const Case& c, Trial& trial) const {
  std::vector<CostlyFault*> risks;
  std::optional<Cause> cause;
  const bool at_page_end = std::ranges::any_of(
      c.inputs, [](const Tensor& input) { return input.placement().at_page_end; });
  for (CostlyFault& fault : std::span(shared_.costly).first(shared_.costly_count)) {
    const Cause& known = fault.cause;
    // A read past the end that shrinks to a wrong value is costly only against a guard page.
    if (known.op != c.op || (!known.symptom.Costly() && !at_page_end)) continue;
    if (!cause) cause = Cause::Of(c, trial.judge(), known.symptom);
    if (fault.when.Holds(*cause) && cause->traits.HasAll(known.Needs())) risks.push_back(&fault);
  }
  return risks;
}

void Runner::Tell(const Cause& cause, const Fault& fault, double start) {
  Failure& current = shared_.current;
  current.cause = cause;
  current.SetFault(fault);
  shared_.Stamp(current);
  Send(socket_, {reinterpret_cast<const char*>(&current), sizeof current});
  if (!cause.symptom.Costly() && !settings_.stop_at_first_failure) return;
  if (!Receive(socket_)) _exit(0);
  // Starting the target again is part of the cost.
  GroupFor(cause.op)[current.member]->WarmUp();
  shared_.meter.ChargeRestart();
  const double now = shared_.meter.Spent();
  // A modelled meter does not see the wait for a hang.
  const double cost =
      std::max(now - start, cause.kind() == Kind::kTimeout ? shared_.timeout.load() : 0);
  shared_.resume_at = std::max(shared_.resume_at, now) + kRestPerCostlySecond * cost;
}

}  // namespace tiebreak
