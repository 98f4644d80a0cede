// The losses, computed in f32 or f64 on contiguous runs of logits.
#include <cmath>
#include <memory>

#include "targets/highway/kernels.h"
#include "targets/highway/locator.h"
#include "targets/highway/updater.h"

namespace tiebreak::highway {
namespace {

// Carries up to `capacity` values between a tensor's type and the type of the arithmetic.
class Workbench {
 public:
  Workbench(const Isa& isa, DType stored, int64_t capacity)
      : leaves_(isa.arithmetic),
        stored_(stored),
        // Enough for `capacity` elements in each of the three areas.
        area_(capacity * SizeOf(type())),
        memory_(std::make_unique_for_overwrite<std::byte[]>(3 * area_)) {}

  DType type() const { return stored_ == DType::kF64 ? DType::kF64 : DType::kF32; }
  std::byte* results() const { return memory_.get(); }

  const std::byte* Read(Reader& reader, int64_t count) const {
    const std::byte* const elements = reader.Next(count, raw());
    if (stored_ == type()) return elements;
    leaves_.promote(stored_, elements, count, reinterpret_cast<float*>(raw() + area_));
    return raw() + area_;
  }

  // The first `count` results in the tensor's type.
  const std::byte* Rounded(int64_t count) const {
    if (stored_ == type()) return results();
    leaves_.demote(stored_, reinterpret_cast<const float*>(results()), count, raw());
    return raw();
  }

 private:
  std::byte* raw() const { return memory_.get() + area_; }

  const ArithmeticLeaves& leaves_;
  DType stored_;
  int64_t area_;
  std::unique_ptr<std::byte[]> memory_;
};

Tensor SigmoidLoss(const Isa& isa, const Case& c, const Allocate& allocate) {
  const Tensor& x = c.x();
  Require(c.inputs[1].shape() == x.shape(), "condition must have the shape of x");
  const Tensor result = allocate(x.dtype(), x.shape());
  const int size = SizeOf(x.dtype());
  const Workbench bench(isa, x.dtype(), std::min(x.size(), kTile));
  Reader logits(isa, x);
  Reader conditions(isa, c.inputs[1]);
  TileOf<std::byte> spare;
  ForEachPart(x.size(), kTile, [&](int64_t first, int64_t count) {
    isa.arithmetic.sigmoid_loss(bench.type(), bench.Read(logits, count),
                                conditions.Next(count, spare.data()), count, bench.results());
    std::copy_n(bench.Rounded(count), count * size, result.origin() + first * size);
  });
  return result;
}

// The same offsets, one whole subspan after another.
Grid BySubspan(const Grid& grid, AxisMask reduced) {
  const Grid outer = grid.Axes(~reduced);
  const Grid inner = grid.Axes(reduced);
  return {outer.extents + inner.extents, outer.strides + inner.strides, grid.origin};
}

Tensor SoftmaxLoss(const Isa& isa, const Case& c, const Allocate& allocate) {
  const Tensor& x = c.x();
  const Tensor& target = c.inputs[1];
  const bool gradient = c.op == Op::kSoftmaxCrossEntropyGrad;
  const AxisMask reduced = MarkedAxes(x.shape(), target.shape());
  const Tensor result = allocate(x.dtype(), gradient ? x.shape() : target.shape());
  if (target.size() == 0) return result;

  const int64_t classes = Grid::Of(x).Axes(reduced).size();
  const Workbench bench(isa, x.dtype(), classes);
  const DType type = bench.type();
  Reader logits(isa, x, BySubspan(Grid::Of(x), reduced));
  Reader targets(isa, target);
  Walk places(gradient ? BySubspan(Grid::RowMajor(x.shape()), reduced)
                       : Grid::RowMajor(target.shape()));
  const Updater writer(isa, x.dtype(), Reduction::kNone, result.origin());
  Tile offsets;
  const auto write = [&](int64_t total) {
    const std::byte* const values = bench.Rounded(total);
    ForEachPart(total, kTile, [&](int64_t done, int64_t count) {
      places.Fill(offsets.data(), count);
      writer.ApplyAt(offsets.data(), values + done * SizeOf(x.dtype()), count);
    });
  };

  Tile labels;
  ForEachPart(target.size(), kTile, [&](int64_t /*first*/, int64_t count) {
    ReadPositions(isa, targets, target.dtype(), count, classes, labels.data());
    for (int64_t i = 0; i < count; ++i) {
      const std::byte* const row = bench.Read(logits, classes);
      const SoftmaxTotals totals = isa.arithmetic.softmax_totals(type, row, classes);
      const int64_t label = labels[i] * SizeOf(type);
      if (gradient) {
        isa.arithmetic.softmax(type, row, classes, totals, bench.results());
        const double p = Scalar::Load(type, bench.results() + label).ToDouble();
        Scalar::FromDouble(type, p - 1).Store(bench.results() + label);
      } else {
        const double z = Scalar::Load(type, row + label).ToDouble() - totals.largest;
        Scalar::FromDouble(type, std::log(totals.sum) - z).Store(bench.results());
      }
      write(gradient ? classes : 1);
    }
  });
  return result;
}

}  // namespace

Tensor Loss(const Isa& isa, const Case& c, const Allocate& allocate) {
  return c.op == Op::kSigmoidCrossEntropy ? SigmoidLoss(isa, c, allocate)
                                          : SoftmaxLoss(isa, c, allocate);
}

}  // namespace tiebreak::highway
