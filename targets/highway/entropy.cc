// cross_entropy and its gradient. One pass over a row gives its totals and its loss, and the
// gradient takes a second. A row that is ignored is not read.
#include <cmath>

#include "targets/highway/families.h"
#include "targets/highway/reals.h"

namespace tiebreak::highway {
namespace {

Dims LossShape(const Case& c) {
  const bool reduced = c.attrs.As<EntropyAttrs>().reduction != LossReduction::kNone;
  return reduced ? Dims{} : Dims{c.x().shape()[0]};
}

// Gives the number of rows that are not ignored.
int64_t CheckCall(const Case& c) {
  const auto& attrs = c.attrs.As<EntropyAttrs>();
  const Dims& shape = c.x().shape();
  Require(shape.size() == 2 && shape[1] > 0 && c.inputs[1].shape() == Dims{shape[0]},
          "x must be a matrix of one class or more, with one target for each row");
  Require(attrs.label_smoothing >= 0 && attrs.label_smoothing <= 1 && attrs.softcap >= 0,
          "label_smoothing must lie in [0, 1], and softcap must not be negative");
  Require(c.op == Op::kCrossEntropy || c.inputs[2].shape() == LossShape(c),
          "upstream must have the shape of the loss");
  int64_t counted = 0;
  for (const Scalar target : c.inputs[1]) {
    if (target.ToInt() == attrs.ignore_index) continue;
    Require(target.ToInt() >= 0 && target.ToInt() < shape[1], "the target ", target,
            " is out of range");
    ++counted;
  }
  return counted;
}

template <class T>
class Entropy {
 public:
  Entropy(const Isa& isa, const Case& c, double divisor, const Tensor& result)
      : isa_(isa),
        reals_(isa),
        call_(c),
        attrs_(c.attrs.As<EntropyAttrs>()),
        result_(result),
        data_(Grid::Of(c.x())),
        classes_(c.x().shape()[1]),
        divisor_(divisor),
        of_each_(attrs_.label_smoothing / static_cast<double>(classes_)),
        of_target_(1 - attrs_.label_smoothing) {}

  void Losses() {
    double total = 0;
    for (int64_t row = 0; row < data_.extents[0]; ++row) {
      const double loss = TargetOf(row) == attrs_.ignore_index ? 0 : Loss(row);
      total += loss / divisor_;
      if (result_.rank() > 0) result_.SetFlat(row, Scalar::FromDouble(result_.dtype(), loss));
    }
    if (result_.rank() > 0) return;
    result_.SetFlat(0, Scalar::FromDouble(result_.dtype(), divisor_ == 0 ? NAN : total));
  }

  void Gradients() {
    const int64_t row_bytes = classes_ * SizeOf(result_.dtype());
    for (int64_t row = 0; row < data_.extents[0]; ++row) {
      std::byte* const to = result_.origin() + row * row_bytes;
      if (TargetOf(row) == attrs_.ignore_index) {
        std::fill_n(to, row_bytes, std::byte{0});
      } else {
        Gradient(row, to);
      }
    }
  }

 private:
  int64_t TargetOf(int64_t row) const { return call_.inputs[1].Flat(row).ToInt(); }

  // Calls `visit(first, count, logits)` for each tile of the row, after any soft cap.
  void ForEachTile(int64_t row, const auto& visit) {
    RealReader<T> reader(isa_, call_.x(),
                         {{classes_}, {data_.strides[1]}, data_.origin + row * data_.strides[0]});
    ForEachPart(classes_, kTile, [&](int64_t first, int64_t count) {
      const T* logits = reader.Next(count);
      if (attrs_.softcap > 0) {
        reals_.cap(logits, count, static_cast<T>(attrs_.softcap), tile_.data());
        logits = tile_.data();
      }
      visit(first, count, logits);
    });
  }

  // Also finds the target's logit.
  SoftmaxTotals TotalsOf(int64_t row, double& chosen) {
    const int64_t target = TargetOf(row);
    SoftmaxTotals totals;
    ForEachTile(row, [&](int64_t first, int64_t count, const T* logits) {
      totals = Merged(reals_.totals(logits, count), totals);
      if (target >= first && target < first + count) chosen = logits[target - first];
    });
    return totals;
  }

  double Loss(int64_t row) {
    double chosen = 0;
    const SoftmaxTotals totals = TotalsOf(row, chosen);
    const double mean = totals.of_logits / static_cast<double>(classes_);
    // A share of 0 leaves out even an infinite distance.
    return std::log(SumOrNaN(totals)) +
           (of_target_ > 0 ? of_target_ * (totals.largest - chosen) : 0) +
           (of_each_ > 0 ? attrs_.label_smoothing * (totals.largest - mean) : 0);
  }

  void Gradient(int64_t row, std::byte* to) {
    const Tensor& upstream = call_.inputs[2];
    const double weight = upstream.Flat(upstream.rank() > 0 ? row : 0).ToDouble() / divisor_;
    double chosen = 0;
    const SoftmaxTotals totals = TotalsOf(row, chosen);
    const double sum = SumOrNaN(totals);
    const ScaledExp form{totals.largest, weight / sum, -weight * of_each_, attrs_.softcap};
    const int size = SizeOf(result_.dtype());
    ForEachTile(row, [&](int64_t first, int64_t count, const T* logits) {
      const bool direct = result_.dtype() == Reals<T>::kType;
      T* const slopes = direct ? reinterpret_cast<T*>(to) + first : tile_.data();
      reals_.exponentiate(logits, count, form, slopes);
      if (!direct) reals_.Store(slopes, count, result_.dtype(), to + first * size);
    });
    const double share = attrs_.softcap > 0 ? chosen / attrs_.softcap : 0;
    const double excess = std::exp(chosen - totals.largest) / sum - of_each_ - of_target_;
    Scalar::FromDouble(result_.dtype(), weight * excess * (1 - share * share))
        .Store(to + TargetOf(row) * size);
  }

  const Isa& isa_;
  Reals<T> reals_;
  const Case& call_;
  const EntropyAttrs& attrs_;
  const Tensor& result_;
  Grid data_;
  int64_t classes_;
  double divisor_;
  double of_each_;  // Shares of the target distribution.
  double of_target_;
  TileOf<T> tile_;
};

}  // namespace

Tensor CrossEntropy(const Isa& isa, const Case& c, const Allocate& allocate) {
  const int64_t counted = CheckCall(c);
  const bool mean = c.attrs.As<EntropyAttrs>().reduction == LossReduction::kMean;
  const bool gradient = c.op == Op::kCrossEntropyGrad;
  Tensor result = allocate(ResultType(c), gradient ? c.x().shape() : LossShape(c));
  VisitReal(c.x().dtype() == DType::kF64, [&]<class T>(T) {
    Entropy<T> entropy(isa, c, mean ? static_cast<double>(counted) : 1, result);
    gradient ? entropy.Gradients() : entropy.Losses();
  });
  return result;
}

}  // namespace tiebreak::highway
