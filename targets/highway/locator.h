// Turning indices into checked offsets, a tile at a time.
//
// Every gather, scatter and conversion is this with other grids: the offset for a position is its
// place in a base grid, plus what each index there names in a grid of its own.
#pragma once

#include <cstdint>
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

// Reads `count` indices into `positions`, wrapped into [0, extent), or throws InvalidCase.
void ReadPositions(const Isa& isa, Reader& indices, DType dtype, int64_t count, int64_t extent,
                   int64_t* positions);

// Adds to `offsets` what the row-major `positions` name in `grid`, and spoils the positions.
void AddOffsets(const Isa& isa, const Grid& grid, int64_t* positions, int64_t count,
                int64_t* offsets);

}  // namespace tiebreak::highway
