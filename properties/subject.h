// A target as the laws see it: a function from cases to tensors.
#pragma once

#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "reference/judge/verdict.h"
#include "reference/profile.h"
#include "targets/target.h"

namespace tiebreak {

// The law says nothing about this case on this target.
class NotApplicable : public std::exception {};

class LawBroken : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void Assume(bool condition) {
  if (!condition) throw NotApplicable();
}

// A result that a law cannot do without.
inline Tensor Given(const Tensor& result) {
  Assume(result.present());
  return result;
}

class Subject {
 public:
  // With `only_like`, a call that has other shapes than that one counts as lacking.
  Subject(Target& target, const Profile& profile, const Case* only_like = nullptr)
      : target_(target), profile_(profile), only_like_(only_like) {}

  // Throws NotApplicable if the target lacks the case or the profile leaves its answer open, and
  // LawBroken if no answer comes. Layouts and the type of index give way to the target's limits.
  Tensors Results(const Case& c) { return Run(c, true); }
  // The same for a law that every legal answer keeps, however many there are.
  Tensors AnyResults(const Case& c) { return Run(c, false); }
  // The first of them.
  Tensor operator()(const Case& c) { return Given(Results(c).front()); }
  // For a step that a law only passes through: the reference stands in if need be.
  Tensors AssistedResults(const Case& c);
  Tensor Assisted(const Case& c) { return AssistedResults(c).front(); }
  // Throws LawBroken unless the two are the same, but for what the profile leaves open. Results
  // that the target does not compute are passed over.
  void ExpectSame(std::string_view left_name, const Tensor& left, std::string_view right_name,
                  const Tensor& right) const;
  void ExpectSame(std::string_view left_name, const Tensors& left, std::string_view right_name,
                  const Tensors& right) const;

  const Profile& profile() const { return profile_; }
  const Domain& domain(Op op) const { return target_.abilities()[op]; }
  // All that the target has been given.
  const std::vector<Case>& calls() const { return calls_; }
  // The first of those whose outcome the judge does not allow, with its verdict.
  const std::optional<std::pair<Case, Verdict>>& first_failure() const { return first_failure_; }

 private:
  Tensors Run(const Case& wanted, bool only_if_settled);

  Target& target_;
  const Profile& profile_;
  const Case* only_like_;
  std::vector<Case> calls_;
  std::optional<std::pair<Case, Verdict>> first_failure_;
};

}  // namespace tiebreak
