// Fewer elements and fewer axes.
#include <algorithm>
#include <bit>

#include "fuzz/shrink/cuts.h"
#include "fuzz/shrink/shrinker.h"
#include "fuzz/triage/cause.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

constexpr int64_t kEveryLengthUpTo = 70;
constexpr int64_t kMostPlaces = 16;
// Below this, a case is small because of its values, and its size is not worth a remark.
constexpr int64_t kLeastThreshold = 5;

int64_t PowerBelow(int64_t n) {
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(n - 1)));
}

bool Malformed(const Case& c) { return Judge(c, StrictProfile()).malformed(); }

class Cutter {
 public:
  Cutter(Shrinker& shrinker, const Link& link) : shrinker_(shrinker), link_(link) {}

  int64_t extent() const { return ExtentOf(shrinker_.best(), link_); }

  // Finds a short length in few tries, on the guess that anything below a passing one passes.
  void Bisect() {
    if (extent() <= 1 || CutTo(1) || CutTo(2)) return;
    int64_t passing = 2;
    // Thresholds sit at powers of two, so those and the length just under are tried first.
    for (int64_t power = PowerBelow(extent()); power > passing; power = PowerBelow(extent())) {
      if (!CutTo(power))
        passing = power;
      else if (!CutTo(power - 1))
        return;
    }
    while (extent() - passing > 1 && !shrinker_.stopped()) {
      const int64_t length = passing + (extent() - passing) / 2;
      if (!CutTo(length)) passing = length;
    }
  }

  // Takes out whole vectors and blocks, which leaves every element in its lane.
  void RemoveBlocks() {
    for (int64_t block = extent() > 1 ? PowerBelow(extent()) : 0; block > 0; block /= 2) {
      const int64_t places = extent() > 64 * kMostPlaces ? 3 : kMostPlaces;
      const int64_t gap = std::max<int64_t>(extent() / block / places, 1) * block;
      while (extent() > block && Try(extent() - block, block)) {
      }
      for (int64_t first = 0; first < extent() - block;) {
        if (!Try(first, block)) first += gap;
      }
    }
  }

  void TryEveryLength() {
    for (int64_t length = 3; length < std::min(extent(), kEveryLengthUpTo); ++length) CutTo(length);
  }

 private:
  bool Try(int64_t first, int64_t count) {
    if (shrinker_.stopped()) return false;
    const std::optional<Case> cut = Remove(shrinker_.best(), link_, first, count);
    return cut && shrinker_.Try(*cut);
  }
  // Keeps the tail, the head, or both ends.
  bool CutTo(int64_t length) {
    const int64_t count = extent() - length;
    return count > 0 &&
           (Try(0, count) || Try(length, count) || (length > 1 && Try(length / 2, count)));
  }

  Shrinker& shrinker_;
  const Link& link_;
};

// A reduction as one row, or as rows or columns of a matrix.
void Regroup(Shrinker& shrinker) {
  const Case c = shrinker.best();
  if (Info(c.op).family != Family::kReduce || c.x().rank() < 2) return;
  const Dims axes = NormalAxes(c.attrs.axes, c.x().rank());
  const auto attempt = [&](Tensor x, int64_t axis) {
    x.set_placement(c.x().placement());
    return shrinker.TryEdit([&](Case& regrouped) {
      regrouped.inputs = {x};
      regrouped.attrs.axes = Dims{axis};
    });
  };
  if (attempt(c.x().Reshaped({c.x().size()}), 0) || (c.x().rank() == 2 && axes.size() == 1)) return;
  Dims order = Dims::Iota(c.x().rank());
  std::ranges::stable_partition(order, [&](int64_t axis) { return !axes.Has(axis); });
  const Subspans spans = Subspans::Over(c.x().shape(), axes);
  const Tensor rows = c.x().Transposed(order).Reshaped({spans.count(), spans.length()});
  if (!attempt(rows, 1)) attempt(rows.Transposed({1, 0}).RowMajorCopy(), 0);
}

// An element-wise gather or scatter as one row, with each index pointing where it did.
void Flatten(Shrinker& shrinker) {
  Case c = shrinker.best();
  if ((c.op != Op::kGatherElements && c.op != Op::kScatterElements) || c.x().rank() < 2) return;
  const Dims shape = c.x().shape();
  const int axis = NormalAxis(c.attrs.axis, shape.size());
  const Tensor indices = c.inputs[1].RowMajorCopy();
  for (const Dims& at : Coordinates(indices.shape())) {
    const int64_t index = indices.At(at).ToInt();
    if (index < -shape[axis] || index >= shape[axis]) return;
    const int64_t offset = Ravel(at.With(axis, index < 0 ? index + shape[axis] : index), shape);
    indices.Set(at, Scalar::FromInt(indices.dtype(), index < 0 ? offset - c.x().size() : offset));
  }
  c.inputs[1] = indices;
  for (Tensor& input : c.inputs) input = input.Reshaped({input.size()});
  c.attrs.axis = 0;
  shrinker.Try(c);
}

// The second round goes on past a rank that passes, since that may have a path of its own.
void DropAxes(Shrinker& shrinker) {
  for (const bool cumulative : {false, true}) {
    Case c = shrinker.best();
    for (size_t i = LinksOf(c).size(); i-- > 0;) {
      const std::vector<Link> links = LinksOf(c);
      if (i >= links.size() || ExtentOf(c, links[i]) != 1) continue;
      const std::optional<Case> dropped = DropAxis(c, links[i]);
      if (dropped && (shrinker.Try(*dropped) || cumulative)) c = *dropped;
    }
  }
}

}  // namespace

void ShrinkExtents(Shrinker& shrinker) {
  if (Malformed(shrinker.best())) return;
  Regroup(shrinker);
  Flatten(shrinker);
  const std::vector<Link> links = LinksOf(shrinker.best());
  for (const Link& link : links) Cutter(shrinker, link).Bisect();
  for (const Link& link : links) {
    if (!shrinker.large()) Cutter(shrinker, link).RemoveBlocks();
    if (shrinker.best().ElementTotal() < 2000) Cutter(shrinker, link).TryEveryLength();
  }
  DropAxes(shrinker);
}

std::string DescribeThreshold(const Case& shrunk, const std::function<bool(const Case&)>& passes) {
  if (Malformed(shrunk)) return "";
  const std::vector<Link> links = LinksOf(shrunk);
  const auto longest =
      std::ranges::max_element(links, {}, [&](const Link& link) { return ExtentOf(shrunk, link); });
  const int64_t extent = longest == links.end() ? 0 : ExtentOf(shrunk, *longest);
  if (extent < kLeastThreshold) return "";
  std::optional<Case> shorter;
  for (const int64_t position : {int64_t{0}, extent - 1}) {
    shorter = Remove(shrunk, *longest, position, 1);
    if (!shorter || !passes(*shorter)) return "";
  }
  const bool of_data = longest->data_axis != Link::kNone;
  if (SizeOf(shrunk) == extent) {
    return Cat("passes at ", extent - 1, of_data ? " elements" : " indices", ", fails at ", extent);
  }
  return Cat("passes at ", extent - 1,
             of_data ? Cat(" elements on axis ", longest->data_axis) : " indices", ", fails at ",
             extent);
}

}  // namespace tiebreak
