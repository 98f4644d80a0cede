// Reading strided elements in row-major order, as contiguous pieces that the microkernels can take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "targets/highway/grid.h"
#include "targets/highway/microkernels.h"

namespace tiebreak::highway {

// The address that the offsets of `Grid::Of(tensor)` count from.
inline std::byte* LowestAddress(const Tensor& tensor) { return tensor.Footprint().data(); }

// Uninitialised room for a tile of any type.
template <class T>
class TileOf {
 public:
  TileOf() {}  // NOLINT(modernize-use-equals-default): that would zero it.
  T* data() { return items_; }
  std::byte* bytes() { return reinterpret_cast<std::byte*>(items_); }
  T& operator[](int64_t i) { return items_[i]; }

 private:
  alignas(64) T items_[kTile];
};
using Tile = TileOf<int64_t>;

class Reader {
 public:
  Reader(const Isa& isa, const Tensor& tensor) : Reader(isa, tensor, Grid::Of(tensor)) {}
  // `grid` is some rearrangement or part of `Grid::Of(tensor)`.
  Reader(const Isa& isa, const Tensor& tensor, const Grid& grid)
      : isa_(isa), size_(SizeOf(tensor.dtype())), base_(LowestAddress(tensor)), walk_(grid) {}

  // Copies the next `count` elements, each found `shift` further on than the grid says.
  void CopyTo(std::byte* to, int64_t count, int64_t shift = 0);

  // The next `count` elements: where they lie if they are contiguous, and otherwise in `spare`.
  const std::byte* Next(int64_t count, std::byte* spare) {
    if (walk_.run_stride() == 1 && count <= walk_.run_left()) {
      return base_ + walk_.Take(count) * size_;
    }
    CopyTo(spare, count);
    return spare;
  }

 private:
  const Isa& isa_;
  int size_;
  const std::byte* base_;
  Walk walk_;
};

// Uninitialised, so no page is touched unless it is used.
inline std::unique_ptr<std::byte[]> RoomFor(DType dtype, int64_t count) {
  return std::make_unique_for_overwrite<std::byte[]>(count * SizeOf(dtype));
}

}  // namespace tiebreak::highway
