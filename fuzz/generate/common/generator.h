// How the cases of one operator family are drawn, measured and shrunk.
#pragma once

#include <cstdint>
#include <string_view>

#include "fuzz/generate/common/context.h"
#include "fuzz/shrink/family_shrinker.h"

namespace tiebreak {

class Generator : public FamilyShrinker {
 public:
  // A well-formed call within the domain. Its operands are given their layouts afterwards.
  virtual Case Generate(generate::Context& in) const = 0;
  // Gives one of the family's own attributes a bad value. False if it has none.
  virtual bool Malform(Draw&, Attr /*attr*/, Case&) const { return false; }
  // Brings the operands of a valid call into line with a new axis. False if a tensor would then
  // have more than `most` elements.
  virtual bool FitToAxis(Case&, int64_t /*most*/) const { return true; }

  virtual Usage UsageOf(Op op) const = 0;
  // The sizes that a valid call has, as a workload would ask for them.
  virtual Sizes Measure(const Case& c) const;
  // The last position along the length on which the `answer` to a valid call is known to depend:
  // the greatest index that it is given or gives, and without indices the last of all.
  virtual int64_t Farthest(const Case& c, const Tensors& answer) const;
};

}  // namespace tiebreak
