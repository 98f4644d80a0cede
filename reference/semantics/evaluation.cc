#include "reference/semantics/evaluation.h"

namespace tiebreak {

std::optional<int64_t> Evaluation::ResolveUnusual(Scalar index, int64_t extent) {
  int64_t position = index.ToInt();
  if (position < 0) {
    Note(Rule::kNegativeIndex);
    if (reading_.wrap_negative) position += extent;
  }
  if (position >= 0 && position < extent) return position;
  NoteError(Rule::kOutOfRange, "index ", index, " is out of range for ", extent, " elements");
  strays_.Add(position == -1       ? Stray::kJustBelow
              : position < 0       ? Stray::kFarBelow
              : position == extent ? Stray::kJustAbove
                                   : Stray::kFarAbove);
  if (reading_.stray == Choice::kClamp && extent > 0) return position < 0 ? 0 : extent - 1;
  return std::nullopt;
}

std::optional<int64_t> Evaluation::Resolve(const Tensor& tuples, int64_t n, const Dims& extents) {
  int64_t offset = 0;
  bool complete = true;
  for (int axis = 0; axis < extents.size(); ++axis) {
    const auto position = Resolve(tuples.Flat(n * extents.size() + axis), extents[axis]);
    complete &= position.has_value();
    offset = offset * extents[axis] + position.value_or(0);
  }
  return complete ? std::optional(offset) : std::nullopt;
}

void Evaluation::NoteOverflow(DType dtype, int64_t index) {
  NoteError(Rule::kIndexOverflow, "index ", index, " does not fit in ", dtype);
}

Scalar Evaluation::Missing(DType dtype) const {
  if (reading_.stray != Choice::kFill) return {dtype, 0};
  if (IsFloat(dtype)) return Scalar::QuietNaN(dtype);
  return IsSigned(dtype) ? Scalar::Lowest(dtype) : Scalar::Highest(dtype);
}

int NormalAxis(int64_t axis, int rank) {
  Require(axis >= -rank && axis < rank, "axis ", axis, " is out of range for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims NormalAxes(const std::optional<Dims>& axes, int rank) {
  if (!axes) return Dims::Iota(rank);
  Dims normal;
  for (const int64_t axis : *axes) {
    Require(!normal.Has(NormalAxis(axis, rank)), "axis ", axis, " is repeated in ", *axes);
    normal.push_back(NormalAxis(axis, rank));
  }
  return normal;
}

}  // namespace tiebreak
