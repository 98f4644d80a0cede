// argmax_pool, max_pool, sample and desample.
#include "reference/semantics/pool.h"

#include "reference/semantics/families.h"
#include "reference/semantics/order.h"
#include "reference/semantics/ravel.h"

namespace tiebreak {
namespace {

constexpr int kPlaneStart = 2;  // A plane is what follows the batch and channel axes.
constexpr int64_t kMaxWindowCells = int64_t{1} << 25;
constexpr int64_t kMaxCellVisits = int64_t{1} << 34;

// The first axis that a plane or tensor index covers.
int FirstIndexedAxis(const PoolAttrs& attrs) {
  return attrs.pool_index == PoolIndex::kPlane ? kPlaneStart : 0;
}

Windows WindowsOver(const Dims& input, const PoolAttrs& attrs) {
  const Windows windows(input, attrs);
  Require(input.size() >= FirstIndexedAxis(attrs), "a plane index needs batch and channel axes");
  for (int axis = 0; axis < FirstIndexedAxis(attrs); ++axis) {
    Require(windows.window()[axis] == 1 && (attrs.stride.empty() || attrs.stride[axis] == 1) &&
                windows.padding().before[axis] == 0 && windows.padding().after[axis] == 0,
            "a plane index needs window 1, stride 1 and no padding on axis ", axis);
  }
  return windows;
}

Tensors MaxPool(const Case& c, Evaluation& evaluation) {
  const auto& attrs = c.attrs.As<PoolAttrs>();
  const Windows windows = WindowsOver(c.x().shape(), attrs);
  const Dims none = Dims::Filled(c.x().rank(), 0);
  Require(attrs.pool_index == PoolIndex::kWindow || attrs.border != Border::kConstant ||
              windows.padding() == Padding{none, none},
          "a constant border has no ", attrs.pool_index, " index; use the border \"ignore\"");
  const int64_t cells = ElementCount(windows.window());
  RequireInput(cells <= kMaxWindowCells && ElementCount(windows.output()) <= kMaxCellVisits / cells,
               "pooling is limited to 2^25 cells in a window and 2^34 in all windows");
  const Tensor values = Tensor::Zeros(c.x().dtype(), windows.output());
  const Tensor indices = Tensor::Zeros(DType::kI64, windows.output());
  WindowCells competing(c, windows);
  for (int64_t next = 0; const Dims& at : Coordinates(windows.output())) {
    const int64_t window = next++;
    competing.MoveTo(at);
    if (competing.values().size() == 0) {
      evaluation.NoteError(Rule::kEmptyAxis, "the window at ", at, " covers only padding");
      continue;
    }
    const int64_t winner = Winner(competing.values(), Order{}, Tie::kFirst);
    values.SetFlat(window, competing.values().Flat(winner));
    indices.SetFlat(window, Scalar::FromInt(DType::kI64, competing.IndexOf(winner)));
  }
  return {values, indices};
}

// In place of a position: a cell of a constant border, which holds zero.
constexpr int64_t kConstantCell = -2;

// Calls `visit(window, position)` with the row-major position in the input that each window's index
// names. That is kNowhere if the index is out of range.
void Follow(const Case& c, const Windows& windows, Evaluation& evaluation, const auto& visit) {
  const auto& attrs = c.attrs.As<PoolAttrs>();
  const bool in_window = attrs.pool_index == PoolIndex::kWindow;
  const int first = FirstIndexedAxis(attrs);
  const int64_t count = ElementCount(in_window ? windows.window() : windows.input().From(first));
  const Dims strides = RowMajorStrides(windows.input());
  const auto position_of = [&](const Dims& at, int64_t index) {
    int64_t position = in_window ? 0 : index;
    for (int axis = 0; axis < first; ++axis) position += at[axis] * strides[axis];
    int64_t rest = index;
    for (int axis = at.size() - 1; in_window && axis >= 0; --axis) {
      const int64_t source = windows.SourceOn(axis, at[axis], rest % windows.window()[axis]);
      if (source == kNowhere) {
        if (attrs.border == Border::kConstant) return kConstantCell;
        evaluation.NoteError(Rule::kOutOfRange, "index ", index, " of the window at ", at,
                             " is out of range: it points into an ignored border");
        return kNowhere;
      }
      position += source * strides[axis];
      rest /= windows.window()[axis];
    }
    return position;
  };
  for (int64_t window = 0; const Dims& at : Coordinates(windows.output())) {
    const auto index = evaluation.Resolve(c.inputs[1].Flat(window), count);
    visit(window++, index ? position_of(at, *index) : kNowhere);
  }
}

Tensor Sample(const Case& c, Evaluation& evaluation) {
  const Tensor& x = c.x();
  const Windows windows = WindowsOver(x.shape(), c.attrs.As<PoolAttrs>());
  Require(c.inputs[1].shape() == windows.output(), "indices ", c.inputs[1].shape(),
          " must have the pooled shape ", windows.output());
  Tensor result = Tensor::Zeros(x.dtype(), windows.output());
  Follow(c, windows, evaluation, [&](int64_t window, int64_t position) {
    if (position == kConstantCell) return;
    result.SetFlat(window, position == kNowhere ? evaluation.Missing(x.dtype()) : x.Flat(position));
  });
  return result;
}

}  // namespace

Dims PooledInput(const Case& c) {
  const auto& attrs = c.attrs.As<PoolAttrs>();
  if (c.op != Op::kDesample) return c.x().shape();
  return attrs.shape ? *attrs.shape : Windows::DefaultInput(c.x().shape(), attrs);
}

WindowCells::WindowCells(const Case& c, const Windows& windows)
    : x_(c.x()),
      attrs_(c.attrs.As<PoolAttrs>()),
      windows_(windows),
      at_(Dims::Filled(x_.rank(), -1)),
      cells_(x_.rank() + 1, std::vector<Cell>(1)),
      storage_(Tensor::Uninitialized(x_.dtype(), {ElementCount(windows.window())})),
      values_(storage_) {
  if (x_.size() == 0) return;
  const bool in_window = attrs_.pool_index == PoolIndex::kWindow;
  index_strides_ = RowMajorStrides(x_.shape());
  Dims steps = windows.dilation();
  Dims index_steps = windows.dilation();
  for (int axis = 0; axis < x_.rank(); ++axis) {
    if (in_window || axis < FirstIndexedAxis(attrs_)) index_strides_[axis] = 0;
    // A window that never fits is never viewed, and its steps could overflow.
    if (windows.dilation()[axis] * (windows.window()[axis] - 1) >= x_.shape()[axis]) return;
    steps[axis] *= windows.window()[axis] > 1 ? x_.strides()[axis] : 0;
    index_steps[axis] *= index_strides_[axis];
  }
  view_ = {x_.dtype(), windows.window(), steps, x_.origin()};
  index_steps_ = {windows.window(), in_window ? RowMajorStrides(windows.window()) : index_steps};
}

bool WindowCells::MoveView(const Dims& at) {
  int64_t offset = 0;
  first_index_ = 0;
  for (int axis = 0; axis < at.size(); ++axis) {
    const int64_t first = windows_.PositionOn(axis, at[axis], 0);
    const int64_t last = windows_.PositionOn(axis, at[axis], windows_.window()[axis] - 1);
    if (first < 0 || last >= x_.shape()[axis]) return false;
    offset += first * x_.strides()[axis];
    first_index_ += first * index_strides_[axis];
  }
  view_.MoveTo(x_.origin() + offset * SizeOf(x_.dtype()));
  return true;
}

void WindowCells::AddAxis(int axis, int64_t at) {
  const int64_t window = windows_.window()[axis];
  const int64_t stride = x_.strides()[axis];
  const bool ignored = attrs_.border == Border::kIgnore;
  const bool in_window = attrs_.pool_index == PoolIndex::kWindow;
  const int64_t places = in_window ? window : x_.shape()[axis];
  const bool indexed = axis >= FirstIndexedAxis(attrs_);
  std::vector<Cell>& cells = cells_[axis + 1];
  cells.resize(cells_[axis].size() * window);
  auto next = cells.begin();
  for (const Cell outer : cells_[axis]) {
    for (int64_t cell = 0; cell < window; ++cell) {
      const int64_t source = windows_.SourceOn(axis, at, cell);
      if (source == kNowhere && ignored) continue;
      *next++ = {outer.offset + source * stride,
                 indexed ? outer.index * places + (in_window ? cell : source) : 0,
                 outer.inside && source != kNowhere};
    }
  }
  cells.erase(next, cells.end());
}

void WindowCells::MoveTo(const Dims& at) {
  in_place_ = MoveView(at);
  if (in_place_) return;
  bool moved = false;
  for (int axis = 0; axis < at.size(); ++axis) {
    moved |= std::exchange(at_[axis], at[axis]) != at[axis];
    if (moved) AddAxis(axis, at[axis]);
  }
  if (values_.size() != std::ssize(cells_.back()))
    values_ = storage_.Slice({0}, {std::ssize(cells_.back())});
  WithType(x_.dtype(), [x = x_.origin(), value = storage_.origin(), this](auto type) {
    for (int64_t position = 0; const Cell cell : cells_.back()) {
      (cell.inside ? Scalar::Load(type, x + cell.offset * SizeOf(type)) : Scalar{type, 0})
          .Store(value + position++ * SizeOf(type));
    }
  });
}

Scatter ResolveDesample(const Case& c, Evaluation& evaluation) {
  const Tensor& x = c.x();
  const Dims shape = PooledInput(c);
  ByteCount(x.dtype(), shape);
  const Windows windows = WindowsOver(shape, c.attrs.As<PoolAttrs>());
  Require(x.shape() == windows.output() && c.inputs[1].shape() == windows.output(), "x ", x.shape(),
          " and indices ", c.inputs[1].shape(), " must have the pooled shape ", windows.output());
  Scatter scatter{Tensor::Zeros(x.dtype(), shape), Reduction::kAdd, x};
  scatter.targets.reserve(x.size());
  Follow(c, windows, evaluation, [&](int64_t, int64_t position) {
    scatter.targets.push_back(position == kConstantCell ? kNowhere : position);
  });
  return scatter;
}

Tensors EvaluatePool(const Case& c, Evaluation& evaluation) {
  switch (c.op) {
    case Op::kArgmaxPool:
      return {MaxPool(c, evaluation).back()};
    case Op::kMaxPool:
      return MaxPool(c, evaluation);
    case Op::kSample:
      return {Sample(c, evaluation)};
    default:
      return {Apply(ResolveDesample(c, evaluation), evaluation)};
  }
}

}  // namespace tiebreak
