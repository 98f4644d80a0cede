// What each family's recipe works with.
#pragma once

#include <cstdint>

#include "fuzz/generate/common/draw.h"
#include "fuzz/generate/recipe.h"

namespace tiebreak::generate {

inline constexpr int64_t kMostIndices = 1'100'000;

struct Context {
  Op op;
  const Support& support;
  const Rules& rules;
  Draw attrs;
  Draw extents;
  Draw layouts;
  Draw values;
  Draw indices;
  Draw updates;
  DType dtype{};
  DType index_dtype{};
  int64_t room = 0;    // The elements that a tensor may have.
  int64_t limit = 0;   // The same, for a total that its extents must round up.
  int64_t length = 0;  // If not 0, the data must have this extent or total ...
  int64_t count = 0;   // ... or there must be this many indices.

  bool Supports(Attr attr) const { return support.attrs.Has(attr); }
  // Whether a case that touches `rule` can be judged at all.
  bool Defines(Rule rule) const { return !rules.Allow(rule, Choice::kUndefined); }
};

// One file each.
Decoded ReduceRecipe(Context& in);
Decoded GatherRecipe(Context& in);
Decoded OffsetsRecipe(Context& in);
Decoded ScatterRecipe(Context& in);
Decoded PoolRecipe(Context& in);
Decoded LossRecipe(Context& in);

// Usually makes the call malformed.
void Malform(Draw& draw, Case& c);

}  // namespace tiebreak::generate
