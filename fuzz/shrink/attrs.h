// Attributes nearer their defaults.
#pragma once

#include "fuzz/shrink/shrinker.h"

namespace tiebreak {

// Tries `edit` on the attributes, which are the family's struct `Own`.
template <class Own, class Edit>
bool TryAttrs(Shrinker& shrinker, const Edit& edit, Traits may_gain = {}) {
  Case c = shrinker.best();
  edit(c.attrs.As<Own>());
  return c.attrs != shrinker.best().attrs && shrinker.Try(c, may_gain);
}

// Tries the default of each member in turn.
template <class Own, class... Values>
void TryDefaults(Shrinker& shrinker, Values Own::*... members) {
  (TryAttrs<Own>(shrinker, [&](Own& attrs) { attrs.*members = Own{}.*members; }), ...);
}

// Fewer "axes", in order, and those and "axis" counted from the start.
void ShrinkAxes(Shrinker& shrinker);

}  // namespace tiebreak
