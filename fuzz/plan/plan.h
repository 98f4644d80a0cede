// What a run must cover of one operator's domain: a finite list of named obligations, with those
// that are likeliest to find a fault for their cost first.
#pragma once

#include <string>
#include <vector>

#include "fuzz/plan/size_range.h"

namespace tiebreak {

// Conditions that one compared call must have together.
struct Obligation {
  std::vector<size_t> conditions;
  int stage = 0;       // One call may be asked to meet several obligations of a stage.
  bool sized = false;  // A condition says how large the call is, so it is asked for nothing more.
  bool owed = false;   // It is a declared shape or extent, which even a short run tries.
  double seconds = 0;  // Modelled.
};

class Plan {
 public:
  static constexpr size_t kMostObligations = 8192;
  // However high the limit on elements is set. It is 2 GiB in the widest types.
  static constexpr int64_t kLongestWithoutHuge = int64_t{1} << 28;

  // Throws InputError if the domain names something that no valid call has. `huge` adds rows of
  // more than 2^31 and 2^32 bytes.
  Plan(const Scope& scope, Op op, bool huge = false);

  Op op() const { return op_; }
  const SizeRange& range() const { return range_; }
  const Conditions& conditions() const { return conditions_; }
  const std::vector<Obligation>& obligations() const { return obligations_; }
  // What the domain has and the limit on elements keeps out: of what was declared, and of the rest.
  const std::vector<std::string>& declared_past_limit() const { return declared_past_limit_; }
  const std::vector<std::string>& past_limit() const { return past_limit_; }

  std::string NameOf(const Obligation& obligation) const;
  bool Declared(const Obligation& obligation) const;
  bool MetBy(const Obligation& obligation, Facts& facts) const;
  // A recipe that is meant to have these conditions. Each `attempt` goes about it in another way.
  Recipe Aim(const std::vector<size_t>& conditions, int attempt, Draw draw) const;
  // Adds an obligation of that one condition, unless the plan has it.
  void Require(Condition condition);

 private:
  using Places = std::vector<size_t>;

  // The end of the conditions, if none has that name.
  size_t PlaceOf(const std::string& name) const;
  Places Keep(Conditions conditions);
  Places KeepPossible(const Scope& scope, Conditions conditions);
  Places KeepSizes(const std::vector<Sizes>& list);
  Places KeepThresholds(int power);
  Places KeepDeclaredSizes(const Scope& scope);
  Places KeepTraits(const Scope& scope);
  void AddCorners(const Scope& scope);
  void AddVastRows(const Scope& scope, const Places& types, bool huge);
  void Add(Places conditions, bool owed = false);
  void AddEach(const Places& places, bool owed = false);
  void AddPairs(const Places& firsts, const Places& seconds);

  Op op_;
  SizeRange range_;
  bool few_shapes_;  // Each new shape is compiled for.
  int stage_ = 0;
  Conditions conditions_;
  std::vector<Obligation> obligations_;
  std::vector<std::string> declared_past_limit_;
  std::vector<std::string> past_limit_;
};

}  // namespace tiebreak
