// Attributes nearer their defaults.
#include <algorithm>

#include "fuzz/shrink/cuts.h"
#include "fuzz/shrink/shrinker.h"
#include "reference/semantics/pool.h"

namespace tiebreak {
namespace {

// A smaller stride under a long window is simpler, but can take minutes to check.
constexpr double kQuickVisits = 1 << 20;

double Visits(const Case& c) try {
  if (c.op != Op::kArgmaxPool) return 0;
  return static_cast<double>(ElementCount(Windows(c.x().shape(), c.attrs).output())) *
         static_cast<double>(ElementCount(c.attrs.window));
} catch (const InvalidCase&) {
  return 0;  // It is refused at once.
}

template <class Edit>
bool Attempt(Shrinker& shrinker, const Edit& edit, Traits may_gain = {}) {
  Case c = shrinker.best();
  edit(c.attrs);
  if (c.attrs == shrinker.best().attrs) return false;
  if (Info(c.op).family != Family::kPool) return shrinker.Try(c, may_gain);
  const std::optional<Case> refitted = RefitPooled(c);
  return refitted && Visits(*refitted) <= std::max(Visits(shrinker.best()), kQuickVisits) &&
         shrinker.Try(*refitted, may_gain);
}

void ShrinkAxes(Shrinker& shrinker) {
  const int rank = shrinker.best().x().rank();
  Attempt(shrinker, [&](Attrs& attrs) { attrs.axis = NormalAxis(attrs.axis, std::max(rank, 1)); });
  if (!Info(shrinker.best().op).attrs.Has(Attr::kAxes)) return;
  const Dims axes = NormalAxes(shrinker.best().attrs.axes, rank);
  for (const int64_t axis : axes) {
    if (axes.size() > 1 && Attempt(shrinker, [&](Attrs& attrs) { attrs.axes = Dims{axis}; }))
      return;
  }
  if (!shrinker.best().attrs.axes) return;
  Attempt(shrinker, [&](Attrs& attrs) { attrs.axes = axes; });
  Attempt(shrinker, [](Attrs& attrs) { std::ranges::sort(*attrs.axes); });
}

void ShrinkWindows(Shrinker& shrinker) {
  const Dims input = PooledInput(shrinker.best());
  Attempt(shrinker, [&](Attrs& attrs) {
    if (shrinker.best().op == Op::kDesample) attrs.shape = input;
  });
  // Automatic padding would shift with every other change.
  Attempt(shrinker, [&](Attrs& attrs) { attrs.padding = Windows(input, attrs).padding(); });
  Attempt(shrinker, [](Attrs& attrs) { attrs.border = std::min(attrs.border, Border::kIgnore); });
  for (size_t list = 0; list < 5; ++list) {
    const int64_t least = list < 2 ? 0 : 1;
    const auto lower = [&](int axis, int64_t divisor) {
      return Attempt(shrinker, [&](Attrs& attrs) {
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

}  // namespace

void ShrinkAttrs(Shrinker& shrinker) {
  if (Judge(shrinker.best(), StrictProfile()).malformed()) return;
  const AttrSet modes{Attr::kKeepdims, Attr::kTie,       Attr::kIndex, Attr::kIndexDType,
                      Attr::kDType,    Attr::kReduction, Attr::kBorder};
  VisitAttrs(modes, [&](Attr, auto member) {
    Attempt(shrinker, [&](Attrs& attrs) { attrs.*member = Attrs{}.*member; });
  });
  // One fault often breaks several reductions, or both wider index forms.
  for (const Reduction simpler : {Reduction::kAdd, Reduction::kMul, Reduction::kMax}) {
    Attempt(shrinker, [&](Attrs& attrs) { attrs.reduction = std::min(attrs.reduction, simpler); },
            {Trait::kAdd, Trait::kMul, Trait::kMax});
  }
  Attempt(shrinker, [](Attrs& attrs) { attrs.index = std::min(attrs.index, IndexForm::kGlobal); });
  if (Info(shrinker.best().op).family == Family::kPool) return ShrinkWindows(shrinker);
  ShrinkAxes(shrinker);
}

}  // namespace tiebreak
