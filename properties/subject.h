// A target as the laws see it: a function from cases to tensors.
#pragma once

#include <stdexcept>
#include <vector>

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

class Subject {
 public:
  Subject(Target& target, const Profile& profile) : target_(target), profile_(profile) {}

  // Throws NotApplicable if the target lacks the case or the profile leaves its answer open, and
  // LawBroken if no answer comes. Layouts and the type of index give way to the target's limits.
  Tensors Results(const Case& wanted);
  // The first of them.
  Tensor operator()(const Case& c) { return Results(c).front(); }
  // For a step that a law only passes through: the reference stands in if need be.
  Tensor Assisted(const Case& c);
  // Throws LawBroken unless the two are the same, but for what the profile leaves open.
  void ExpectSame(std::string_view left_name, const Tensor& left, std::string_view right_name,
                  const Tensor& right) const;
  void ExpectSame(std::string_view left_name, const Tensors& left, std::string_view right_name,
                  const Tensors& right) const;

  const Profile& profile() const { return profile_; }
  const Limits& limits(Op op) const { return target_.abilities()[op].limits; }
  // All that the target has been given.
  const std::vector<Case>& calls() const { return calls_; }

 private:
  Target& target_;
  const Profile& profile_;
  std::vector<Case> calls_;
};

}  // namespace tiebreak
