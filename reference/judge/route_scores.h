// What a correct router may make of one token's scores: their activations, the weights of the
// experts that it picks, and their gradients. The .cc file derives the bounds.
#pragma once

#include <span>
#include <vector>

#include "reference/judge/choices.h"
#include "reference/judge/estimate.h"
#include "reference/judge/gradients.h"
#include "reference/judge/rounded_sums.h"
#include "reference/judge/rounding.h"

namespace tiebreak {

class TokenScores {
 public:
  // The call must be well formed, and outlive the scores.
  TokenScores(const Case& c, Arithmetic arithmetic);

  void MoveTo(int64_t token);

  // The type in which activated scores may be held.
  DType held_in() const { return held_in_; }
  // Whether a softmax meets NaN, or infinity minus infinity. No expert is then ahead of another.
  bool degenerate() const { return degenerate_; }
  double score(int64_t expert) const { return scores_[expert]; }
  double activated(int64_t expert) const { return activated_[expert]; }

  // Around the activated score, with its rounding to held_in() or before that.
  Bounds BoundsOf(int64_t expert, bool held = true) const {
    const double value = activated_[expert];
    if (attrs_.activation == Activation::kNone) return {value, value};
    if (degenerate_) return {-HUGE_VAL, HUGE_VAL};
    if (std::isnan(value)) return Bounds::NewNaN();
    const Errors& errors = held ? held_ : computed_;
    const double distance = std::min(std::max(origin_ - scores_[expert], 0.0), kFarthest);
    const double error =
        value * (errors.relative + errors.per_distance * distance) + errors.absolute;
    return {std::max(value - error, 0.0), value + error};
  }

  // One for each pick, in memory that the next call overwrites.
  std::span<const Estimate> Weights(std::span<const Pick> picks);
  void Differentiate(int64_t token, std::span<const Pick> picks, Gradients& gradients);

 private:
  struct Errors {
    double relative = 0;
    double per_distance = 0;  // Relative too, for each unit that a score lies below `origin_`.
    double absolute = 0;
  };

  // Nothing, if the weights may be anything.
  std::optional<Bounds> DivisorOf(std::span<const Pick> picks) const;

  const Case& call_;
  const RouteAttrs& attrs_;
  bool widened_;
  DType held_in_;
  FloatFormat<double> working_;
  FloatFormat<double> stored_;
  Errors computed_;
  Errors held_;
  RowCursor tokens_;
  std::vector<double> scores_;
  std::vector<double> activated_;
  std::vector<Estimate> weights_;
  double origin_ = 0;  // What is taken from the scores before exp.
  bool degenerate_ = false;
};

}  // namespace tiebreak
