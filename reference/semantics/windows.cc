#include "reference/semantics/windows.h"

#include <algorithm>
#include <string_view>
#include <tuple>

#include "core/attrs/padding.h"

namespace tiebreak {
namespace {

// Keeps every product of two attributes, and their sums, inside 64 bits.
constexpr int64_t kLargestAttribute = int64_t{1} << 29;

// An empty list stands for `least` on every axis.
Dims PerAxis(const Dims& values, int rank, int64_t least, std::string_view name) {
  if (values.empty()) return Dims::Filled(rank, least);
  Require(values.size() == rank, name, " ", values, " needs one entry for each of ", rank, " axes");
  for (const int64_t value : values) {
    Require(value >= least && value <= kLargestAttribute, name, " ", values, " must lie between ",
            least, " and 2^29");
  }
  return values;
}

// Mirrors about the edge elements, or with `even` about the edges themselves.
int64_t Mirror(int64_t position, int64_t extent, bool even) {
  const int64_t period = even ? 2 * extent : std::max<int64_t>(2 * extent - 2, 1);
  const int64_t phase = (position % period + period) % period;
  return phase < extent ? phase : period - phase - (even ? 1 : 0);
}

}  // namespace

Windows::Windows(const Dims& input, const PoolAttrs& attrs)
    : input_(input),
      output_(input),
      window_(PerAxis(attrs.window, input.size(), 1, "window")),
      stride_(PerAxis(attrs.stride, input.size(), 1, "stride")),
      dilation_(PerAxis(attrs.dilation, input.size(), 1, "dilation")),
      padding_{PerAxis(attrs.padding.before, input.size(), 0, "padding"),
               PerAxis(attrs.padding.after, input.size(), 0, "padding")},
      border_(attrs.border) {
  Require(attrs.window.size() == input.size(), "window needs one entry for each axis of ", input);
  for (int axis = 0; axis < input.size(); ++axis) {
    if (input[axis] == 0) continue;  // An empty axis has no windows.
    const int64_t reach = (window_[axis] - 1) * dilation_[axis] + 1;
    if (attrs.padding.before.empty()) {
      std::tie(padding_.before[axis], padding_.after[axis]) =
          AutomaticPadding(input[axis], stride_[axis], reach);
    }
    const int64_t padded = padding_.before[axis] + input[axis] + padding_.after[axis];
    Require(reach <= padded, "the window is larger than the padded input on axis ", axis);
    output_[axis] = (padded - reach) / stride_[axis] + 1;
  }
}

Dims Windows::DefaultInput(const Dims& output, const PoolAttrs& attrs) {
  const Windows checked(Dims::Filled(output.size(), 0), attrs);
  Dims input = output;
  for (int axis = 0; axis < output.size(); ++axis) {
    if (output[axis] == 0) continue;
    const int64_t reach = (checked.window_[axis] - 1) * checked.dilation_[axis] + 1;
    input[axis] = attrs.padding.before.empty()
                      ? output[axis] * checked.stride_[axis]
                      : (output[axis] - 1) * checked.stride_[axis] + reach -
                            checked.padding_.before[axis] - checked.padding_.after[axis];
  }
  return input;
}

std::optional<Dims> Windows::Source(const Dims& at, const Dims& cell) const {
  Dims source = at;
  for (int axis = 0; axis < at.size(); ++axis) {
    source[axis] = SourceOn(axis, at[axis], cell[axis]);
    if (source[axis] == kNowhere) return std::nullopt;
  }
  return source;
}

int64_t Windows::InBorder(int64_t position, int64_t extent) const {
  if (border_ == Border::kConstant || border_ == Border::kIgnore) return kNowhere;
  if (border_ == Border::kReplicate) return position < 0 ? 0 : extent - 1;
  return Mirror(position, extent, border_ == Border::kReflectEven);
}

}  // namespace tiebreak
