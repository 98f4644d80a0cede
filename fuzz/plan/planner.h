// Takes a run through a plan: says what to try next, and counts what the compared calls have met.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "fuzz/plan/answered.h"

namespace tiebreak {

// Plain data, so that a new process can go on where a crashed one stopped.
struct PlanProgress {
  enum class State : uint8_t {
    kOpen,
    kMet,
    kImpossible,  // No valid call was found that has it.
    kDeclined,    // The kernel called every such call unsupported.
    kAvoided,     // Every such call was too like a crash that had been found.
    kSkipped,     // Every such call ran out of memory, or was skipped by its test.
  };
  struct Entry {
    State state{};
    uint8_t draws = 0;
    uint8_t calls = 0;
    uint8_t declined = 0;
    bool skipped = false;
    bool met_fault = false;
  };
  // A declared number that a declined call had. It becomes an obligation, in case it is to blame.
  struct Suspect {
    size_t key = 0;  // Among LimitedNumbers.
    int64_t number = 0;
  };
  struct Refusal {
    size_t obligation = 0;
    Recipe recipe;
  };
  static constexpr size_t kMostSuspects = 128;

  std::array<Entry, Plan::kMostObligations + kMostSuspects> entries{};
  std::array<Suspect, kMostSuspects> suspects{};
  size_t suspect_count = 0;
  std::array<Refusal, 64> refusals{};  // A call for each declared obligation that was declined.
  size_t refusal_count = 0;
  Answered answered;
  double seconds = 0;  // On the run's meter.
};

// What became of a plan.
struct PlanReport {
  // Declared values of one limit that the kernel never answered, and a call that it declined.
  struct Unanswered {
    std::string key;
    std::vector<std::string> names;
    Recipe recipe;
  };
  struct Share {
    int64_t met = 0;
    int64_t possible = 0;
  };

  Share all;
  Share pairs;  // The obligations of two conditions.
  Share large;  // Those of a size and a further condition.
  std::vector<std::string> left;
  std::vector<std::string> shapes_left;  // The declared shapes among them.
  std::vector<std::string> declined;     // Less those that hold a condition which is.
  std::vector<std::string> impossible;
  std::vector<std::string> impossible_sizes;
  std::vector<std::string> avoided;
  std::vector<std::string> skipped;
  std::vector<std::string> past_limit;
  std::vector<std::string> declared_past_limit;
  std::vector<Unanswered> unanswered;
};

class Planner {
 public:
  struct Step {
    size_t obligation;
    Recipe recipe;
    bool exact = true;  // Otherwise the call only comes near sizes that the kernel has declined.
  };

  // What kept a step's call from counting.
  enum class Obstacle : uint8_t { kNone, kDeclined, kSkipped, kFault };
  static Obstacle ObstacleIn(const Verdict& verdict);

  // The scope and the progress must outlive the planner.
  Planner(Plan plan, const Scope& scope, uint64_t seed, PlanProgress& progress);

  const Plan& plan() const { return plan_; }
  // For the first open obligation that is owed or takes no more than `seconds`.
  std::optional<Step> Next(double seconds);
  // Whether the call that was drawn for a step is worth making.
  bool Serves(Step& step, Facts& facts);
  // Of any call that was made, in the plan or not. An avoided one is undefined.
  void Record(const Recipe& recipe, Facts& facts, const Verdict& verdict);
  // After that, for the call of a step.
  void Settle(const Step& step, Obstacle obstacle);
  PlanReport Report() const;

 private:
  using State = PlanProgress::State;

  int MostDraws(const Obligation& obligation) const;
  int MostCalls(const Obligation& obligation) const;
  // Whether one of its conditions is in that state by itself.
  bool Holds(const Obligation& obligation, State state) const;
  // If not, and its attempts have shown why, that becomes its state.
  bool WorthAttempt(const Obligation& obligation, PlanProgress::Entry& entry) const;
  std::vector<size_t> Packed(size_t first) const;
  Recipe FromAnswered(const Obligation& obligation, Draw& draw) const;
  void Suspect(const Case& c);
  void Require(const PlanProgress::Suspect& suspect);
  void Index();
  void ReportDeclined(size_t place, PlanReport& report) const;

  Plan plan_;
  const Domain& domain_;
  uint64_t seed_;
  PlanProgress& progress_;
  std::vector<size_t> unmet_;    // Obligations that a call may yet meet.
  std::vector<size_t> singles_;  // For each condition, the obligation of it alone, or SIZE_MAX.
};

}  // namespace tiebreak
