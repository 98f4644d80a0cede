#include "core/tensor.h"

#include <algorithm>
#include <cstring>
#include <new>

namespace tiebreak {
namespace {

int64_t byte_limit = kMaxTensorBytes;

// In elements, relative to the origin: the lowest offset, and the length up to the highest.
struct Reach {
  int64_t lowest = 0;
  int64_t length = 1;
};

Reach ReachOf(const Dims& shape, const Dims& strides) {
  if (shape.Has(0)) return {0, 0};
  Reach reach;
  for (int axis = 0; axis < shape.size(); ++axis) {
    int64_t distance = 0;
    RequireInput(!__builtin_mul_overflow(shape[axis] - 1, strides[axis], &distance) &&
                     distance >= -kMaxTensorBytes && distance <= kMaxTensorBytes,
                 "shape ", shape, " with strides ", strides, " spans more than the limit of 8 GiB");
    reach.lowest += std::min<int64_t>(distance, 0);
    reach.length += std::abs(distance);
  }
  return reach;
}

}  // namespace

void LimitTensorBytes(int64_t bytes) { byte_limit = bytes; }

size_t ByteCount(DType dtype, const Dims& shape) {
  const int64_t count = ElementCount(shape);
  RequireInput(count <= byte_limit / SizeOf(dtype), dtype, " ", shape,
               " is larger than the limit of ", byte_limit >> 30, " GiB");
  return static_cast<size_t>(count * SizeOf(dtype));
}

Tensor Tensor::Uninitialized(DType dtype, const Dims& shape) {
  ByteCount(dtype, shape);
  return Uninitialized(dtype, shape, RowMajorStrides(shape));
}

Tensor Tensor::Uninitialized(DType dtype, const Dims& shape, const Dims& strides) {
  ByteCount(dtype, shape);
  const Reach reach = ReachOf(shape, strides);
  void* const storage = ::operator new(ByteCount(dtype, {reach.length}));
  Tensor tensor(dtype, shape, strides,
                static_cast<std::byte*>(storage) - reach.lowest * SizeOf(dtype));
  tensor.storage_.reset(storage, [](void* memory) { ::operator delete(memory); });
  return tensor;
}

Tensor Tensor::Full(const Dims& shape, Scalar value) {
  Tensor tensor = Uninitialized(value.dtype, shape);
  tensor.FillFootprint(value);
  return tensor;
}

Tensor Tensor::Of(DType dtype, const Dims& shape, std::initializer_list<double> values) {
  Tensor tensor = Uninitialized(dtype, shape);
  RequireInput(std::ssize(values) == tensor.size(), values.size(), " values for shape ", shape);
  int64_t position = 0;
  for (const double value : values) {
    tensor.SetFlat(position++, IsFloat(dtype)
                                   ? Scalar::FromDouble(dtype, value)
                                   : Scalar::FromInt(dtype, static_cast<int64_t>(value)));
  }
  return tensor;
}

std::span<std::byte> Tensor::Footprint() const {
  const Reach reach = ReachOf(shape_, strides_);
  return {origin_ + reach.lowest * SizeOf(dtype_),
          static_cast<size_t>(reach.length * SizeOf(dtype_))};
}

bool Tensor::IsRowMajor() const {
  if (size_ == 0) return true;
  int64_t stride = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape_[axis] != 1 && strides_[axis] != stride) return false;
    stride *= shape_[axis];
  }
  return true;
}

void Tensor::FillFootprint(Scalar value) const {
  constexpr size_t kCachedBytes = 16384;
  const std::span<std::byte> bytes = Footprint();
  if (bytes.empty()) return;
  value.Store(bytes.data());
  for (auto done = static_cast<size_t>(SizeOf(dtype_)); done < bytes.size();) {
    const size_t more = std::min({done, bytes.size() - done, kCachedBytes});
    std::memcpy(bytes.data() + done, bytes.data(), more);
    done += more;
  }
}

Tensor Tensor::Slice(const Dims& start, const Dims& extents) const {
  Tensor view = *this;
  view.shape_ = extents;
  view.size_ = ElementCount(extents);
  if (view.size_ > 0) view.origin_ = Address(start);
  return view;
}

Tensor Tensor::Transposed(const Dims& axes) const {
  Tensor view = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    view.shape_[axis] = shape_[axes[axis]];
    view.strides_[axis] = strides_[axes[axis]];
  }
  return view;
}

Tensor Tensor::Reversed(int64_t axis) const {
  Tensor view = *this;
  if (size_ > 0) view.origin_ = Address(Dims::Filled(rank(), 0).With(axis, shape_[axis] - 1));
  view.strides_[axis] = -strides_[axis];
  return view;
}

Tensor Tensor::Reshaped(const Dims& shape) const {
  Require(ElementCount(shape) == size_, "cannot reshape ", shape_, " to ", shape);
  Tensor view = IsRowMajor() ? *this : RowMajorCopy();
  view.shape_ = shape;
  view.strides_ = RowMajorStrides(shape);
  return view;
}

Tensor Tensor::RowMajorCopy() const {
  Tensor copy = Uninitialized(dtype_, shape_);
  CopyElements(*this, copy);
  return copy;
}

Tensor Tensor::CopyWithStrides(const Dims& strides) const {
  Tensor copy = Uninitialized(dtype_, shape_, strides);
  // A kernel that reads a gap should go wrong, so gaps hold the value likeliest to win.
  if (!copy.IsRowMajor()) copy.FillFootprint(Scalar::Highest(dtype_));
  CopyElements(*this, copy);
  copy.placement_ = placement_;
  return copy;
}

Tensor Tensor::CopyTo(std::byte* lowest_address) const {
  const std::span<std::byte> bytes = Footprint();
  std::ranges::copy(bytes, lowest_address);
  Tensor copy(dtype_, shape_, strides_, lowest_address + (origin_ - bytes.data()));
  copy.placement_ = placement_;
  return copy;
}

void CopyElements(const Tensor& from, const Tensor& to) {
  if (from.IsRowMajor() && to.IsRowMajor()) {
    std::ranges::copy(from.Footprint(), to.origin());
    return;
  }
  Tensor::Iterator place = to.begin();
  for (const Scalar value : from) {
    value.Store(place.address());
    ++place;
  }
}

Scalar CommonValue(const Tensor& tensor) {
  // Boyer and Moore's majority vote.
  Scalar candidate;
  int64_t lead = 0;
  for (const Scalar value : tensor) {
    if (lead == 0) candidate = value;
    lead += value == candidate ? 1 : -1;
  }
  return candidate;
}

bool SameFootprint(const Tensor& a, const Tensor& b) {
  const std::span<std::byte> bytes = a.Footprint();
  return bytes.empty() || std::memcmp(bytes.data(), b.Footprint().data(), bytes.size()) == 0;
}

bool Identical(const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype() || a.shape() != b.shape()) return false;
  if (a.size() == 0) return a.present() == b.present();
  if (a.IsRowMajor() && b.IsRowMajor()) {
    return std::memcmp(a.origin(), b.origin(), ByteCount(a.dtype(), a.shape())) == 0;
  }
  Tensor::Iterator other = b.begin();
  for (const Scalar value : a) {
    if (value != *other) return false;
    ++other;
  }
  return true;
}

bool AllIdentical(const Tensors& a, const Tensors& b) {
  return std::ranges::equal(a, b, Identical);
}

}  // namespace tiebreak
