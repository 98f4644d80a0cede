// The parts of the pooling reference that the judge needs too.
#pragma once

#include <cstdint>
#include <vector>

#include "reference/semantics/evaluation.h"
#include "reference/semantics/ravel.h"
#include "reference/semantics/scatter.h"
#include "reference/semantics/windows.h"

namespace tiebreak {

inline constexpr Ops kMaxPoolOps{Op::kArgmaxPool, Op::kMaxPool};

// The shape that the windows slide over: that of x, or of the result for desample.
Dims PooledInput(const Case& c);

// The cells of one window that compete, in row-major order, and the index that names each.
class WindowCells {
 public:
  // Both must outlive it.
  WindowCells(const Case& c, const Windows& windows);

  // To the window at `at`. That overwrites the values of the one before.
  void MoveTo(const Dims& at);
  const Tensor& values() const { return in_place_ ? view_ : values_; }
  int64_t IndexOf(int64_t cell) const {
    return in_place_ ? first_index_ + index_steps_[cell] : cells_.back()[cell].index;
  }

 private:
  struct Cell {
    int64_t offset = 0;  // From the origin of x.
    int64_t index = 0;
    bool inside = true;  // Otherwise it lies in a constant border.
  };

  bool MoveView(const Dims& at);
  void AddAxis(int axis, int64_t at);

  const Tensor& x_;
  const PoolAttrs& attrs_;
  const Windows& windows_;

  // A window that meets no border is a view of x.
  bool in_place_ = false;
  Tensor view_;
  Dims index_strides_;  // What a step along each axis of x adds to an index.
  Spacing index_steps_;
  int64_t first_index_ = 0;

  // Any other is a copy.
  Dims at_;
  std::vector<std::vector<Cell>> cells_;  // Over no axis, the first, the first two, and so on.
  Tensor storage_;
  Tensor values_;
};

// desample is a scatter that adds into zeros.
Scatter ResolveDesample(const Case& c, Evaluation& evaluation);

}  // namespace tiebreak
