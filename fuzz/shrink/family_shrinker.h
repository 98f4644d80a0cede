// What the shrinker needs to know about an operator family. No case here is malformed.
#pragma once

#include <optional>

#include "fuzz/shrink/cuts.h"
#include "reference/judge/traits.h"

namespace tiebreak {

class Shrinker;

// Which elements of a case matter most.
struct Preference {
  Direction direction = Direction::kMax;
  Tie tie = Tie::kFirst;
};

class FamilyShrinker {
 public:
  virtual ~FamilyShrinker() = default;

  virtual Structure StructureOf(const Case& c) const = 0;
  // Without some positions of a link. At least one must remain. Nothing, if no such case exists.
  virtual std::optional<Case> Remove(const Case& c, const Link& link, Cut cut) const {
    return RemoveLinked(c, StructureOf(c), link, cut);
  }
  // Takes an axis of the data out of the family's own attributes.
  virtual void ForgetAxis(Attrs&, int /*axis*/) const {}
  // False if an attribute has as much say in which lengths fail as the extents have.
  virtual bool LengthDecides(const Case&) const { return true; }
  // Those that any step may gain, since nearly every plain case has them.
  virtual Traits Unavoidable() const { return {}; }
  // The call at about the same size without a trait of the family's own. Nothing, for any other
  // trait.
  virtual std::optional<Case> Without(const Case&, Trait) const { return std::nullopt; }
  virtual Preference PreferenceOf(const Case&) const { return {}; }

  // Steps of the family's own, at the start of each pass; see attrs.h for help with the first.
  virtual void ShrinkAttrs(Shrinker& shrinker) const = 0;
  virtual void ShrinkExtents(Shrinker&) const {}
  virtual void ShrinkIndices(Shrinker&) const {}
  virtual void ShrinkValues(Shrinker&) const {}
};

}  // namespace tiebreak
