#include "targets/highway/locator.h"

namespace tiebreak::highway {
namespace {

constexpr int64_t kShortestRamp = 32;  // Shorter runs do not repay the call.

void RequireInRange(bool in_range, int64_t extent) {
  Require(in_range, "an index is out of range for ", extent, " elements");
}

}  // namespace

Locator Locator::AlongAxis(const Isa& isa, const Grid& data, const Tensor& indices, int axis) {
  bool fits = indices.rank() == data.extents.size();
  for (int other = 0; fits && other < indices.rank(); ++other) {
    fits = other == axis || indices.shape()[other] <= data.extents[other];
  }
  Require(fits, "indices ", indices.shape(), " do not fit x ", data.extents);
  Locator locator(isa, {indices.shape(), data.strides.With(axis, 0), data.origin});
  locator.Add(indices, Grid::Of(indices), data.Axes(axis, axis + 1));
  return locator;
}

Locator Locator::OfSlices(const Isa& isa, const Grid& data, const Tensor& indices, int axis,
                          bool empty) {
  const Grid outer = data.Axes(0, empty ? 0 : axis);
  const Grid places = Grid::Of(indices);
  const Dims extents = outer.extents + places.extents;
  Locator locator(isa, {extents, outer.strides + Dims::Filled(indices.rank(), 0), data.origin});
  locator.Add(indices,
              {extents, Dims::Filled(outer.extents.size(), 0) + places.strides, places.origin},
              data.Axes(axis, axis + 1));
  return locator;
}

Locator Locator::ByTuples(const Isa& isa, const Grid& data, const Tensor& tuples, int batch_dims) {
  const int last = tuples.rank() - 1;
  Require(batch_dims <= last && batch_dims + tuples.shape()[last] <= data.extents.size() &&
              tuples.shape().Sub(0, batch_dims) == data.extents.Sub(0, batch_dims),
          "index tuples ", tuples.shape(), " do not fit ", data.extents);
  const Grid all = Grid::Of(tuples);
  const Grid places = all.Axes(0, last);
  const Dims strides = data.strides.Sub(0, batch_dims) + Dims::Filled(last - batch_dims, 0);
  Locator locator(isa, {places.extents, strides, data.origin});
  for (int i = 0; i < all.extents[last]; ++i) {
    locator.Add(tuples, places.StartingAt(all.origin + i * all.strides[last]),
                data.Axes(batch_dims + i, batch_dims + i + 1));
  }
  return locator;
}

Locator Locator::InSubspans(const Isa& isa, const Grid& data, const Tensor& offsets) {
  const AxisMask reduced = MarkedAxes(data.extents, offsets.shape());
  Locator locator(isa, data.Axes(~reduced).StartingAt(data.origin));
  locator.Add(offsets, Grid::Of(offsets), data.Axes(reduced));
  return locator;
}

void Locator::Add(const Tensor& indices, const Grid& places, const Grid& named) {
  indices_.push_back({Reader(isa_, indices, places), indices.dtype(), named.Merged()});
}

bool Locator::ByRows() const {
  return base_.run_stride() == 0 && base_.run_length() >= kShortestRamp && indices_.size() == 1 &&
         indices_.front().named.strides == Dims{1};
}

void Locator::ForEachRun(
    const std::function<int64_t(int64_t, Row, std::span<const int64_t>)>& use) {
  auto& [reader, dtype, named] = indices_.front();
  const int64_t extent = named.size();
  Tile spare;
  for (int64_t first = 0, count = 0; first < size_; first += count) {
    count = std::min(kTile, base_.run_left());
    const Row row{base_.Take(count), static_cast<uint64_t>(extent)};
    const int64_t* const indices = ReadWide(isa_, reader, dtype, count, spare.data());
    const int64_t taken = use(first, row, {indices, indices + count});
    if (taken == count) continue;
    RequireInRange(isa_.index.wrap(indices + taken, count - taken, extent, &spare[taken]), extent);
    use(first + taken, row, {spare.data() + taken, spare.data() + count});
  }
}

void Locator::Locate(int64_t count, int64_t* offsets) {
  if (base_.run_length() < kShortestRamp) {
    base_.Fill(offsets, count);
  } else {
    for (int64_t done = 0, run = 0; done < count; done += run) {
      run = std::min(count - done, base_.run_left());
      isa_.index.ramp(base_.Take(run), base_.run_stride(), run, offsets + done);
    }
  }
  Tile positions;
  for (auto& [reader, dtype, named] : indices_) {
    if (named.extents.size() == 1) {
      const int64_t* const wide = ReadWide(isa_, reader, dtype, count, positions.data());
      RequireInRange(isa_.index.locate(wide, count, named.size(), named.strides[0], offsets),
                     named.size());
    } else {
      ReadPositions(isa_, reader, dtype, count, named.size(), positions.data());
      AddOffsets(isa_, named, positions.data(), count, offsets);
    }
  }
}

const int64_t* ReadWide(const Isa& isa, Reader& indices, DType dtype, int64_t count,
                        int64_t* spare) {
  if (dtype == DType::kI64) {
    return reinterpret_cast<const int64_t*>(
        indices.Next(count, reinterpret_cast<std::byte*>(spare)));
  }
  Tile narrow;
  isa.index.widen(dtype, indices.Next(count, narrow.bytes()), count, spare);
  return spare;
}

void ReadPositions(const Isa& isa, Reader& indices, DType dtype, int64_t count, int64_t extent,
                   int64_t* positions) {
  const int64_t* const wide = ReadWide(isa, indices, dtype, count, positions);
  RequireInRange(isa.index.wrap(wide, count, extent, positions), extent);
}

void AddOffsets(const Isa& isa, const Grid& grid, int64_t* positions, int64_t count,
                int64_t* offsets) {
  Tile digits;
  for (int axis = grid.extents.size() - 1; axis > 0; --axis) {
    isa.index.divide(positions, count, grid.extents[axis], digits.data());
    isa.index.advance(digits.data(), count, grid.strides[axis], offsets);
  }
  if (!grid.extents.empty()) isa.index.advance(positions, count, grid.strides[0], offsets);
}

}  // namespace tiebreak::highway
