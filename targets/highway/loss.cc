// The losses, computed in f32 or f64 a tile of logits at a time.
#include <cmath>

#include "targets/highway/families.h"
#include "targets/highway/locator.h"
#include "targets/highway/reals.h"
#include "targets/highway/updater.h"

namespace tiebreak::highway {
namespace {

template <class T>
void SigmoidLoss(const Isa& isa, const Case& c, const Tensor& result) {
  const Tensor& x = c.x();
  const Reals<T> reals(isa);
  RealReader<T> logits(isa, x, Grid::Of(x));
  Reader conditions(isa, c.inputs[1]);
  TileOf<std::byte> spare;
  TileOf<T> losses;
  ForEachPart(x.size(), kTile, [&](int64_t first, int64_t count) {
    reals.sigmoid_loss(logits.Next(count), conditions.Next(count, spare.data()), count,
                       losses.data());
    reals.Store(losses.data(), count, x.dtype(), result.origin() + first * SizeOf(x.dtype()));
  });
}

// The same offsets, one whole subspan after another.
Grid BySubspan(const Grid& grid, AxisMask reduced) {
  const Grid outer = grid.Axes(~reduced);
  const Grid inner = grid.Axes(reduced);
  return {outer.extents + inner.extents, outer.strides + inner.strides, grid.origin};
}

// One pass over a subspan gives its totals and its loss. The gradient takes a second.
template <class T>
class SoftmaxLoss {
 public:
  SoftmaxLoss(const Isa& isa, const Tensor& x, AxisMask reduced, const Tensor& result,
              bool gradient)
      : isa_(isa),
        reals_(isa),
        dtype_(x.dtype()),
        gradient_(gradient),
        classes_(Grid::Of(x).Axes(reduced).size()),
        first_pass_(isa, x, BySubspan(Grid::Of(x), reduced)),
        second_pass_(isa, x, BySubspan(Grid::Of(x), reduced)),
        places_(gradient ? BySubspan(Grid::Of(result), reduced) : Grid::Of(result)),
        writer_(isa, x.dtype(), Reduction::kNone, result.origin()) {}

  void Run(const Tensor& target) {
    Reader targets(isa_, target);
    Tile labels;
    ForEachPart(target.size(), kTile, [&](int64_t /*first*/, int64_t count) {
      ReadPositions(isa_, targets, target.dtype(), count, classes_, labels.data());
      for (int64_t i = 0; i < count; ++i) Subspan(labels[i]);
    });
  }

 private:
  void Subspan(int64_t label) {
    SoftmaxTotals totals;
    double chosen = 0;
    ForEachPart(classes_, kTile, [&](int64_t first, int64_t count) {
      const T* const logits = first_pass_.Next(count);
      totals = Merged(reals_.totals(logits, count), totals);
      if (label >= first && label < first + count) chosen = logits[label - first];
    });
    if (gradient_) return Gradient(label, {totals.largest, 1 / SumOrNaN(totals)});
    results_[0] = static_cast<T>(std::log(SumOrNaN(totals)) - (chosen - totals.largest));
    Write(1);
  }

  void Gradient(int64_t label, const ScaledExp& softmax) {
    ForEachPart(classes_, kTile, [&](int64_t first, int64_t count) {
      reals_.exponentiate(second_pass_.Next(count), count, softmax, results_.data());
      if (label >= first && label < first + count) results_[label - first] -= 1;
      Write(count);
    });
  }

  void Write(int64_t count) {
    Tile offsets;
    Tile rounded;
    places_.Fill(offsets.data(), count);
    reals_.Store(results_.data(), count, dtype_, rounded.bytes());
    writer_.ApplyAt(offsets.data(), rounded.bytes(), count);
  }

  const Isa& isa_;
  Reals<T> reals_;
  DType dtype_;
  bool gradient_;
  int64_t classes_;
  RealReader<T> first_pass_;
  RealReader<T> second_pass_;
  TileOf<T> results_;
  Walk places_;
  Updater writer_;
};

}  // namespace

Tensor Loss(const Isa& isa, const Case& c, const Allocate& allocate) {
  const Tensor& x = c.x();
  const bool wide = x.dtype() == DType::kF64;
  if (c.op == Op::kSigmoidCrossEntropy) {
    Require(c.inputs[1].shape() == x.shape(), "condition must have the shape of x");
    Tensor result = allocate(x.dtype(), x.shape());
    VisitReal(wide, [&]<class T>(T) { SigmoidLoss<T>(isa, c, result); });
    return result;
  }
  const Tensor& target = c.inputs[1];
  const bool gradient = c.op == Op::kSoftmaxCrossEntropyGrad;
  const AxisMask reduced = MarkedAxes(x.shape(), target.shape());
  Tensor result = allocate(x.dtype(), gradient ? x.shape() : target.shape());
  if (target.size() == 0) return result;
  VisitReal(wide,
            [&]<class T>(T) { SoftmaxLoss<T>(isa, x, reduced, result, gradient).Run(target); });
  return result;
}

}  // namespace tiebreak::highway
