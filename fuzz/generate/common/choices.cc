#include "fuzz/generate/common/choices.h"

#include <algorithm>
#include <cstring>

#include "fuzz/generate/common/scalars.h"
#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/common/values.h"

namespace tiebreak::generate {
namespace {

// Later rows repeat these. It is a prime, so it lines up with no tile.
constexpr int64_t kMostOwnRows = 131;

Numbers AllowedNumbers(const Domain& domain, Attr attr) {
  const AttrLimit* const limit = domain.Find(attr);
  return limit != nullptr ? limit->numbers : Numbers({{0, Numbers::kUnbounded}});
}

// Fills one row around a pivot: a crowd that is no better, and some winners that are.
class RowMaker {
 public:
  RowMaker(Draw& draw, const Tensor& row, int64_t k, Direction direction)
      : draw_(draw),
        noise_(draw.Fork()),
        row_(row),
        k_(k),
        up_(direction == Direction::kMax ? 1 : -1),
        worst_(up_ > 0 ? Scalar::Lowest(row.dtype()) : Scalar::Highest(row.dtype())),
        pivot_(draw.OneIn(4) ? DrawNumber(draw, row.dtype())
                             : Scalar::FromInt(row.dtype(), draw.Pick({0, 1, 1, 1, 100, -1}))) {}

  void Make() {
    FillCrowd();
    const auto winners =
        draw_.Pick<int64_t>({0, 1, k_ / 2, k_ - 1, k_ - 1, k_, k_, k_ + 1, 2 * k_});
    const int64_t gap = DrawGap(winners);
    const auto ties = draw_.Pick<int64_t>({1, 1, 1, 2, 3, std::max<int64_t>(winners, 1)});
    PlantSpread(draw_, row_, winners,
                [&](int64_t rank) { return Neighbour(pivot_, up_ * gap * (1 + rank / ties)); });
    if (!IsFloat(row_.dtype()) || !draw_.OneIn(6)) return;
    const bool nan = !draw_.OneIn(4);
    PlantSpread(draw_, row_, draw_.Pick<int64_t>({1, 1, 2, k_, k_ + 1, row_.size()}), [&](int64_t) {
      if (!nan) return DrawSpecial(noise_, row_.dtype());
      const Scalar value = DrawNaN(noise_, row_.dtype());
      return Scalar{value.dtype, value.bits ^ (noise_.OneIn(3) ? SignBit(value.dtype) : 0)};
    });
  }

 private:
  // Steps between neighbours in rank: the lowest bit, or as wide as `count` of them leave room for.
  int64_t DrawGap(int64_t count) {
    const DType dtype = row_.dtype();
    const int bits = IsFloat(dtype) ? FractionBits(dtype) + 2 : BitsOf(dtype) - 2;
    return draw_.OneIn(3) ? 1 : int64_t{1} << std::max(bits - BitWidth(count), 0);
  }

  void FillCrowd() {
    enum Crowd : uint8_t { kPlateau, kMasked, kNearlyEqual, kDistinct, kRising, kFalling };
    const auto crowd = draw_.Weighted<Crowd>({{kPlateau, 4},
                                              {kMasked, 3},
                                              {kNearlyEqual, 3},
                                              {kDistinct, 5},
                                              {kRising, 1},
                                              {kFalling, 1}});
    if (crowd <= kMasked) return row_.FillFootprint(crowd == kMasked ? worst_ : pivot_);
    const int64_t length = row_.size();
    const int64_t gap = crowd == kNearlyEqual ? 1 : DrawGap(length);
    const int64_t spread = crowd == kNearlyEqual ? draw_.Pick<int64_t>({2, 16, 256, 4096}) : length;
    const int64_t step = crowd == kRising    ? length - 1
                         : crowd == kFalling ? 1
                                             : CoprimeStep(length);
    int64_t rank = crowd == kRising ? length - 1 : crowd == kFalling ? 0 : draw_.Below(length);
    for (Tensor::Iterator element = row_.begin(); element != Tensor::end(); ++element) {
      Neighbour(pivot_, -up_ * gap * (crowd == kNearlyEqual ? noise_.Below(spread) : rank))
          .Store(element.address());
      rank += step - (rank + step >= length ? length : 0);
    }
  }

  Draw& draw_;
  Draw noise_;
  const Tensor& row_;
  int64_t k_;
  int64_t up_;
  Scalar worst_;
  Scalar pivot_;
};

}  // namespace

void PlantSpread(Draw& draw, const Tensor& row, int64_t count,
                 const std::function<Scalar(int64_t)>& value_of_rank) {
  const int64_t length = row.size();
  count = std::min(count, length);
  if (count <= 0) return;
  const int64_t lane = std::min(int64_t{1} << draw.Between(2, 10), length / count);
  const auto step = draw.Pick<int64_t>({1, lane, length / count, CoprimeStep(length)});
  const int64_t span = std::min((count - 1) * step, length - 1);
  const int64_t first = DrawPosition(draw, length - span, -1);
  const auto turn = draw.Pick<int64_t>({1, count - 1, CoprimeStep(count), CoprimeStep(count)});
  for (int64_t i = 0; i < count; ++i)
    row.SetFlat((first + i * step) % length, value_of_rank(i * turn % count));
}

int64_t AllowedNumber(const Domain& domain, Attr attr, int64_t wanted) {
  return AllowedNumbers(domain, attr).RoundDown(wanted);
}

int64_t DrawK(Context& in, int64_t most) {
  Draw& draw = in.attrs;
  const Numbers allowed = AllowedNumbers(in.domain, Attr::kK);
  if (in.workload && (in.plain() || allowed.size() > 16))
    return allowed.RoundDown(std::min(in.workload->sizes.count, most));
  // A short list is tried evenly, and a range at its ends too.
  if (in.domain.Find(Attr::kK) != nullptr && (allowed.size() <= 16 || draw.OneIn(4))) {
    const int64_t count = allowed.CountUpTo(most);
    return allowed.Nth(allowed.size() <= 16 ? draw.Between(1, count)
                                            : draw.Pick<int64_t>({1, count}));
  }
  enum K : uint8_t { kZero, kOne, kSmall, kOfModels, kAll, kBesidePower, kBesideShare, kAny };
  const bool zero = in.Defines(Rule::kZeroK);
  int64_t k = 0;
  switch (draw.Weighted<K>({{kZero, zero ? 1 : 0},
                            {kOne, 4},
                            {kSmall, 8},
                            {kOfModels, most >= 1000 ? 12 : 0},
                            {kAll, 4},
                            {kBesidePower, 10},
                            {kBesideShare, 6},
                            {kAny, 5}})) {
    case kZero:
      return allowed.RoundDown(0);
    case kOne:
      k = 1;
      break;
    case kSmall:
      k = draw.Pick({2, 2, 3, 4, 5, 6, 8, 10, 22, 50});
      break;
    case kOfModels:
      k = draw.Pick({20, 40, 50, 64, 100, 128, 300, 1000, 2048});
      break;
    case kAll:
      k = most - draw.Pick({0, 0, 1});
      break;
    case kBesidePower:
      k = (int64_t{1} << draw.Below(BitWidth(most))) + draw.Between(-1, 1);
      break;
    case kBesideShare:
      k = most / draw.Pick({2, 3, 4, 8, 10, 16, 32, 64, 100, 128}) + draw.Between(0, 1);
      break;
    case kAny:
      k = DrawExtent(draw, most);
  }
  return allowed.RoundDown(std::min(std::max<int64_t>(k, 1), most));
}

Tensor DrawContestedRows(Draw& draw, DType dtype, int64_t count, int64_t length, int64_t k,
                         Direction direction) {
  if (count == 0 || length == 0 || draw.OneIn(4))
    return DrawRows(draw, dtype, count, length, direction);
  Tensor rows = Tensor::Uninitialized(dtype, {count, length});
  const int64_t bytes = length * SizeOf(dtype);
  Draw noise = draw.Fork();
  for (int64_t row = 0; row < count; ++row) {
    std::byte* const start = rows.origin() + row * bytes;
    if (row < kMostOwnRows) {
      RowMaker(row == 0 ? draw : noise, {dtype, {length}, {1}, start}, k, direction).Make();
    } else {
      std::memcpy(start, start - kMostOwnRows * bytes, static_cast<size_t>(bytes));
    }
  }
  return rows;
}

void ShrinkNumber(Shrinker& shrinker, Attr attr) {
  const Numbers allowed = AllowedNumbers(shrinker.domain(), attr);
  const auto place = [&] { return allowed.CountUpTo(*shrinker.best().attrs.Find<int64_t>(attr)); };
  const auto lower = [&](int64_t to) {
    return to < place() &&
           shrinker.TryEdit([&](Case& c) { *c.attrs.Find<int64_t>(attr) = allowed.Nth(to); });
  };
  int64_t passing = allowed.CountUpTo(0) + 2;
  if (lower(passing - 1) || lower(passing)) return;
  // A kernel may take only whole blocks, or have a path for them, which halving would miss.
  for (int64_t power = 4; power < allowed.Nth(place()); power *= 2) {
    if (const int64_t to = allowed.CountUpTo(power); to > passing) lower(to);
  }
  while (place() - passing > 1 && !shrinker.stopped()) {
    const int64_t middle = passing + (place() - passing) / 2;
    if (!lower(middle)) passing = middle;
  }
}

}  // namespace tiebreak::generate
