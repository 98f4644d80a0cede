#include "targets/highway/grid.h"

namespace tiebreak::highway {

AxisMask CheckedAxes(const std::optional<Dims>& axes, int rank) {
  if (!axes) return (1U << rank) - 1;
  AxisMask mask = 0;
  for (const int64_t axis : *axes) {
    const AxisMask bit = 1U << CheckedAxis(axis, rank);
    Require((mask & bit) == 0, "axis ", axis, " is repeated");
    mask |= bit;
  }
  return mask;
}

AxisMask MarkedAxes(const Dims& shape, const Dims& offsets) {
  bool fits = offsets.size() <= shape.size();
  AxisMask kept = 0;
  for (int axis = 0; fits && axis < offsets.size(); ++axis) {
    if (offsets[axis] == 1) continue;
    fits = offsets[axis] == shape[axis];
    kept |= 1U << axis;
  }
  Require(fits, "offsets of shape ", offsets, " do not fit ", shape);
  return ~kept;
}

Grid Grid::Of(const Tensor& tensor) {
  Grid grid{tensor.shape(), tensor.strides()};
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.size() == 0 || grid.extents[axis] == 1) grid.strides[axis] = 0;
    if (grid.strides[axis] < 0) grid.origin -= grid.strides[axis] * (grid.extents[axis] - 1);
  }
  return grid;
}

Grid Grid::Axes(AxisMask wanted) const {
  Grid part;
  for (int axis = 0; axis < extents.size(); ++axis) {
    if ((wanted >> axis & 1) == 0) continue;
    part.extents.push_back(extents[axis]);
    part.strides.push_back(strides[axis]);
  }
  return part;
}

Dims Grid::CoordsAt(int64_t number) const {
  Dims coords = RowMajorStrides(extents);
  for (int64_t& entry : coords) {
    const int64_t stride = entry;
    entry = number / stride;
    number -= entry * stride;
  }
  return coords;
}

Grid Grid::Merged() const {
  Grid merged{{1}, {1}, origin};
  for (int axis = 0; axis < extents.size(); ++axis) {
    const int last = merged.extents.size() - 1;
    if (extents[axis] == 1) continue;
    if (merged.extents[last] == 1 || merged.strides[last] == extents[axis] * strides[axis]) {
      merged.extents[last] *= extents[axis];
      merged.strides[last] = strides[axis];
    } else {
      merged.extents.push_back(extents[axis]);
      merged.strides.push_back(strides[axis]);
    }
  }
  return merged;
}

}  // namespace tiebreak::highway
