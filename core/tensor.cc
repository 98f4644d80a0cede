#include "core/tensor.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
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

// Large storage asks for huge pages, since page faults would otherwise cost more than filling it.
void* Allocate(size_t bytes) {
  void* const storage = ::operator new(bytes);
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{1} << 21;
  void* first = storage;
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, first, bytes) != nullptr)
    madvise(first, bytes - bytes % kHugePage, MADV_HUGEPAGE);
#endif
  return storage;
}

// An axis of a copy. Its strides count bytes.
struct CopiedAxis {
  int64_t extent = 1;
  int64_t from = 0;
  int64_t to = 0;
};

// Where rows lie closer together than columns do, they are copied in strips that stay in the cache.
// That changes the order of the writes, so it is not done where they may overlap.
template <size_t kSize>
void CopyMatrix(const std::byte* from, std::byte* to, CopiedAxis rows, CopiedAxis columns) {
  const bool turned =
      std::abs(rows.from) < std::abs(columns.from) || std::abs(rows.to) < std::abs(columns.to);
  const bool adjacent = columns.from == kSize && columns.to == kSize && columns.extent > 4;
  const bool apart = std::abs(rows.to) * rows.extent <= std::abs(columns.to) ||
                     std::abs(columns.to) * columns.extent <= std::abs(rows.to);
  const int64_t strip = turned && apart && !adjacent && rows.extent > 1 ? 16 : columns.extent;
  for (int64_t first = 0; first < columns.extent; first += strip) {
    const int64_t end = std::min(first + strip, columns.extent);
    for (int64_t row = 0; row < rows.extent; ++row) {
      const std::byte* const source = from + row * rows.from;
      std::byte* const target = to + row * rows.to;
      if (adjacent) std::memcpy(target, source, static_cast<size_t>(end) * kSize);
      for (int64_t i = first; i < end && !adjacent; ++i)
        std::memcpy(target + i * columns.to, source + i * columns.from, kSize);
    }
  }
}

// There are two axes or more.
void CopyAxes(const std::byte* from, std::byte* to, std::span<const CopiedAxis> axes, int size) {
  if (axes.size() == 2) {
    const auto copy = size == 1   ? CopyMatrix<1>
                      : size == 2 ? CopyMatrix<2>
                      : size == 4 ? CopyMatrix<4>
                                  : CopyMatrix<8>;
    return copy(from, to, axes[0], axes[1]);
  }
  for (int64_t i = 0; i < axes[0].extent; ++i)
    CopyAxes(from + i * axes[0].from, to + i * axes[0].to, axes.subspan(1), size);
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
  void* const storage = Allocate(ByteCount(dtype, {reach.length}));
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

void Tensor::FindStep() {
  step_ = 1;
  int64_t inside = 1;
  for (int axis = rank() - 1; axis >= 0 && size_ > 1; --axis) {
    if (shape_[axis] == 1) continue;
    if (inside == 1) step_ = strides_[axis];
    int64_t even = 0;
    if (__builtin_mul_overflow(step_, inside, &even) || strides_[axis] != even) {
      step_ = kUneven;
      return;
    }
    inside *= shape_[axis];
  }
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
  view.FindStep();
  return view;
}

Tensor Tensor::Transposed(const Dims& axes) const {
  Tensor view = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    view.shape_[axis] = shape_[axes[axis]];
    view.strides_[axis] = strides_[axes[axis]];
  }
  view.FindStep();
  return view;
}

Tensor Tensor::Reversed(int64_t axis) const {
  Tensor view = *this;
  if (size_ > 0) view.origin_ = Address(Dims::Filled(rank(), 0).With(axis, shape_[axis] - 1));
  view.strides_[axis] = -strides_[axis];
  view.FindStep();
  return view;
}

Tensor Tensor::Expanded(const Dims& shape) const {
  Tensor view = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape_[axis] != shape[axis]) view.strides_[axis] = 0;
  }
  return view.Slice(Dims::Filled(rank(), 0), shape);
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
  // Axes that follow on from each other in both are taken as one.
  const int size = SizeOf(from.dtype());
  std::array<CopiedAxis, Dims::kCapacity + 1> axes;
  size_t count = 1;
  for (int i = 0; i < from.rank(); ++i) {
    if (from.shape()[i] == 1) continue;
    const CopiedAxis axis{from.shape()[i], from.strides()[i] * size, to.strides()[i] * size};
    CopiedAxis& last = axes[count - 1];
    if (count > 1 && last.from == axis.from * axis.extent && last.to == axis.to * axis.extent) {
      last = {last.extent * axis.extent, axis.from, axis.to};
    } else {
      axes[count++] = axis;
    }
  }
  CopyAxes(from.origin(), to.origin(), std::span(axes).first(count), size);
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
