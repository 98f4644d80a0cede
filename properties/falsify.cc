#include "properties/falsify.h"

#include <rapidcheck.h>

#include "reference/semantics/reference.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

// Every sketch gives a valid case, so RapidCheck may shrink its numbers freely. Lists repeat.
struct Sketch {
  int op = 0;
  int dtype = 0;
  std::vector<int> extents;
  int stretch = 0;  // Added to one extent, to get past a vector.
  int axes = 0;     // A mask.
  int variant = 0;  // Chooses among an operator's attributes.
  bool column_major = false;
  std::vector<int> values;
  std::vector<int> indices;
};

void showValue(const Sketch&, std::ostream&) {}  // NOLINT(readability-identifier-naming)

rc::Gen<int> Below(int count) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, count));
}

rc::Gen<Sketch> Sketches() {
  using rc::gen::set;
  const auto list = [](int longest, int bound) {
    return rc::gen::resize(longest, rc::gen::container<std::vector<int>>(Below(bound)));
  };
  return rc::gen::build<Sketch>(
      set(&Sketch::op, Below(kOpCount * 12)), set(&Sketch::dtype, Below(kDTypeCount)),
      set(&Sketch::extents, list(4, 4)),
      set(&Sketch::stretch, rc::gen::oneOf(Below(1), Below(140))), set(&Sketch::axes, Below(32)),
      set(&Sketch::variant, Below(30)), set(&Sketch::column_major),
      set(&Sketch::values, list(40, 24)), set(&Sketch::indices, list(20, 1000)));
}

int At(const std::vector<int>& list, int64_t i) { return list.empty() ? 0 : list[i % list.size()]; }

Scalar Palette(DType dtype, int code) {
  if (code == 16) return Scalar::Lowest(dtype);
  if (code == 17) return Scalar::Highest(dtype);
  if (code < 16 || code > 21 || !IsFloat(dtype))
    return Scalar::FromInt(dtype, code < 12 ? code / 2 : 11 - code);
  const uint64_t sign = SignBit(dtype);
  const uint64_t nan = Scalar::QuietNaN(dtype).bits;
  return {dtype, std::array<uint64_t, 4>{sign, 1, nan, sign | nan}[code - 18]};
}

class Builder {
 public:
  Builder(const Sketch& sketch, Op op) : sketch_(sketch), op_(op) {
    for (const int extent : sketch.extents) shape_.push_back(extent + 1);
    if (shape_.empty()) shape_.push_back(1);
    axis_ = sketch.variant % shape_.size();
    shape_[sketch.axes % shape_.size()] += sketch.stretch;
    for (int axis = 0; axis < shape_.size(); ++axis) {
      if ((sketch.axes >> axis & 1) == 0) axes_.push_back(axis);
    }
    dtype_ = (Info(op).family == Family::kLoss ? kFloatTypes : kAllTypes).Nth(sketch.dtype);
    spans_ = Subspans::Over(shape_, axes_);
  }

  Case Build() const {
    using enum Op;
    const Tensor x = Values(shape_);
    const Tensor locals = Indices(spans_.starts, {spans_.length()});
    const Tensor along = Indices(shape_.With(axis_, 1 + sketch_.variant % 4), {shape_[axis_]});
    const Dims addressed = shape_.Sub(0, axis_ + 1);
    const Tensor tuples = Indices({3, addressed.size()}, addressed);
    const auto reduction = static_cast<Reduction>(sketch_.variant % 5);
    const Attrs shape{.shape = shape_};
    switch (op_) {
      case kArgmax:
      case kArgmin:
        return {op_,
                {.axes = axes_,
                 .tie = static_cast<Tie>(sketch_.variant % 2),
                 .index = static_cast<IndexForm>(sketch_.variant % 3)},
                {x}};
      case kReduceMax:
      case kReduceMin:
      case kFlip:
        return {op_, {.axes = axes_}, {x}};
      case kGather:
        return {op_, {.axis = axis_}, {x, Indices({3}, {shape_[axis_]})}};
      case kGatherElements:
        return {op_, {.axis = axis_}, {x, along}};
      case kGatherNd:
        return {op_, {}, {x, tuples}};
      case kLocalToGlobal:
        return {op_, shape, {locals}};
      case kGlobalToLocal:
        return {op_, shape, {Reference({kLocalToGlobal, shape, {locals}})}};
      case kRavel:
        return {op_, shape, {Indices({3, shape_.size()}, shape_)}};
      case kUnravel:
        return {op_, shape, {Indices({3}, {x.size()})}};
      case kOneHot:
        return {op_, {.shape = shape_, .dtype = dtype_}, {locals}};
      case kScatterElements:
        return {op_, {.axis = axis_, .reduction = reduction}, {x, along, Values(along.shape(), 5)}};
      case kScatterNd:
        return {op_,
                {.reduction = reduction},
                {x, tuples, Values(Dims{3} + shape_.From(axis_ + 1), 5)}};
      case kArgmaxPool:
      case kSample:
      case kDesample:
        return Pooling(x);
      case kSigmoidCrossEntropy:
        return {op_, {}, {x, Generate(DType::kBool, shape_, [&](int64_t i) {
                            return Scalar::FromInt(DType::kBool, At(sketch_.indices, i) % 2);
                          })}};
      default:
        return {op_, {}, {x, locals}};
    }
  }

 private:
  Case Pooling(const Tensor& x) const {
    const Dims ones = Dims::Filled(x.rank(), 1);
    Attrs attrs{.window = ones.With(axis_, 2 + sketch_.axes % 2),
                .stride = ones.With(axis_, 1 + sketch_.axes / 2 % 2),
                .border = static_cast<Border>(sketch_.variant % 5)};
    Case pool{Op::kArgmaxPool, attrs, {x}};
    if (op_ == Op::kArgmaxPool) return pool;
    const Tensor indices = Reference(pool);
    if (op_ == Op::kSample) return {op_, attrs, {x, indices}};
    attrs.shape = shape_;
    return {op_, attrs, {Values(indices.shape()), indices}};
  }

  template <class Element>
  Tensor Generate(DType dtype, const Dims& shape, const Element& element) const {
    Dims order = Dims::Iota(shape.size());
    if (sketch_.column_major) std::ranges::reverse(order);
    Dims stored;
    for (const int64_t axis : order) stored.push_back(shape[axis]);
    Tensor tensor = Tensor::Uninitialized(dtype, stored).Transposed(order);
    for (int64_t i = 0; i < tensor.size(); ++i) tensor.SetFlat(i, element(i));
    return tensor;
  }
  Tensor Values(const Dims& shape, int start = 0) const {
    return Generate(dtype_, shape,
                    [&](int64_t i) { return Palette(dtype_, At(sketch_.values, start + i)); });
  }
  // Element i lies in [-n, n), where n is `extents[i % extents.size()]`.
  Tensor Indices(const Dims& shape, const Dims& extents) const {
    return Generate(DType::kI64, shape, [&](int64_t i) {
      const int64_t extent = extents[i % extents.size()];
      return Scalar::FromInt(DType::kI64,
                             (At(sketch_.indices, i) + extent) % (2 * extent) - extent);
    });
  }

  const Sketch& sketch_;
  Op op_;
  DType dtype_;
  Dims shape_;
  Dims axes_;
  int axis_;
  Subspans spans_;
};

}  // namespace

std::optional<Counterexample> Falsify(Ops ops, int count, const Property& property) {
  // Each failure that RapidCheck meets is simpler than the one before.
  std::optional<Counterexample> last;
  const auto testable = [&] {
    const Sketch sketch = *Sketches();
    const Case c = Builder(sketch, ops.Nth(sketch.op)).Build();
    const std::string complaint = property(c);
    if (!complaint.empty()) last = {c, complaint};
    return complaint.empty();
  };
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = count;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(testable, rc::detail::TestMetadata(), params);
  if (last || result.is<rc::detail::SuccessResult>()) return last;
  std::ostringstream message;  // An exception was thrown.
  rc::detail::printResultMessage(result, message);
  throw std::logic_error(message.str());
}

}  // namespace tiebreak
