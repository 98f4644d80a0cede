// An activated score may be off by its rounding to the type that holds it, and by twice these units
// of roundoff: 8 for exp, 4 for a quick division, and 2 for each unit that the logit lies below the
// largest, or for a sigmoid below 0. A softmax of n adds 2 log(n) + n + 7 for its sum. The bound of
// a weight follows by interval arithmetic, for the experts that the kernel itself chose.
#include "reference/judge/route_scores.h"

#include "reference/semantics/reals.h"
#include "reference/semantics/route.h"

namespace tiebreak {
namespace {

// A quick division may be 2 ulp off.
constexpr double kDivisionUnits = 4;
// DeepSeek's router, and so its copies, add this to the sum of the weights.
constexpr double kEpsilon = 1e-20;

}  // namespace

TokenScores::TokenScores(const Case& c, Arithmetic arithmetic)
    : call_(c),
      attrs_(c.attrs.As<RouteAttrs>()),
      widened_(arithmetic == Arithmetic::kWidened),
      held_in_(Coarser(ResultType(c), widened_ ? Widened(c.x().dtype()) : c.x().dtype())),
      working_(Widened(c.x().dtype())),
      stored_(held_in_),
      tokens_(c.x(), 1),
      scores_(c.x().shape()[1]),
      activated_(scores_) {
  const auto experts = static_cast<double>(scores_.size());
  const bool softmax = attrs_.activation == Activation::kSoftmax;
  const double unit = 2 * working_.roundoff;
  const double of_sum = softmax ? 2 * std::log(experts) + kLibraryUnits + experts - 1 : 1;
  // A sigmoid may be made of tanh, which cancels far below 0.
  computed_ = {unit * (kLibraryUnits + of_sum + kDivisionUnits), 2 * unit,
               softmax ? 4 * working_.least_normal : unit * kLibraryUnits / 2};
  const double stores = widened_ ? 1 : softmax ? 3 + std::log(experts) : 3;
  if (!widened_) computed_.relative += (stores - 1) * stored_.roundoff;
  if (!widened_ && softmax) computed_.per_distance += 2 * stored_.roundoff;
  if (!widened_ && !softmax) computed_.absolute += 1 / stored_.greatest;  // Where exp overflows.
  held_ = computed_;
  held_.relative += 1.01 * stored_.roundoff;
  held_.absolute += stores * stored_.least;
}

void TokenScores::MoveTo(int64_t token) {
  ReadReals(tokens_[token], 0, scores_);
  Activate(scores_, attrs_.activation, call_.x().dtype(), activated_);
  const bool softmax = attrs_.activation == Activation::kSoftmax;
  origin_ = softmax ? GreatestOf(scores_) : 0;
  degenerate_ = softmax && std::isnan(activated_.front());
}

std::optional<Bounds> TokenScores::DivisorOf(std::span<const Pick> picks) const {
  if (!attrs_.renormalize) return Bounds{1, 1};
  Bounds sum{0, 0};
  double magnitude = 0;
  for (const Pick& pick : picks) {
    const auto [least, most] = BoundsOf(pick.index);
    sum = {sum.least + least, sum.most + most};
    magnitude += std::max(-least, most);
  }
  const auto terms = static_cast<double>(picks.size());
  const double adding = 2 * working_.roundoff * terms + stored_.roundoff * (widened_ ? 1 : terms);
  const double error = magnitude * adding + terms * stored_.least + 2 * kEpsilon;
  sum = {sum.least - error, sum.most + error};
  // The reciprocal of a greater sum is a denormal.
  const bool usable = 4 * magnitude < stored_.greatest && (sum.least > 0 || sum.most < 0);
  return usable ? std::optional(sum) : std::nullopt;
}

std::span<const Estimate> TokenScores::Weights(std::span<const Pick> picks) {
  const std::optional<Bounds> divisor = degenerate_ ? std::nullopt : DivisorOf(picks);
  weights_.assign(picks.size(), degenerate_ && widened_ ? Estimate::NaN() : Estimate::Anything());
  if (!divisor) return weights_;
  double exact_sum = attrs_.renormalize ? 0 : 1;
  for (const Pick& pick : picks) exact_sum += attrs_.renormalize ? activated_[pick.index] : 0;
  const double rounding = 2 * working_.roundoff * (kDivisionUnits + 2) + kStores * stored_.roundoff;
  const double floor = (1 + std::abs(attrs_.scale)) * (stored_.least + 4 * working_.least_normal);
  for (size_t i = 0; i < picks.size(); ++i) {
    const Bounds score = BoundsOf(picks[i].index);
    const double weight = activated_[picks[i].index] / exact_sum * attrs_.scale;
    if (!score.finite()) {
      weights_[i] = {weight, 0, std::isnan(weight), std::isinf(weight)};
      continue;
    }
    double tolerance = 0;
    for (const double above : {score.least, score.most}) {
      for (const double below : {divisor->least, divisor->most})
        tolerance = std::max(tolerance, std::abs(above / below * attrs_.scale - weight));
    }
    tolerance += rounding * (std::abs(weight) + tolerance) + floor;
    const double peak = (std::abs(weight) + tolerance) * std::max(1.0, 1 / std::abs(attrs_.scale));
    weights_[i] = {weight, tolerance, false, !(peak < stored_.greatest)};
  }
  return weights_;
}

// By the chain rule, with each step as uncertain as the least certain weight.
void TokenScores::Differentiate(int64_t token, std::span<const Pick> picks, Gradients& gradients) {
  const auto experts = std::ssize(scores_);
  double uncertainty = 0;
  double sum = 0;
  double mean = 0;  // Of the upstream gradients, weighted by the activated scores.
  double mean_size = 0;
  const std::span<const Estimate> weights = Weights(picks);
  for (size_t i = 0; i < picks.size(); ++i) {
    const double upstream = gradients.Upstream(token * attrs_.k + picks[i].place);
    const double activated = activated_[picks[i].index];
    const bool usual = !weights[i].may_be_nan && !weights[i].may_be_infinite;
    uncertainty =
        std::max(uncertainty, !usual               ? HUGE_VAL
                              : attrs_.renormalize ? weights[i].tolerance / std::abs(attrs_.scale)
                                                   : 0);
    sum += activated;
    mean += upstream * activated;
    mean_size += std::abs(upstream * activated);
  }
  const double divisor = attrs_.renormalize ? sum : 1;
  const double factor = attrs_.scale / divisor;
  const double in_type = FloatFormat<double>(call_.x().dtype()).roundoff;
  const double error = 4 * (uncertainty + held_.relative + 2 * (stored_.roundoff + in_type));
  // The square of the divisor has to be a normal number too.
  const bool known = error < 1 && divisor * divisor > stored_.least_normal &&
                     divisor * divisor < stored_.greatest &&
                     64 * std::abs(factor) * (1 + mean_size / std::abs(divisor)) < stored_.greatest;
  // For each activated score: its gradient, and the size of the terms that cancel in that.
  std::vector<std::pair<double, double>> slopes(scores_.size());
  std::pair<double, double> through_sum;
  for (const Pick& pick : picks) {
    const double upstream = gradients.Upstream(token * attrs_.k + pick.place);
    const double shared = attrs_.renormalize ? 1 / divisor : 0;
    const auto [slope, size] = slopes[pick.index] = {
        factor * (upstream - mean * shared),
        std::abs(factor) * (std::abs(upstream) + mean_size * std::abs(shared))};
    through_sum = {through_sum.first + slope * activated_[pick.index],
                   through_sum.second + size * BoundsOf(pick.index).most};
  }
  const double floor = 8 * FloatFormat<double>(call_.x().dtype()).least + 8 * stored_.least;
  for (int64_t expert = 0; expert < experts; ++expert) {
    const Gradients::Source source{0, token * experts + expert};
    auto [slope, size] = slopes[expert];
    const double value = activated_[expert];
    if (!known || (attrs_.activation != Activation::kNone && std::isnan(value))) {
      gradients.Add(source, 0, HUGE_VAL);
    } else if (attrs_.activation == Activation::kNone) {
      gradients.Add(source, slope, size * error + (size > 0 ? floor : 0));
    } else {
      const bool softmax = attrs_.activation == Activation::kSoftmax;
      const double spread = BoundsOf(expert).most - value;
      slope = softmax ? value * (slope - through_sum.first) : value * (1 - value) * slope;
      size += softmax ? through_sum.second : 0;
      gradients.Add(source, slope, size * (value * error + 2 * spread) + floor);
    }
  }
  for (int64_t expert = 0; !known && HasAllOperands(call_) && expert < experts; ++expert)
    gradients.Add({1, expert}, 0, HUGE_VAL);
}

}  // namespace tiebreak
