// argmax_pool, max_pool, sample and desample.
#include <algorithm>

#include "fuzz/generate/common/indices.h"
#include "fuzz/generate/common/limited.h"
#include "fuzz/generate/common/malformed.h"
#include "fuzz/generate/common/model_rows.h"
#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/common/values.h"
#include "fuzz/generate/common/workload_shapes.h"
#include "fuzz/generate/families.h"
#include "fuzz/shrink/layout.h"
#include "fuzz/shrink/shrinker.h"
#include "reference/semantics/pool.h"
#include "reference/semantics/ravel.h"

namespace tiebreak::generate {
namespace {

constexpr int kFirstSpatialAxis = 2;

struct AxisGeometry {
  int64_t window = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;
  int64_t after = 0;

  int64_t reach() const { return (window - 1) * dilation + 1; }
  int64_t Outputs(int64_t extent) const { return (before + extent + after - reach()) / stride + 1; }
};

// Each is drawn on its own, then cut back until the window fits and the visits per element are
// within `work`.
AxisGeometry DrawAxis(Context& in, int64_t extent, bool padded, int64_t& work) {
  Draw& draw = in.attrs;
  AxisGeometry axis;
  axis.window = draw.OneIn(8) ? draw.Pick<int64_t>({extent, DrawExtent(in.extents, extent)})
                              : draw.Pick({1, 2, 2, 2, 3, 3, 4, 5});
  axis.window = std::max<int64_t>(axis.window, 1);
  if (in.Takes(Attr::kStride)) axis.stride = draw.Pick<int64_t>({1, 1, 2, 2, 3, axis.window});
  if (in.Takes(Attr::kDilation)) axis.dilation = draw.Pick({1, 1, 1, 2, 2, 3});
  if (padded) {
    const int64_t most = std::min<int64_t>(draw.OneIn(6) ? axis.reach() : axis.window / 2, 6);
    axis.before = draw.Between(0, most);
    axis.after = draw.OneIn(2) ? axis.before : draw.Between(0, most);
  }
  const int64_t span = std::max<int64_t>(axis.before + extent + axis.after, 1);
  if (axis.reach() > span) axis.window = (span - 1) / axis.dilation + 1;
  if (axis.window > work * axis.stride) {
    if (in.Takes(Attr::kStride) && axis.window > 5) axis.stride = axis.window;
    axis.window = std::min(axis.window, work * axis.stride);
  }
  work = std::max<int64_t>(work * axis.stride / std::max(axis.window, axis.stride), 1);
  return axis;
}

void DrawGeometry(Context& in, const Dims& shape, int first_pooled, PoolAttrs& attrs) {
  const bool automatic = !in.Takes(Attr::kPadding) || in.attrs.OneIn(8);
  const bool unpadded =
      automatic || in.attrs.OneIn(3) ||
      (attrs.pool_index != PoolIndex::kWindow && attrs.border == Border::kConstant);
  int64_t work = in.room > 4096 ? 4 : 12;
  int64_t size = ElementCount(shape);
  for (int i = 0; i < shape.size(); ++i) {
    const bool padded =
        !unpadded && size / std::max<int64_t>(shape[i], 1) * (shape[i] + 12) <= 4 * in.limit;
    const AxisGeometry axis =
        i < first_pooled ? AxisGeometry{} : DrawAxis(in, shape[i], padded, work);
    if (shape[i] > 0) size = size / shape[i] * std::max(shape[i], axis.Outputs(shape[i]));
    attrs.window.push_back(axis.window);
    if (in.Takes(Attr::kStride)) attrs.stride.push_back(axis.stride);
    if (in.Takes(Attr::kDilation)) attrs.dilation.push_back(axis.dilation);
    if (automatic) continue;
    attrs.padding.before.push_back(axis.before);
    attrs.padding.after.push_back(axis.after);
  }
}

// The windows of convolutional networks, over the planes of [batch, channels, height, width].
bool DrawUsualGeometry(Context& in, const Dims& shape, PoolAttrs& attrs) {
  const auto [window, stride, pad] = in.attrs.Weighted<std::array<int64_t, 3>>({{{2, 2, 0}, 8},
                                                                                {{3, 2, 1}, 8},
                                                                                {{3, 2, 0}, 2},
                                                                                {{3, 1, 1}, 2},
                                                                                {{2, 1, 0}, 1},
                                                                                {{3, 3, 0}, 1},
                                                                                {{5, 1, 2}, 1}});
  const bool can_pad = attrs.pool_index == PoolIndex::kWindow || attrs.border != Border::kConstant;
  if (in.Unusual(in.attrs, 4) || std::min(shape[2], shape[3]) + 2 * pad < window ||
      !in.Takes(Attr::kPadding) || (pad > 0 && !can_pad))
    return false;
  attrs.window = {1, 1, window, window};
  if (in.Takes(Attr::kStride)) attrs.stride = {1, 1, stride, stride};
  if (in.Takes(Attr::kDilation)) attrs.dilation = {1, 1, 1, 1};
  attrs.padding = {{0, 0, pad, pad}, {0, 0, pad, pad}};
  return true;
}

Dims DrawFeatureMaps(Context& in) {
  const Sizes& sizes = in.workload->sizes;
  Dims shape{sizes.outer, sizes.count, sizes.length, sizes.inner};
  while (ElementCount(shape) > in.most) *std::ranges::max_element(shape) /= 2;
  return WithinExtents(in, shape, 3);
}

bool OverPlanes(const Dims& window) {
  return window.size() > kFirstSpatialAxis && window[0] == 1 && window[1] == 1;
}

int DrawPoolRank(Context& in, const PoolAttrs& declared, bool planes) {
  const int listed = std::max({declared.window.size(), declared.stride.size(),
                               declared.dilation.size(), declared.padding.before.size()});
  if (listed > 0) return listed;
  if (in.workload && !in.Unusual(in.attrs, 6)) return AllowedRank(in, 4, 0);
  if (!planes) return DrawRank(in, 0);
  return AllowedRank(in, kFirstSpatialAxis + in.attrs.Weighted({{1, 3}, {2, 4}, {3, 1}}), 0);
}

// Takes on the declared lists, and lengthens any axis that is too short for a window.
void FitDeclaredWindows(Context& in, PoolAttrs& attrs, Dims& shape) {
  // The geometry was drawn for these two.
  const auto modes = std::pair(attrs.border, attrs.pool_index);
  attrs = Restricted(in, attrs);
  std::tie(attrs.border, attrs.pool_index) = modes;
  const bool dilated = attrs.dilation.size() == shape.size();
  for (int axis = 0; axis < std::min(shape.size(), attrs.window.size()); ++axis) {
    const int64_t reach = (attrs.window[axis] - 1) * (dilated ? attrs.dilation[axis] : 1) + 1;
    if (shape[axis] > 0 && shape[axis] < reach && in.domain.Find(Attr::kWindow) != nullptr)
      shape[axis] += reach - 1;
  }
  static_cast<void>(Windows(shape, attrs));  // It throws if they do not go together.
}

PoolAttrs DrawModes(Context& in) {
  PoolAttrs attrs;
  if (in.Takes(Attr::kIndex)) {
    const Choice choice = in.attrs.Pick(in.rules[Rule::kPoolIndex]);
    attrs.pool_index = choice == Choice::kWindow  ? PoolIndex::kWindow
                       : choice == Choice::kPlane ? PoolIndex::kPlane
                                                  : PoolIndex::kTensor;
  }
  if (!in.Takes(Attr::kBorder)) return attrs;
  using enum Border;
  if (in.plain()) return {.border = kIgnore, .pool_index = attrs.pool_index};
  // A constant border has no plane or tensor index.
  attrs.border =
      attrs.pool_index == PoolIndex::kWindow && (!in.workload || in.Unusual(in.attrs, 2))
          ? in.attrs.Weighted<Border>(
                {{kConstant, 3}, {kIgnore, 3}, {kReplicate, 1}, {kReflect, 1}, {kReflectEven, 1}})
          : in.attrs.Weighted<Border>(
                {{kIgnore, 21}, {kReplicate, 1}, {kReflect, 1}, {kReflectEven, 1}});
  return attrs;
}

Tensor DrawPoolIndices(Context& in, const PoolAttrs& attrs, const Windows& windows) {
  const Dims& output = windows.output();
  if (attrs.pool_index != PoolIndex::kWindow) {
    const int first = attrs.pool_index == PoolIndex::kPlane ? kFirstSpatialAxis : 0;
    const int64_t extent = ElementCount(windows.input().From(first));
    const Tensor positions = DrawPositions(in, ElementCount(output.Sub(0, first)),
                                           ElementCount(output.From(first)), extent);
    return AsIndices(in, positions.Reshaped(output), {extent});
  }
  const int64_t cells = ElementCount(attrs.window);
  const Tensor positions = DrawPositions(in, 1, ElementCount(output), cells).Reshaped(output);
  if (attrs.border != Border::kIgnore) return AsIndices(in, positions, {cells});
  // An ignored border cannot be pointed at, so such an index moves on to the next cell inside.
  for (const Dims& at : Coordinates(output)) {
    int64_t cell = positions.At(at).ToInt();
    for (int64_t tries = cells; tries > 0 && !windows.Source(at, Unravel(cell, attrs.window));
         --tries) {
      cell = (cell + 1) % cells;
    }
    positions.Set(at, Scalar::FromInt(DType::kI64, cell));
  }
  return AsIndices(in, positions, {cells});
}

// A smaller stride under a long window is simpler, but can take minutes to check.
constexpr double kQuickVisits = 1 << 20;

double Visits(const Case& c) try {
  if (!kMaxPoolOps.Has(c.op)) return 0;
  return static_cast<double>(
             ElementCount(Windows(c.x().shape(), c.attrs.As<PoolAttrs>()).output())) *
         static_cast<double>(ElementCount(c.attrs.As<PoolAttrs>().window));
} catch (const InvalidCase&) {
  return 0;  // It is refused at once.
}

// Fits the operands of sample and desample to a changed window, keeping their leading parts.
std::optional<Case> RefitPooled(Case c) {
  if (kMaxPoolOps.Has(c.op)) return c;
  try {
    const Dims output = Windows(PooledInput(c), c.attrs.As<PoolAttrs>()).output();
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

template <class Edit>
bool Attempt(Shrinker& shrinker, const Edit& edit) {
  Case c = shrinker.best();
  edit(c.attrs.As<PoolAttrs>());
  if (c.attrs == shrinker.best().attrs) return false;
  const std::optional<Case> refitted = RefitPooled(c);
  return refitted && Visits(*refitted) <= std::max(Visits(shrinker.best()), kQuickVisits) &&
         shrinker.Try(*refitted);
}

void ShrinkWindows(Shrinker& shrinker) {
  Attempt(shrinker, [](PoolAttrs& attrs) { attrs.border = Border::kConstant; });
  const Dims input = PooledInput(shrinker.best());
  Attempt(shrinker, [&](PoolAttrs& attrs) {
    if (shrinker.best().op == Op::kDesample) attrs.shape = input;
  });
  // Automatic padding would shift with every other change.
  Attempt(shrinker, [&](PoolAttrs& attrs) { attrs.padding = Windows(input, attrs).padding(); });
  Attempt(shrinker,
          [](PoolAttrs& attrs) { attrs.border = std::min(attrs.border, Border::kIgnore); });
  for (size_t list = 0; list < 5; ++list) {
    const int64_t least = list < 2 ? 0 : 1;
    const auto lower = [&](int axis, int64_t divisor) {
      return Attempt(shrinker, [&](PoolAttrs& attrs) {
        Dims& values = *std::array{&attrs.padding.before, &attrs.padding.after, &attrs.stride,
                                   &attrs.dilation, &attrs.window}[list];
        if (!values.empty())
          values[axis] = std::max(least, std::min(values[axis] / divisor, values[axis] - 1));
      });
    };
    for (int axis = 0; axis < input.size(); ++axis) {
      while (lower(axis, INT64_MAX) || lower(axis, 2) || lower(axis, 1)) {
      }
    }
  }
}

// The pooled operands lose the windows that went with the positions cut out of the input.
std::optional<Case> RemoveWindows(const Case& c, const Structure& structure, int64_t axis,
                                  Cut cut) try {
  const bool desample = c.op == Op::kDesample;
  Case rest = RemoveLinked(c, structure, {{desample ? Link::kNone : axis, Link::kNone}, axis}, cut);
  auto& attrs = rest.attrs.As<PoolAttrs>();
  if (desample) attrs.shape = structure.shape.With(axis, structure.shape[axis] - cut.count);
  const int64_t windows = Windows(PooledInput(rest), attrs).output()[axis];
  const int64_t stride = attrs.stride.empty() ? 1 : attrs.stride[axis];
  const Cut gone{std::min(cut.first / stride, windows), c.inputs[1].shape()[axis] - windows};
  for (size_t i = desample ? 0 : 1; i < 2; ++i)
    rest.inputs[i] = Without(rest.inputs[i], axis, gone);
  // The target may not take a shape.
  if (!c.attrs.shape() && attrs.shape == Windows::DefaultInput(rest.x().shape(), attrs))
    attrs.shape.reset();
  return rest;
} catch (const InvalidCase&) {
  return std::nullopt;  // A window no longer fits.
}

class PoolFamily : public Generator {
 public:
  Case Generate(Context& in) const override {
    const PoolAttrs declared = Restricted(in, DrawModes(in));
    Case c(in.op, PoolAttrs{.border = declared.border, .pool_index = declared.pool_index});
    auto& attrs = c.attrs.As<PoolAttrs>();
    // Batch and channel axes come first, as most systems have it, or every axis is pooled.
    const PoolIndex index = attrs.pool_index;
    const bool planes = index == PoolIndex::kPlane || OverPlanes(declared.window) || in.workload ||
                        !in.attrs.OneIn(index == PoolIndex::kWindow ? 2 : 8);
    const int rank = DrawPoolRank(in, declared, planes);
    Require(index != PoolIndex::kPlane || rank >= kFirstSpatialAxis,
            "a plane index needs batch and channel axes");
    const int first_pooled = planes && rank > kFirstSpatialAxis ? kFirstSpatialAxis : 0;
    const bool maps = in.workload && !in.shape && rank == 4;
    Dims shape =
        maps ? DrawFeatureMaps(in) : DrawShape(in, rank, Dims::Iota(rank).From(first_pooled));
    if (!maps || !DrawUsualGeometry(in, shape, attrs)) DrawGeometry(in, shape, first_pooled, attrs);
    if (!in.domain.attrs.empty()) FitDeclaredWindows(in, attrs, shape);
    if (kMaxPoolOps.Has(in.op)) {
      // A pattern of a workload spans a plane.
      const int first = maps ? kFirstSpatialAxis : std::max(rank - 1, 0);
      const Tensor rows = DrawData(in, ElementCount(shape.Sub(0, first)),
                                   ElementCount(shape.From(first)), Direction::kMax);
      c.inputs = {rows.Reshaped(shape)};
      return c;
    }
    const bool desample = in.op == Op::kDesample;
    Windows windows(shape, attrs);
    if (desample) {
      const Dims implied = Windows::DefaultInput(windows.output(), attrs);
      const bool usable = std::ranges::all_of(implied, [](int64_t extent) { return extent > 0; }) &&
                          ElementCount(implied) <= in.limit;
      if (in.Takes(Attr::kShape) && (!usable || !in.attrs.OneIn(4))) attrs.shape = shape;
      if (!attrs.shape) {
        // Without padding, the implied input has no negative extent.
        const Dims none = in.Takes(Attr::kPadding) ? Dims::Filled(rank, 0) : Dims{};
        if (!usable) attrs.padding = {none, none};
        windows = Windows(Windows::DefaultInput(windows.output(), attrs), attrs);
      }
    }
    const Dims& data = desample ? windows.output() : shape;
    const Tensor x = desample && in.values.OneIn(2) ? DrawIntegers(in.values, in.dtype, data, 1, 9)
                                                    : DrawPayload(in.values, in.dtype, data);
    c.inputs = {x, DrawPoolIndices(in, attrs, windows)};
    return c;
  }

  Usage UsageOf(Op op) const override {
    constexpr int64_t kBatch = Usage::kBatch;
    const bool max = kMaxPoolOps.Has(op);
    return {.counted = Counted::kChannels,
            .has_value_patterns = max,
            .has_index_patterns = !max,
            .models = {{kBatch, 112, 112, 64},
                       {kBatch, 224, 224, 64},
                       {kBatch, 56, 56, 64},
                       {kBatch, 56, 56, 128},
                       {kBatch, 55, 55, 96},
                       {kBatch, 28, 28, 256},
                       {kBatch, 14, 14, 512},
                       {kBatch, 32, 32, 32},
                       {kBatch, 20, 20, 256}},
            .cost = {40, 0}};
  }

  Sizes Measure(const Case& c) const override {
    const Dims shape = PooledInput(c);
    if (shape.size() != 4) return Generator::Measure(c);
    return {shape[0], shape[2], shape[3], shape[1]};
  }
  // The windows reach to the end.
  int64_t Farthest(const Case& c, const Tensors&) const override { return Measure(c).length - 1; }

  bool Malform(Draw& draw, Attr attr, Case& c) const override {
    auto& attrs = c.attrs.As<PoolAttrs>();
    if (auto* const list = c.attrs.Find<Dims>(attr)) MalformList(draw, *list, {0, -1, INT64_MAX});
    if (attr == Attr::kPadding) {
      attrs.padding.before = attrs.padding.after =
          Dims::Filled(static_cast<int>(draw.Between(1, 4)), -1);
    }
    if (attr == Attr::kBorder) attrs.border = Border::kConstant;
    if (attr == Attr::kIndex) attrs.pool_index = PoolIndex::kPlane;
    return attr != Attr::kShape;
  }

  Structure StructureOf(const Case& c) const override {
    Structure structure = MatchingAxes(c, PooledInput(c));
    const PoolIndex index = c.attrs.As<PoolAttrs>().pool_index;
    if (!kMaxPoolOps.Has(c.op) && index != PoolIndex::kWindow) {
      const int first = index == PoolIndex::kPlane ? kFirstSpatialAxis : 0;
      structure.addressing = {1, Dims::Iota(structure.shape.size()).From(first)};
    }
    return structure;
  }

  std::optional<Case> Remove(const Case& c, const Link& link, Cut cut) const override {
    if (kMaxPoolOps.Has(c.op)) return Generator::Remove(c, link, cut);
    return RemoveWindows(c, StructureOf(c), link.data_axis, cut);
  }

  void ForgetAxis(Attrs& attrs, int axis) const override {
    auto& own = attrs.As<PoolAttrs>();
    for (Dims* list :
         {&own.window, &own.stride, &own.dilation, &own.padding.before, &own.padding.after}) {
      if (!list->empty()) *list = list->Without(axis);
    }
  }

  bool LengthDecides(const Case&) const override { return false; }

  void ShrinkAttrs(Shrinker& shrinker) const override { ShrinkWindows(shrinker); }
};

}  // namespace

const Generator& PoolGenerator() {
  static const PoolFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak::generate
