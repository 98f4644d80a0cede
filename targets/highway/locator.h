// Turning indices into checked offsets, a tile at a time.
//
// Every gather, scatter and conversion is this with other grids: the offset for a position is its
// place in a base grid, plus what each index there names in a grid of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "targets/highway/reader.h"

namespace tiebreak::highway {

class Locator {
 public:
  Locator(const Isa& isa, const Grid& base) : isa_(isa), base_(base), size_(base.size()) {}

  // For element-wise indices along `axis` of `data`.
  static Locator AlongAxis(const Isa& isa, const Grid& data, const Tensor& indices, int axis);
  // For the slices of `data` that indices of any shape name along `axis`, at each position on the
  // axes before it. If the slices are `empty`, each index is still visited once.
  static Locator OfSlices(const Isa& isa, const Grid& data, const Tensor& indices, int axis,
                          bool empty);
  // For index tuples that address the axes of `data` after the first `batch_dims`.
  static Locator ByTuples(const Isa& isa, const Grid& data, const Tensor& tuples, int batch_dims);
  // For one local offset into each subspan of `data`.
  static Locator InSubspans(const Isa& isa, const Grid& data, const Tensor& offsets);

  // The elements of `indices` that `places` lists are row-major positions in `named`.
  void Add(const Tensor& indices, const Grid& places, const Grid& named);

  // Calls `use(first, count, offsets)` for each tile of positions. Throws InvalidCase at the
  // first tile with an index out of range.
  template <class User>
  void ForEachTile(const User& use) {
    Tile offsets;
    ForEachPart(size_, kTile, [&](int64_t first, int64_t count) {
      Locate(count, offsets.data());
      use(first, count, offsets.data());
    });
  }

  // Whether the positions come in long runs, each of whose indices all name one contiguous row.
  bool ByRows() const;

  // For such a locator, this saves a pass over the indices. It calls `use(first, row, indices)`,
  // which takes them up to the first that lies outside [0, row.extent), and gives the number taken.
  struct Row {
    int64_t start;
    uint64_t extent;
  };
  void ForEachRun(const std::function<int64_t(int64_t, Row, std::span<const int64_t>)>& use);

 private:
  struct Index {
    Reader reader;
    DType dtype;
    Grid named;
  };

  void Locate(int64_t count, int64_t* offsets);

  const Isa& isa_;
  Walk base_;
  int64_t size_;
  std::vector<Index> indices_;
};

// Asks the cache for the start of a slice that is soon to be used. `offsets` has `count` entries.
inline void PrefetchSlice(const std::byte* base, int size, int64_t length, const int64_t* offsets,
                          int64_t count, int64_t current) {
  constexpr int64_t kSlicesAhead = 4;
  constexpr int64_t kMostBytes = 512;  // Hardware follows on from there.
  const auto start = reinterpret_cast<uintptr_t>(base) +
                     offsets[std::min(current + kSlicesAhead, count - 1)] * size;
  for (int64_t at = 0; at < std::min(length * size, kMostBytes); at += 64) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a strided slice may not lie there.
    __builtin_prefetch(reinterpret_cast<const void*>(start + at));
  }
}

// The next `count` indices: where they lie if they are contiguous i64, and otherwise in `spare`.
const int64_t* ReadWide(const Isa& isa, Reader& indices, DType dtype, int64_t count,
                        int64_t* spare);

// Reads `count` indices into `positions`, wrapped into [0, extent), or throws InvalidCase.
void ReadPositions(const Isa& isa, Reader& indices, DType dtype, int64_t count, int64_t extent,
                   int64_t* positions);

// Adds to `offsets` what the row-major `positions` name in `grid`, and spoils the positions.
void AddOffsets(const Isa& isa, const Grid& grid, int64_t* positions, int64_t count,
                int64_t* offsets);

}  // namespace tiebreak::highway
