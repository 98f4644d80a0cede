// Sliding windows as NNEF 1.0.5 defines them: over every axis, with any border mode.
#pragma once

#include <cstdint>
#include <optional>

#include "core/attrs/pool.h"
#include "core/dims.h"
#include "reference/semantics/evaluation.h"

namespace tiebreak {

class Windows {
 public:
  // Throws InvalidCase if the attributes do not fit `input`.
  Windows(const Dims& input, const PoolAttrs& attrs);
  // The input shape that desample assumes when it is given none.
  static Dims DefaultInput(const Dims& output, const PoolAttrs& attrs);

  const Dims& input() const { return input_; }
  const Dims& output() const { return output_; }
  const Dims& window() const { return window_; }
  const Dims& dilation() const { return dilation_; }
  const Padding& padding() const { return padding_; }

  // The input element under `cell` of the window at `at`. There is none in a constant or an
  // ignored border.
  std::optional<Dims> Source(const Dims& at, const Dims& cell) const;
  // Its coordinate on one axis, or kNowhere.
  int64_t SourceOn(int axis, int64_t at, int64_t cell) const {
    const int64_t position = PositionOn(axis, at, cell);
    return position >= 0 && position < input_[axis] ? position : InBorder(position, input_[axis]);
  }
  // The coordinate of the cell itself, which in a border lies outside the input.
  int64_t PositionOn(int axis, int64_t at, int64_t cell) const {
    return at * stride_[axis] + cell * dilation_[axis] - padding_.before[axis];
  }

 private:
  int64_t InBorder(int64_t position, int64_t extent) const;

  Dims input_;
  Dims output_;
  Dims window_;
  Dims stride_;
  Dims dilation_;
  Padding padding_;
  Border border_;
};

}  // namespace tiebreak
