// Fewer elements and fewer axes.
#include <algorithm>

#include "fuzz/shrink/shrinker.h"
#include "reference/semantics/ravel.h"

namespace tiebreak {
namespace {

constexpr int64_t kEveryLengthUpTo = 70;
constexpr int64_t kMostPlaces = 16;
constexpr int64_t kMostPerPosition = 500;

// Sizes here are places among the extents that the limits allow, counting from 1.
class Cutter {
 public:
  Cutter(Shrinker& shrinker, const Link& link)
      : shrinker_(shrinker),
        link_(link),
        allowed_(AllowedExtents(shrinker.domain(), shrinker.best(), link.data_axis)) {}

  // Finds a short length in few tries, on the guess that anything below a passing one passes.
  void Bisect() {
    if (size() <= 1 || CutTo(1) || CutTo(2)) return;
    int64_t passing = 2;
    bool settled = false;
    // Thresholds sit at powers of two, so those and the length just under are tried first.
    for (int64_t power = PowerBelow(size()); power > passing; power = PowerBelow(size())) {
      if (!CutTo(power))
        passing = power;
      else
        settled = !CutTo(power - 1);
    }
    while (!settled && size() - passing > 1 && !shrinker_.stopped()) {
      const int64_t middle = passing + (size() - passing) / 2;
      if (!CutTo(middle)) passing = middle;
    }
  }

  // Takes out whole vectors and blocks, which leaves every element in its lane.
  void RemoveBlocks() {
    for (int64_t block = size() > 1 ? PowerBelow(size()) : 0; block > 0; block /= 2) {
      const auto count = [&] { return extent() - allowed_.Nth(size() - block); };
      const int64_t places = size() > 64 * kMostPlaces ? 3 : kMostPlaces;
      const int64_t gap = std::max<int64_t>(size() / block / places, 1) * count();
      while (size() > block && Try(extent() - count(), count())) {
      }
      for (int64_t first = 0; size() > block && first < extent() - count();) {
        if (!Try(first, count())) first += gap;
      }
    }
  }

  // Where allowed extents are far apart, no run of small cuts leads to a piece from the middle.
  void KeepOnePiece() {
    if (!allowed_.declared() || size() <= 1) return;
    const int64_t length = allowed_.Nth(size() - 1);
    const int64_t step = std::max<int64_t>(length / 2, 1);
    if (extent() / 2 < length) return;
    for (int64_t first = step; first + length < extent() && !shrinker_.stopped(); first += step) {
      const FamilyShrinker& family = shrinker_.family();
      std::optional<Case> cut =
          family.Remove(shrinker_.best(), link_, {first + length, extent() - first - length});
      if (cut) cut = family.Remove(*cut, link_, {0, first});
      if (cut && shrinker_.Try(*cut)) return;
    }
  }

  // Only where the cases that this makes are small.
  void TryShortLengths() {
    if (shrinker_.best().ElementTotal() / std::max<int64_t>(extent(), 1) > kMostPerPosition) return;
    for (int64_t place = 3; place < std::min(size(), kEveryLengthUpTo); ++place) CutTo(place);
  }

 private:
  int64_t extent() const {
    return shrinker_.family().StructureOf(shrinker_.best()).ExtentOf(shrinker_.best(), link_);
  }
  int64_t size() const { return allowed_.CountUpTo(extent()); }

  bool Try(int64_t first, int64_t count) {
    if (shrinker_.stopped()) return false;
    const std::optional<Case> cut =
        shrinker_.family().Remove(shrinker_.best(), link_, {first, count});
    return cut && shrinker_.Try(*cut);
  }
  // Keeps the tail, the head, or both ends.
  bool CutTo(int64_t place) {
    const int64_t length = allowed_.Nth(place);
    const int64_t count = extent() - length;
    return count > 0 &&
           (Try(0, count) || Try(length, count) || (length > 1 && Try(length / 2, count)));
  }

  Shrinker& shrinker_;
  const Link& link_;
  Numbers allowed_;
};

// The second round goes on past a rank that passes, since that may have a path of its own.
void DropAxes(Shrinker& shrinker) {
  const FamilyShrinker& family = shrinker.family();
  for (const bool cumulative : {false, true}) {
    Case c = shrinker.best();
    for (size_t i = family.StructureOf(c).links.size(); i-- > 0;) {
      const Structure structure = family.StructureOf(c);
      if (i >= structure.links.size()) continue;
      const Link& link = structure.links[i];
      std::optional<Case> dropped =
          structure.ExtentOf(c, link) == 1 ? DropAxis(c, structure, link) : std::nullopt;
      if (!dropped) continue;
      if (link.data_axis != Link::kNone)
        family.ForgetAxis(dropped->attrs, static_cast<int>(link.data_axis));
      if (shrinker.Try(*dropped) || cumulative) c = *dropped;
    }
  }
}

}  // namespace

void FlattenAlongAxis(Shrinker& shrinker) {
  Case c = shrinker.best();
  if (c.x().rank() < 2) return;
  const Dims shape = c.x().shape();
  int64_t& named = *c.attrs.Find<int64_t>(Attr::kAxis);
  const int axis = NormalAxis(named, shape.size());
  const Tensor indices = c.inputs[1].RowMajorCopy();
  for (const Dims& at : Coordinates(indices.shape())) {
    const int64_t index = indices.At(at).ToInt();
    if (index < -shape[axis] || index >= shape[axis]) return;
    const int64_t offset = Ravel(at.With(axis, index < 0 ? index + shape[axis] : index), shape);
    indices.Set(at, Scalar::FromInt(indices.dtype(), index < 0 ? offset - c.x().size() : offset));
  }
  c.inputs[1] = indices;
  for (Tensor& input : c.inputs) input = input.Reshaped({input.size()});
  named = 0;
  shrinker.Try(c);
}

void ShrinkExtents(Shrinker& shrinker) {
  if (shrinker.malformed()) return;
  shrinker.family().ShrinkExtents(shrinker);
  const std::vector<Link> links = shrinker.family().StructureOf(shrinker.best()).links;
  for (const Link& link : links) Cutter(shrinker, link).Bisect();
  for (const Link& link : links) {
    if (!shrinker.large()) Cutter(shrinker, link).RemoveBlocks();
    if (!shrinker.large()) Cutter(shrinker, link).KeepOnePiece();
    Cutter(shrinker, link).TryShortLengths();
  }
  DropAxes(shrinker);
}

}  // namespace tiebreak
