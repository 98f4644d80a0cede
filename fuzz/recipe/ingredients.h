// What each family's recipe works with.
#pragma once

#include <cstdint>

#include "fuzz/recipe/draw.h"
#include "fuzz/recipe/recipe.h"

namespace tiebreak::recipe {

inline constexpr int64_t kMostIndices = 1'100'000;

struct Ingredients {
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
Decoded ReduceRecipe(Ingredients& in);
Decoded GatherRecipe(Ingredients& in);
Decoded OffsetsRecipe(Ingredients& in);
Decoded ScatterRecipe(Ingredients& in);
Decoded PoolRecipe(Ingredients& in);
Decoded LossRecipe(Ingredients& in);

// Usually makes the call malformed.
void Spoil(Draw& draw, Case& c);

}  // namespace tiebreak::recipe
