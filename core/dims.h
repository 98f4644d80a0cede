// Shapes, strides, coordinates and axis lists, and row-major arithmetic on them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string>

#include "core/error.h"

namespace tiebreak {

// The largest rank of an operator's data. Indices and results may need up to twice as many axes.
inline constexpr int kMaxRank = 8;

// A short list of integers that never allocates.
class Dims {
 public:
  static constexpr int kCapacity = 2 * kMaxRank;
  using value_type = int64_t;

  Dims() = default;
  Dims(std::initializer_list<int64_t> values) {
    for (const int64_t value : values) push_back(value);
  }
  static Dims Filled(int size, int64_t value) {
    Dims dims;
    while (dims.size() < size) dims.push_back(value);
    return dims;
  }
  // 0, 1, ..., size - 1.
  static Dims Iota(int size) {
    Dims dims;
    while (dims.size() < size) dims.push_back(dims.size());
    return dims;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t& operator[](int64_t i) { return values_[Checked(i)]; }
  int64_t operator[](int64_t i) const { return values_[Checked(i)]; }
  int64_t back() const { return (*this)[size_ - 1]; }
  int64_t* begin() { return values_.data(); }
  int64_t* end() { return begin() + size_; }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return begin() + size_; }
  bool Has(int64_t value) const { return std::ranges::find(begin(), end(), value) != end(); }

  void push_back(int64_t value) {
    Require(size_ < kCapacity, "a tensor would have more than 16 axes");
    (*this)[size_++] = value;
  }
  // Entries [first, last).
  Dims Sub(int first, int last) const {
    Dims part;
    for (int i = first; i < last; ++i) part.push_back((*this)[i]);
    return part;
  }
  Dims From(int first) const { return Sub(first, size_); }
  Dims With(int64_t i, int64_t value) const {
    Dims changed = *this;
    changed[i] = value;
    return changed;
  }
  Dims Without(int i) const { return Sub(0, i) + From(i + 1); }

  // Concatenation.
  friend Dims operator+(Dims head, const Dims& tail) {
    for (const int64_t value : tail) head.push_back(value);
    return head;
  }
  bool operator==(const Dims& other) const { return std::ranges::equal(*this, other); }

 private:
  // A stray index stays inside `values_`, where no sanitizer sees it.
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): the assertion reads `size_`.
  size_t Checked(int64_t i) const {
    assert(i >= 0 && i < size_);
    return static_cast<size_t>(i);
  }

  std::array<int64_t, kCapacity> values_{};
  int size_ = 0;
};

inline void Append(std::string& text, const Dims& dims) { text += Cat("[", Join(dims), "]"); }

// Throws if an extent is negative or the non-zero extents multiply past 2^63 - 1. Offsets and
// row-major strides of a shape that passes cannot overflow.
inline int64_t ElementCount(const Dims& shape) {
  int64_t product = 1;
  bool empty = false;
  for (const int64_t extent : shape) {
    Require(extent >= 0, "shape ", shape, " has a negative extent");
    empty |= extent == 0;
    Require(extent == 0 || !__builtin_mul_overflow(product, extent, &product), "the size of shape ",
            shape, " overflows 64 bits");
  }
  return empty ? 0 : product;
}

// The binary digits of a count. The type of std::bit_width differs between libraries.
inline int BitWidth(int64_t count) { return 64 - std::countl_zero(static_cast<uint64_t>(count)); }

inline Dims RowMajorStrides(const Dims& shape) {
  Dims strides = shape;
  int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

// `for (const Dims& at : Coordinates(shape))` visits every position in row-major order.
class Coordinates {
 public:
  explicit Coordinates(const Dims& shape)
      : shape_(shape), at_(Dims::Filled(shape.size(), 0)), done_(shape.Has(0)) {}

  class Iterator {
   public:
    explicit Iterator(Coordinates* walk) : walk_(walk) {}
    const Dims& operator*() const { return walk_->at_; }
    void operator++() { walk_->Advance(); }
    bool operator==(std::default_sentinel_t) const { return walk_->done_; }

   private:
    Coordinates* walk_;
  };
  Iterator begin() { return Iterator(this); }
  static std::default_sentinel_t end() { return {}; }

 private:
  void Advance() {
    for (int axis = shape_.size() - 1; axis >= 0; --axis) {
      if (++at_[axis] < shape_[axis]) return;
      at_[axis] = 0;
    }
    done_ = true;
  }

  Dims shape_;
  Dims at_;
  bool done_;
};

}  // namespace tiebreak
