// Legal losses: the exact value, give or take a bound on a correct kernel's rounding error.
//
// Let u be the unit roundoff of the arithmetic; exp and log may each lose 8u. A row has n logits z,
// less their maximum, whose exponentials add up to S, and p = exp(z) / S. To first order, in u:
//
//   summing, relative to S  a = the sum of min(1, (1/u + 2n) p) + 9 min(1, n p) over all logits but
//                           the largest, and at most n - 1; up to 33 logits, n - 1
//   S, relative             e = log(n) + 8 + a, for rounding z, exp and summing
//   the loss L              e + 8 log(S) - z[target] + L
//   a gradient g            p (e + 10 - 2z + 9 log(S)) + |g|
//   a softplus s            16 t + s, where t = log1p(exp(-|x|))
//
// A bound is twice that, plus the rounding of the stored result and an exp that underflows.
// `a` covers running sums, lanes, trees and online softmax:
//
// - An addition errs by at most uS, and by at most its smaller operand. Call a term small if
//   (1/u + 2n) p < 1. Among m other terms, m - 1 additions have one on both sides, and each
//   costs 1.
// - Small terms of total M are added to each other with an error of at most nuM, in any order.
// Adding
//   them to the rest costs at most their computed sum, (1 + nu) M. That is (1/u + 2n) p for each.
// - Online softmax rescales a partial sum when its maximum is beaten, which happens once to a
// logit.
//   That costs 9u of a sum that is at most S, and at most n times that logit's term.
// - The limit of n - 1 holds for any order of additions. It leaves rescaling only the room that
//   doubling gives, so it excludes an online softmax whose exp errs the same way almost everywhere.
//
// So a bound is tight where a few logits hold the mass, and loose where many are equal.
#include "reference/judge/loss.h"

#include <algorithm>
#include <cmath>

#include "reference/judge/families.h"
#include "reference/judge/float_format.h"
#include "reference/judge/rounding.h"
#include "reference/semantics/loss.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

// An element of the result, and how far from that a kernel may land. A NaN has no tolerance.
template <class Real>
struct Bound {
  Real value = NAN;
  Real tolerance = NAN;
};

// The bounds of a call, by part: a row of a softmax, or an element of a sigmoid.
template <class Real>
class LossBounds {
 public:
  LossBounds(const Case& c, Reading reading)
      : call_(c),
        evaluation_(reading),
        spans_(c.op == Op::kSigmoidCrossEntropy
                   ? Subspans::Over(c.x().shape(), {})
                   : Subspans::MarkedBy(c.x().shape(), c.inputs[1].shape())),
        rows_(c.x(), spans_),
        offsets_(spans_),
        length_(spans_.length()),
        log_length_(std::log(static_cast<Real>(length_))),
        stored_(c.x().dtype()),
        widened_(Widened(c.x().dtype())) {}

  int64_t parts() const { return call_.inputs[1].size(); }
  // The elements of the result in a part, and the position of each.
  int64_t width() const { return gradient() ? length_ : 1; }
  int64_t Position(int64_t part, int64_t i) const {
    return gradient() ? offsets_.Global(part, i) : part;
  }
  // Whether a running sum in the tensor's type may be much further off than a tree or f32 is.
  bool LongAndNarrow() const {
    return length_ - 1 > kTreeDepth && stored_.roundoff > widened_.roundoff;
  }

  // Calls `visit(position, bound)` for each element of a part.
  void ForEach(int64_t part, Arithmetic arithmetic, const auto& visit) const {
    const Format& format = arithmetic == Arithmetic::kWidened ? widened_ : stored_;
    // Doubling covers the second-order terms, and exp may flush a result that underflows.
    const Real unit = 2 * format.roundoff;
    const Real floor = stored_.least + 4 * format.least_normal;
    const auto bound = [&](Real value, Real error) {
      return Bound<Real>{value, error + stored_.roundoff * std::abs(value) + floor};
    };
    if (call_.op == Op::kSigmoidCrossEntropy) {
      const Softplus<Real> softplus(call_, part);
      Real units = 2 * kLibraryUnits * softplus.tail + softplus.value;
      // Forms such as x - log(sigmoid(x)) and log(1 + exp(x)) cancel, and have an absolute error.
      if (arithmetic != Arithmetic::kWidened)
        units += 4 + 2 * std::abs(call_.x().Flat(part).ToDouble());
      return visit(part, bound(softplus.value, unit * units));
    }
    const auto label = evaluation_.Resolve(call_.inputs[1].Flat(part), length_);
    const Tensor& logits = rows_[part];
    const auto softmax = label ? std::optional(Softmax<Real>(logits)) : std::nullopt;
    if (!softmax || softmax->degenerate()) {
      for (int64_t i = 0; i < width(); ++i) visit(Position(part, i), Bound<Real>());
      return;
    }
    const Real log_sum = softmax->LogSum();
    // Rounding z moves exp(z) by |z| units, and the softmax-weighted mean of |z| is at most log n.
    const Real of_terms = log_length_ + kLibraryUnits;
    Real of_sum = UnitsOfSum(*softmax, logits, format.roundoff);
    if (arithmetic == Arithmetic::kStorageTree) of_sum = std::min<Real>(of_sum, kTreeDepth);
    if (!gradient()) {
      const Real z = softmax->Shifted(logits.Flat(*label));
      const Real loss = log_sum - z;
      // The loss takes the logarithm of the sum, error and all.
      return visit(part, bound(loss, unit * (of_terms + kLibraryUnits * log_sum - z + loss) +
                                         std::log1p(unit * of_sum)));
    }
    // Enough for p computed as exp(z) / sum or as exp(z - log(sum)).
    const Real of_row = kLibraryUnits + of_terms + of_sum + (kLibraryUnits + 1) * log_sum + 2;
    logits.ForEach(logits.dtype(), [&](int64_t i, Scalar logit) {
      const Real p = softmax->Probability(logit);
      const Real slope = i == *label ? softmax->GradientAtTarget(logit) : p;
      const Real of_p = p == 0 ? 0 : p * (of_row - 2 * softmax->Shifted(logit));
      visit(offsets_.Global(part, i), bound(slope, unit * (of_p + std::abs(slope))));
    });
  }

 private:
  using Format = FloatFormat<Real>;

  bool gradient() const { return call_.op == Op::kSoftmaxCrossEntropyGrad; }

  Real UnitsOfSum(const Softmax<Real>& softmax, const Tensor& logits, Real roundoff) const {
    SummingUnits<Real> units(length_, roundoff);
    for (int64_t i = 0; i < length_ && !units.full(); ++i)
      units.Add(units.CostOf(softmax.Probability(logits.Flat(i))));
    return units.total();
  }

  const Case& call_;
  mutable Evaluation evaluation_;
  Subspans spans_;
  RowCursor rows_;
  OffsetMap offsets_;
  int64_t length_;
  Real log_length_;
  Format stored_;
  Format widened_;
};

template <class Real>
class LossExaminer : public Examiner {
 public:
  LossExaminer(const Case& c, const Model& model, const Tensors& answer)
      : op_(c.op),
        wanted_(model.results.front()),
        result_(answer.front()),
        bounds_(c, model.reading) {}

  int64_t parts() const override { return bounds_.parts(); }

  bool IsModel(int64_t part) const override {
    for (int64_t i = 0; i < bounds_.width(); ++i) {
      const int64_t position = bounds_.Position(part, i);
      if (result_.Flat(position) != wanted_.Flat(position)) return false;
    }
    return true;
  }

  bool Legal(int64_t part, const Rules& rules) const override {
    return FirstIllegal(part, ArithmeticOf(rules)) == kNowhere;
  }

  // A long sum in a narrow type may lose most of its terms, and a fault could hide behind that.
  bool Inconclusive(int64_t part, const Rules& rules) const override {
    if (ArithmeticOf(rules) == Arithmetic::kWidened || !bounds_.LongAndNarrow()) return false;
    return FirstIllegal(part, Arithmetic::kStorageTree) != kNowhere &&
           FirstIllegal(part, Arithmetic::kWidened) != kNowhere;
  }

  Place Locate(int64_t part, const Rules& rules) const override {
    return {0, FirstIllegal(part, ArithmeticOf(rules))};
  }

  Breach Explain(int64_t part) const override {
    const int64_t wrong = FirstIllegal(part, Arithmetic::kStorage);
    Bound<Real> exact;
    bounds_.ForEach(part, Arithmetic::kWidened, [&](int64_t position, const Bound<Real>& bound) {
      if (position == wrong) exact = bound;
    });
    const Scalar answer = result_.Flat(wrong);
    const Real excess = std::abs(answer.ToDouble() - exact.value) / exact.tolerance;
    return {"error-bound",
            Cat(answer, " is further from ",
                Scalar::FromDouble(DType::kF64, static_cast<double>(exact.value)),
                " than rounding can explain"),
            excess < 1e300 ? static_cast<double>(excess) : HUGE_VAL};
  }

 private:
  int64_t FirstIllegal(int64_t part, Arithmetic arithmetic) const {
    int64_t first = kNowhere;
    bounds_.ForEach(part, arithmetic, [&](int64_t position, const Bound<Real>& bound) {
      if (first == kNowhere &&
          !Within(result_.Flat(position).ToDouble(), bound, arithmetic != Arithmetic::kWidened))
        first = position;
    });
    return first;
  }

  bool Within(double answer, const Bound<Real>& exact, bool loose) const {
    if (std::isnan(exact.value)) return loose || std::isnan(answer);
    if (loose && std::isinf(exact.tolerance) && op_ == Op::kSigmoidCrossEntropy) return true;
    if (std::isinf(exact.value)) return answer == exact.value;
    if (std::isinf(answer))
      return answer > 0 && exact.value + exact.tolerance > FloatFormat(result_.dtype()).greatest;
    return std::abs(answer - exact.value) <= exact.tolerance;
  }

  Op op_;
  const Tensor& wanted_;
  const Tensor& result_;
  LossBounds<Real> bounds_;
};

template <class Real>
Tensor Tolerances(const Case& c, Arithmetic arithmetic) {
  const Tensor& like = c.op == Op::kSoftmaxCrossEntropy ? c.inputs[1] : c.x();
  Tensor tolerances = Tensor::Uninitialized(DType::kF64, like.shape());
  const LossBounds<Real> bounds(c, {});
  for (int64_t part = 0; part < bounds.parts(); ++part) {
    bounds.ForEach(part, arithmetic, [&](int64_t position, const Bound<Real>& bound) {
      tolerances.SetFlat(position,
                         Scalar::FromDouble(DType::kF64, static_cast<double>(bound.tolerance)));
    });
  }
  return tolerances;
}

class LossFamily : public FamilyJudge {
 public:
  std::unique_ptr<Examiner> Examine(const Case& c, const Model& model,
                                    const Tensors& answer) const override {
    if (c.x().dtype() == DType::kF64)
      return std::make_unique<LossExaminer<long double>>(c, model, answer);
    return std::make_unique<LossExaminer<double>>(c, model, answer);
  }

  Ops Under(Rule rule) const override {
    return rule == Rule::kLossPrecision ? OpsOf(Family::kLoss) : Ops{};
  }

  bool Computes(const Case&) const override { return true; }

  // A loss depends on the differences of its logits, however those are spelt.
  Traits IncidentalTraits(Op) const override { return {Trait::kNegative, Trait::kDigits}; }
};

}  // namespace

Tensor LossTolerance(const Case& c, const Rules& rules) {
  return c.x().dtype() == DType::kF64 ? Tolerances<long double>(c, ArithmeticOf(rules))
                                      : Tolerances<double>(c, ArithmeticOf(rules));
}

const FamilyJudge& LossJudge() {
  static const LossFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak
