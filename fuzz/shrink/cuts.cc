#include "fuzz/shrink/cuts.h"

#include <algorithm>

#include "fuzz/shrink/layout.h"
#include "reference/semantics/pool.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

constexpr int64_t kNone = Link::kNone;

Dims DataShape(const Case& c) {
  return Info(c.op).family == Family::kPool ? PooledInput(c)
                                            : c.attrs.shape.value_or(c.x().shape());
}

// What the index operand ranges over.
struct Addressing {
  size_t operand = 1;
  Dims axes;            // Of the data. An offset is row-major over them ...
  bool tuples = false;  // ... unless each has a component of its own.
};

std::optional<Addressing> AddressingOf(const Case& c) {
  const Dims shape = DataShape(c);
  const Dims all = Dims::Iota(shape.size());
  const size_t operand = Info(c.op).operands.front().role == Role::kIndex ? 0 : 1;
  if (operand >= c.inputs.size() || Info(c.op).operands[operand].role != Role::kIndex) return {};
  const Dims& indices = c.inputs[operand].shape();
  if (Info(c.op).attrs.Has(Attr::kAxis)) return {{operand, {NormalAxis(c.attrs.axis, all.size())}}};
  if (c.op == Op::kGatherNd || c.op == Op::kScatterNd || c.op == Op::kRavel) {
    const auto first = static_cast<int>(c.attrs.batch_dims);
    return {{operand, all.Sub(first, first + static_cast<int>(indices.back())), true}};
  }
  if (Info(c.op).family == Family::kPool) {
    if (c.attrs.pool_index == PoolIndex::kWindow) return {};
    return {{operand, all.From(c.attrs.pool_index == PoolIndex::kPlane ? 2 : 0)}};
  }
  if (c.op == Op::kUnravel || c.op == Op::kGlobalToLocal || c.attrs.index == IndexForm::kGlobal) {
    return {{operand, all}};
  }
  Addressing local{operand};
  for (const int64_t axis : all) {
    if (axis >= indices.size() || indices[axis] == 1) local.axes.push_back(axis);
  }
  return local;
}

struct Cut {
  int64_t first;
  int64_t count;

  // Where a position goes; one inside the cut goes to its edge.
  int64_t Moved(int64_t position, int64_t extent) const {
    return std::min(position - std::clamp<int64_t>(position - first, 0, count), extent - count - 1);
  }
};

// An offset into `extents`, after the cut on `axis`. It keeps its sign, and stays out of range if
// it was.
int64_t MovedOffset(int64_t index, const Dims& extents, int64_t axis, Cut cut) {
  const Dims smaller = extents.With(axis, extents[axis] - cut.count);
  const int64_t total = ElementCount(extents);
  const int64_t lost = total - ElementCount(smaller);
  // One that is far outside is likelier to matter for its own value, such as 2^32.
  if (std::abs(index / 2) > std::max<int64_t>(total, 60)) return index;
  if (index >= total || index < -total) return index >= 0 ? index - lost : index + lost;
  Dims coords = Unravel(index < 0 ? index + total : index, extents);
  coords[axis] = cut.Moved(coords[axis], extents[axis]);
  return Ravel(coords, smaller) - (index < 0 ? total - lost : 0);
}

void MoveIndices(Case& c, int64_t data_axis, Cut cut) {
  const std::optional<Addressing> addressing = AddressingOf(c);
  if (!addressing || !addressing->axes.Has(data_axis)) return;
  const Dims& axes = addressing->axes;
  const int64_t component = std::ranges::find(axes, data_axis) - axes.begin();
  Dims extents;
  for (const int64_t axis : axes) extents.push_back(DataShape(c)[axis]);
  Tensor& operand = c.inputs[addressing->operand];
  const Tensor moved = operand.RowMajorCopy();
  const bool tuples = addressing->tuples;
  for (int64_t i = tuples ? component : 0; i < moved.size(); i += tuples ? axes.size() : 1) {
    const int64_t index = moved.Flat(i).ToInt();
    moved.SetFlat(
        i, Scalar::FromInt(moved.dtype(), tuples ? MovedOffset(index, {extents[component]}, 0, cut)
                                                 : MovedOffset(index, extents, component, cut)));
  }
  operand = InLayoutOf(operand, moved);
}

// An operand that is shorter than the link loses what it has of the cut, but never all it has.
Tensor Without(const Tensor& tensor, int64_t axis, Cut cut) {
  const Dims& shape = tensor.shape();
  const int64_t first = std::min(cut.first, shape[axis]);
  const int64_t count = std::min({cut.count, shape[axis] - first, shape[axis] - 1});
  if (count <= 0) return tensor;
  const Tensor rest = Tensor::Uninitialized(tensor.dtype(), shape.With(axis, shape[axis] - count));
  const auto copy = [&](int64_t from, int64_t to, int64_t extent) {
    const Dims origin = Dims::Filled(shape.size(), 0);
    CopyElements(tensor.Slice(origin.With(axis, from), shape.With(axis, extent)),
                 rest.Slice(origin.With(axis, to), shape.With(axis, extent)));
  };
  copy(0, 0, first);
  copy(first + count, first, shape[axis] - first - count);
  return InLayoutOf(tensor, rest);
}

Tensor WithoutAxis(const Tensor& tensor, int axis) {
  Tensor squeezed =
      tensor.Reshaped(tensor.shape().Without(axis)).CopyWithStrides(tensor.strides().Without(axis));
  squeezed.set_placement(tensor.placement());
  return squeezed;
}

// Renumbers the attributes that name axes. False if one needs the dropped axis.
bool DropFromAttrs(Case& c, int axis, int rank) {
  Attrs& attrs = c.attrs;
  const auto renumbered = [&](int64_t named) {
    const int64_t normal = NormalAxis(named, rank);
    return normal - (normal > axis ? 1 : 0) - (named < 0 ? rank - 1 : 0);
  };
  if (Info(c.op).attrs.Has(Attr::kAxis)) {
    if (NormalAxis(attrs.axis, rank) == axis) return false;
    attrs.axis = renumbered(attrs.axis);
  }
  if (attrs.axes) {
    Dims kept;
    for (const int64_t named : *attrs.axes) {
      if (NormalAxis(named, rank) != axis) kept.push_back(renumbered(named));
    }
    attrs.axes = kept;
  }
  if (axis < attrs.batch_dims) --attrs.batch_dims;
  if (attrs.shape) attrs.shape = attrs.shape->Without(axis);
  for (Dims* list : {&attrs.window, &attrs.stride, &attrs.dilation, &attrs.padding.before,
                     &attrs.padding.after}) {
    if (!list->empty()) *list = list->Without(axis);
  }
  return true;
}

}  // namespace

std::vector<Link> LinksOf(const Case& c) {
  const int rank = DataShape(c).size();
  const Family family = Info(c.op).family;
  const size_t index_operand =
      family == Family::kOffsets ? 0 : std::min<size_t>(1, c.inputs.size() - 1);
  const int index_rank = c.inputs[index_operand].rank();
  const std::optional<Addressing> addressing = AddressingOf(c);
  const bool elements = c.op == Op::kGatherElements || c.op == Op::kScatterElements;
  const bool tuples = addressing && addressing->tuples;
  // Whether the indices have a shape of their own, rather than axes that match those of the data.
  const bool own_shape = tuples || c.op == Op::kGather || c.op == Op::kUnravel ||
                         (c.op == Op::kGatherOffsets && c.attrs.index == IndexForm::kGlobal);
  std::vector<Link> links;
  const auto add = [&](int64_t of_data, int64_t of_indices, int64_t of_updates) {
    const Dims axes =
        family == Family::kOffsets ? Dims{of_indices} : Dims{of_data, of_indices, of_updates};
    links.push_back({axes.Sub(0, static_cast<int>(c.inputs.size())), of_data});
  };
  if (elements) add(kNone, addressing->axes[0], addressing->axes[0]);
  for (int64_t axis = c.attrs.batch_dims; own_shape && axis < index_rank - (tuples ? 1 : 0);
       ++axis) {
    add(kNone, axis, axis);
  }
  for (int axis = 0; axis < rank; ++axis) {
    if (c.op == Op::kScatterNd && axis >= addressing->axes.size()) {
      add(axis, kNone, axis - addressing->axes.size() + index_rank - 1);
    } else if (elements    ? axis == addressing->axes[0]
               : own_shape ? axis >= c.attrs.batch_dims
                           : axis >= index_rank) {
      add(axis, kNone, kNone);
    } else {
      add(axis, axis, axis);
    }
  }
  return links;
}

int64_t ExtentOf(const Case& c, const Link& link) {
  if (link.data_axis != kNone) return DataShape(c)[link.data_axis];
  const auto* const axis =
      std::ranges::find_if(link.operand_axes, [](int64_t a) { return a != kNone; });
  return c.inputs[axis - link.operand_axes.begin()].shape()[*axis];
}

std::optional<Case> Remove(const Case& c, const Link& link, int64_t first, int64_t count) {
  Case cut = c;
  const int64_t axis = link.data_axis;
  const bool pooled = c.op == Op::kSample || c.op == Op::kDesample;
  if (axis != kNone) {
    MoveIndices(cut, axis, {first, count});
    if (c.attrs.shape || c.op == Op::kDesample) {
      cut.attrs.shape = DataShape(c).With(axis, DataShape(c)[axis] - count);
    }
  }
  for (int i = 0; i < link.operand_axes.size(); ++i) {
    if (link.operand_axes[i] == kNone || (pooled && (i == 1 || c.op == Op::kDesample))) continue;
    cut.inputs[i] = Without(cut.inputs[i], link.operand_axes[i], {first, count});
  }
  if (!pooled) return cut;
  try {
    const int64_t windows = Windows(PooledInput(cut), cut.attrs).output()[axis];
    const int64_t stride = c.attrs.stride.empty() ? 1 : c.attrs.stride[axis];
    const Cut gone{std::min(first / stride, windows), c.inputs[1].shape()[axis] - windows};
    for (size_t i = c.op == Op::kDesample ? 0 : 1; i < 2; ++i)
      cut.inputs[i] = Without(cut.inputs[i], axis, gone);
    // The target may not take a shape.
    if (!c.attrs.shape && cut.attrs.shape == Windows::DefaultInput(cut.x().shape(), cut.attrs)) {
      cut.attrs.shape.reset();
    }
  } catch (const InvalidCase&) {
    return std::nullopt;
  }
  return cut;
}

std::optional<Case> DropAxis(const Case& c, const Link& link) {
  Case dropped = c;
  if (link.data_axis != kNone) {
    if (!DropFromAttrs(dropped, static_cast<int>(link.data_axis), DataShape(c).size())) return {};
    const std::optional<Addressing> addressing = AddressingOf(c);
    if (addressing && addressing->tuples && addressing->axes.Has(link.data_axis)) {
      if (addressing->axes.size() == 1) return {};
      Tensor& tuples = dropped.inputs[addressing->operand];
      tuples = Without(tuples, tuples.rank() - 1, {link.data_axis - addressing->axes[0], 1});
    }
  } else if (c.op == Op::kGatherElements || c.op == Op::kScatterElements) {
    return {};
  }
  for (int i = 0; i < link.operand_axes.size(); ++i) {
    const int64_t axis = link.operand_axes[i];
    if (axis == kNone) continue;
    if (dropped.inputs[i].shape()[axis] != 1) return {};
    dropped.inputs[i] = WithoutAxis(dropped.inputs[i], static_cast<int>(axis));
  }
  return dropped;
}

std::optional<Case> RefitPooled(Case c) {
  if (c.op == Op::kArgmaxPool) return c;
  try {
    const Dims output = Windows(PooledInput(c), c.attrs).output();
    for (size_t i = c.op == Op::kDesample ? 0 : 1; i < 2; ++i) {
      const Tensor old = c.inputs[i];
      const Tensor fitted = Tensor::Zeros(old.dtype(), output);
      Dims common = output;
      for (int axis = 0; axis < common.size(); ++axis)
        common[axis] = std::min(output[axis], old.shape()[axis]);
      const Dims origin = Dims::Filled(common.size(), 0);
      CopyElements(old.Slice(origin, common), fitted.Slice(origin, common));
      c.inputs[i] = InLayoutOf(old, fitted);
    }
  } catch (const InvalidCase&) {
    return std::nullopt;
  }
  return c;
}

}  // namespace tiebreak
