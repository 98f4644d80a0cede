// These start from the bound on a sum of exponentials that loss.cc derives, and add room for the
// forms that kernels use: logsumexp(x) - x[target], which cancels where the logits are large; steps
// that are stored in the type of the result; a soft cap; smoothing; and any order of adding the
// rows. A gradient's bound is relative to the probability of its class, so a small one is judged as
// closely as a large one.
#include "reference/judge/entropy_bounds.h"

namespace tiebreak {
namespace {

// tanh, with a division and a product, or a form that makes it of exp and cancels near 0.
constexpr double kCapUnits = kLibraryUnits + 4;

bool HoldsNaN(const CappedRow& row) {
  bool found = false;
  row.ForEach([&](const CappedRow::Block& block) {
    found |= std::ranges::any_of(block.logits, [](double logit) { return std::isnan(logit); });
  });
  return found;
}

}  // namespace

EntropyBounds::EntropyBounds(const Case& c, Arithmetic arithmetic)
    : call_(c),
      attrs_(c.attrs.As<EntropyAttrs>()),
      arithmetic_(arithmetic),
      rows_(c.x(), 1),
      classes_(static_cast<double>(c.x().shape()[1])),
      divisor_(DivisorOf(c)),
      smoothing_(c),
      result_(ResultType(c)),
      working_(arithmetic == Arithmetic::kWidened ? Widened(c.x().dtype()) : c.x().dtype()),
      unit_(2 * working_.roundoff) {}

EntropyBounds::Summary EntropyBounds::Summarise(const CappedRow& row) const {
  Summary summary;
  SummingUnits<double> units(call_.x().shape()[1], working_.roundoff);
  row.ForEach([&](const CappedRow::Block& block) {
    summary.sums.Add(block, smoothing_, row.largest());
    if (attrs_.label_smoothing > 0)
      summary.magnitudes += SumOf(block.logits, [](double logit) { return std::abs(logit); });
    if (!units.full())
      units.Add(SumOf(block.terms, [=](double term) { return units.CostOf(term); }));
  });
  const double most = arithmetic_ == Arithmetic::kStorageTree ? kTreeDepth : HUGE_VAL;
  summary.summing = unit_ * std::min(units.total(), most);
  // Rounding z moves exp(z) by |z| units, and the softmax-weighted mean of |z| is at most log n.
  const double of_terms = 2 * std::log(classes_) + kLibraryUnits;
  const double of_log = (kLibraryUnits + 2) * std::log(summary.sums.terms);
  summary.shifting = unit_ * (of_terms + of_log + 2 * kCapUnits * attrs_.softcap) +
                     2 * unit_ * std::abs(row.largest());
  // PyTorch keeps the sum and its logarithm in the type of the result.
  summary.shifting += result_.roundoff * (1 + std::log(summary.sums.terms));
  return summary;
}

// For a row whose softmax is not defined, or is lost to the size of its logits or of their sum.
std::optional<Estimate> EntropyBounds::Degenerate(const CappedRow& row,
                                                  const Summary& summary) const {
  if (!std::isnan(summary.sums.terms)) {
    const bool lost = unit_ * std::abs(row.largest()) >= 1 || SumOverflows(summary);
    return lost ? std::optional(Estimate::Anything()) : std::nullopt;
  }
  if (arithmetic_ != Arithmetic::kWidened) return Estimate::Anything();
  // logsumexp may be +inf where the softmax is NaN.
  const bool infinite = row.largest() == HUGE_VAL && !HoldsNaN(row);
  if (infinite && call_.op == Op::kCrossEntropyGrad) return Estimate::Anything();
  return Estimate{NAN, 0, true, infinite};
}

Estimate EntropyBounds::Loss(int64_t i) const {
  if (IsIgnored(call_, i)) return {};
  const CappedRow row(rows_[i], attrs_.softcap);
  const Summary summary = Summarise(row);
  const int64_t target = call_.inputs[1].Flat(i).ToInt();
  const double loss = LossOf(row, summary.sums, target, smoothing_);
  if (std::isnan(loss) || SumOverflows(summary)) return *Degenerate(row, summary);
  const double smoothed = attrs_.label_smoothing;
  const double log_sum = std::abs(row.largest()) + std::log(summary.sums.terms);
  const double of_all = smoothed > 0 ? summary.magnitudes + classes_ * log_sum : 0;
  // The share of each class may be added to the target's.
  const double summed = smoothed > 0 ? smoothing_.of_each * of_all + loss : 0;
  const double tolerance =
      summary.shifting + std::log1p(summary.summing) + 3 * unit_ * std::abs(row.At(target)) +
      unit_ * (DepthOfSum() + 3) * summed + (2 * unit_ + kStores * result_.roundoff) * loss +
      kStores * result_.least;
  // With smoothing, infinities may cancel or be multiplied by 0.
  const bool overflows = smoothed > 0 && !(2 * of_all < working_.greatest);
  if (std::isinf(loss)) return {loss, 0, overflows, true};
  const double peak = std::max(loss, row.largest() - row.At(target));
  return {loss, tolerance, overflows, overflows || !(peak + tolerance < result_.greatest)};
}

Estimate EntropyBounds::ReducedLoss() const {
  if (divisor_ == 0) return Estimate::NaN();
  Estimate sum;
  double terms = 0;
  for (int64_t row = 0; row < call_.x().shape()[0]; ++row) {
    const Estimate loss = Loss(row);
    sum = {sum.value + loss.value / divisor_, sum.tolerance + loss.tolerance / divisor_,
           sum.may_be_nan || loss.may_be_nan, sum.may_be_infinite || loss.may_be_infinite};
    terms += IsIgnored(call_, row) ? 0 : 1;
  }
  // The losses may be added in any order, or as a tree in the type of the result.
  const double depth = std::min<double>(terms, kTreeDepth);
  const double adding = unit_ * (arithmetic_ == Arithmetic::kStorageTree ? depth : terms);
  sum.tolerance += (adding + (depth + 2) * result_.roundoff) * sum.value;
  // With smoothing, the logarithms of all classes of all rows may be added before they are scaled.
  const double peak =
      divisor_ * (sum.value + sum.tolerance) / (smoothing_.of_each > 0 ? smoothing_.of_each : 1);
  sum.may_be_infinite |= !(peak < working_.greatest);
  sum.tolerance += terms * result_.least;
  sum.may_be_infinite |= !(sum.value + sum.tolerance < result_.greatest);
  if (std::isnan(sum.value)) return {NAN, 0, true, sum.may_be_infinite};
  return std::isinf(sum.value) ? Estimate{sum.value, 0, sum.may_be_nan, true} : sum;
}

std::optional<Estimate> EntropyBounds::Gradients(int64_t i, const Visit& visit) const {
  const CappedRow row(rows_[i], attrs_.softcap);
  const Summary summary = Summarise(row);
  const std::optional<Estimate> degenerate = Degenerate(row, summary);
  const double upstream = UpstreamOf(call_, i);
  if (!(2 * std::abs(upstream) < std::min(working_.greatest, result_.greatest)))
    return Estimate::Anything();
  // A kernel may multiply the softmax of an ignored row by 0.
  if (IsIgnored(call_, i)) return Estimate{0, 0, degenerate.has_value()};
  if (degenerate) return degenerate;

  const double weight = upstream / divisor_;
  const double reciprocal = 1 / summary.sums.terms;
  const double stored = result_.roundoff;
  const bool smoothed = attrs_.label_smoothing > 0;
  // Autograd multiplies p by the sum of all shares, which is 1 only before rounding. An addition
  // errs by at most its smaller operand.
  const double of_shares = std::min(unit_ * DepthOfSum(), attrs_.label_smoothing);
  // The error of log(p): what all classes share, and what grows with the distance from the largest.
  const double shared = summary.shifting + summary.summing + of_shares +
                        (kLibraryUnits + 2) * unit_ + stored * std::log(summary.sums.terms);
  const double per_distance = 3 * unit_ + stored;
  const double cancelling = 2 * unit_ + (smoothed ? kStores * stored : 0);
  const double of_slope = attrs_.softcap > 0 ? 2 * kCapUnits * unit_ : 0;
  const double floor = (1 + std::abs(upstream)) * (result_.least + 4 * working_.least_normal);
  const double underflows = smoothed ? classes_ * result_.least : 0;
  const int64_t target = call_.inputs[1].Flat(i).ToInt();
  const auto bound = [=, largest = row.largest(), unit = unit_](double& term, double& logit,
                                                                double share) {
    const double p = term * reciprocal;
    const double error = shared + per_distance * std::min(largest - logit, kFarthest);
    const double slope = row.Slope(logit);
    term = weight * (p - share) * slope;
    logit = std::abs(weight) *
                ((slope + of_slope) * (p * error * (1 + error) + cancelling * (p + share)) +
                 of_slope * std::abs(p - share)) +
            (2 * unit + kStores * stored) * std::abs(term) + floor + underflows * p;
  };
  row.ForEach([&](const CappedRow::Block& block) {
    const auto own = static_cast<size_t>(target - block.first);
    const bool has_target = own < block.terms.size();
    double term = has_target ? block.terms[own] : 0;
    double logit = has_target ? block.logits[own] : 0;
    Vectorised([=, share = smoothing_.of_each] {
      for (size_t j = 0; j < block.terms.size(); ++j) bound(block.terms[j], block.logits[j], share);
    });
    if (has_target) {
      bound(term, logit, smoothing_.of_each + smoothing_.of_target);
      block.terms[own] = term;
      block.logits[own] = logit;
    }
    visit(block.first, block.terms, block.logits);
  });
  return std::nullopt;
}

}  // namespace tiebreak
