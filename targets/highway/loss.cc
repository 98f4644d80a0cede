// The losses, computed in f32 or f64 a tile of logits at a time.
#include <cmath>
#include <cstring>

#include "targets/highway/families.h"
#include "targets/highway/locator.h"
#include "targets/highway/updater.h"

namespace tiebreak::highway {
namespace {

// Carries a tile of values between a tensor's type and the type of the arithmetic.
class Buffers {
 public:
  Buffers(const Isa& isa, DType stored) : microkernels_(isa.arithmetic), stored_(stored) {}

  DType type() const { return stored_ == DType::kF64 ? DType::kF64 : DType::kF32; }
  std::byte* results() { return results_.bytes(); }

  // One value in the type of the arithmetic.
  double Load(const std::byte* from) const {
    double wide = 0;
    float narrow = 0;
    std::memcpy(type() == DType::kF64 ? static_cast<void*>(&wide) : &narrow, from, SizeOf(type()));
    return type() == DType::kF64 ? wide : narrow;
  }
  void Store(double value, std::byte* to) const {
    const auto narrow = static_cast<float>(value);
    std::memcpy(to, type() == DType::kF64 ? static_cast<const void*>(&value) : &narrow,
                SizeOf(type()));
  }

  const std::byte* Read(Reader& reader, int64_t count) {
    const std::byte* const elements = reader.Next(count, raw_.bytes());
    if (stored_ == type()) return elements;
    microkernels_.promote(stored_, elements, count, promoted_.data());
    return promoted_.bytes();
  }

  // The first `count` results in the tensor's type.
  const std::byte* Rounded(int64_t count) {
    if (stored_ == type()) return results();
    microkernels_.demote(stored_, reinterpret_cast<const float*>(results()), count, raw_.bytes());
    return raw_.bytes();
  }

 private:
  const ArithmeticMicrokernels& microkernels_;
  DType stored_;
  Tile raw_;
  TileOf<float> promoted_;
  Tile results_;
};

Tensor SigmoidLoss(const Isa& isa, const Case& c, const Allocate& allocate) {
  const Tensor& x = c.x();
  Require(c.inputs[1].shape() == x.shape(), "condition must have the shape of x");
  const Tensor result = allocate(x.dtype(), x.shape());
  const int size = SizeOf(x.dtype());
  Buffers buffers(isa, x.dtype());
  Reader logits(isa, x);
  Reader conditions(isa, c.inputs[1]);
  TileOf<std::byte> spare;
  ForEachPart(x.size(), kTile, [&](int64_t first, int64_t count) {
    isa.arithmetic.sigmoid_loss(buffers.type(), buffers.Read(logits, count),
                                conditions.Next(count, spare.data()), count, buffers.results());
    std::copy_n(buffers.Rounded(count), count * size, result.origin() + first * size);
  });
  return result;
}

// The same offsets, one whole subspan after another.
Grid BySubspan(const Grid& grid, AxisMask reduced) {
  const Grid outer = grid.Axes(~reduced);
  const Grid inner = grid.Axes(reduced);
  return {outer.extents + inner.extents, outer.strides + inner.strides, grid.origin};
}

SoftmaxTotals Merged(SoftmaxTotals a, SoftmaxTotals b) {
  if (a.largest < b.largest) std::swap(a, b);
  if (a.sum == 0 || b.sum == 0) return a.sum == 0 ? b : a;  // -inf cannot be subtracted.
  return {a.largest, a.sum + b.sum * std::exp(b.largest - a.largest)};
}

// One pass over a subspan gives its totals and its loss. The gradient takes a second.
class SoftmaxLoss {
 public:
  SoftmaxLoss(const Isa& isa, const Tensor& x, AxisMask reduced, const Tensor& result,
              bool gradient)
      : isa_(isa),
        gradient_(gradient),
        classes_(Grid::Of(x).Axes(reduced).size()),
        buffers_(isa, x.dtype()),
        first_pass_(isa, x, BySubspan(Grid::Of(x), reduced)),
        second_pass_(first_pass_),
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
    const DType type = buffers_.type();
    SoftmaxTotals totals{-HUGE_VAL, 0};
    double chosen = 0;
    ForEachPart(classes_, kTile, [&](int64_t first, int64_t count) {
      const std::byte* const logits = buffers_.Read(first_pass_, count);
      totals = Merged(isa_.arithmetic.softmax_totals(type, logits, count), totals);
      if (label >= first && label < first + count) {
        chosen = buffers_.Load(logits + (label - first) * SizeOf(type));
      }
    });
    if (totals.sum == 0) totals.sum = std::nan("");
    if (gradient_) return Gradient(label, totals);
    buffers_.Store(std::log(totals.sum) - (chosen - totals.largest), buffers_.results());
    Write(1);
  }

  void Gradient(int64_t label, SoftmaxTotals totals) {
    const DType type = buffers_.type();
    ForEachPart(classes_, kTile, [&](int64_t first, int64_t count) {
      isa_.arithmetic.softmax(type, buffers_.Read(second_pass_, count), count, totals,
                              buffers_.results());
      if (label >= first && label < first + count) {
        std::byte* const p = buffers_.results() + (label - first) * SizeOf(type);
        buffers_.Store(buffers_.Load(p) - 1, p);
      }
      Write(count);
    });
  }

  void Write(int64_t count) {
    Tile offsets;
    places_.Fill(offsets.data(), count);
    writer_.ApplyAt(offsets.data(), buffers_.Rounded(count), count);
  }

  const Isa& isa_;
  bool gradient_;
  int64_t classes_;
  Buffers buffers_;
  Reader first_pass_;
  Reader second_pass_;
  Walk places_;
  Updater writer_;
};

}  // namespace

Tensor Loss(const Isa& isa, const Case& c, const Allocate& allocate) {
  if (c.op == Op::kSigmoidCrossEntropy) return SigmoidLoss(isa, c, allocate);
  const Tensor& target = c.inputs[1];
  const bool gradient = c.op == Op::kSoftmaxCrossEntropyGrad;
  const AxisMask reduced = MarkedAxes(c.x().shape(), target.shape());
  Tensor result = allocate(c.x().dtype(), gradient ? c.x().shape() : target.shape());
  if (target.size() > 0) SoftmaxLoss(isa, c.x(), reduced, result, gradient).Run(target);
  return result;
}

}  // namespace tiebreak::highway
