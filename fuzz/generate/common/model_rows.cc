#include "fuzz/generate/common/model_rows.h"

#include <algorithm>

#include "fuzz/generate/common/backgrounds.h"
#include "fuzz/generate/common/choices.h"
#include "fuzz/generate/common/row_patterns.h"
#include "fuzz/generate/common/scalars.h"
#include "fuzz/generate/common/values.h"

namespace tiebreak::generate {
namespace {

// Later rows repeat these. It is a prime, so it lines up with no tile.
constexpr int64_t kMostOwnRows = 4099;
// Shorter rows are too many to each be drawn as a small case is.
constexpr int64_t kLeastContested = 4096;

Tensor Contested(Draw& draw, DType dtype, int64_t count, int64_t length, std::optional<int64_t> k,
                 Direction direction) {
  return k ? DrawContestedRows(draw, dtype, count, length, *k, direction)
           : DrawRows(draw, dtype, count, length, direction);
}

// The first rows have each pattern once. After them, the two that vary most come most often.
ValuePattern InTurn(ValuePattern first, int64_t row) {
  constexpr int64_t kTurns = kValuePatternCount - 1;
  if (row >= kTurns && row % 4 != 0)
    return row % 4 == 1 ? ValuePattern::kPlanted : ValuePattern::kContested;
  return static_cast<ValuePattern>((static_cast<int64_t>(first) + row) % kTurns);
}

class ModelRowMaker {
 public:
  ModelRowMaker(Draw draw, DType dtype, std::optional<int64_t> k, Direction direction,
                bool either_end)
      : draw_(draw),
        dtype_(dtype),
        k_(std::max<int64_t>(k.value_or(1), 1)),
        chooses_(k.has_value()),
        direction_(direction),
        either_end_(either_end),
        special_(draw_.OneIn(3)),
        planted_(draw_.Below(kRowPatternCount)) {}

  void Make(const Tensor& row, ValuePattern pattern) {
    using enum ValuePattern;
    if (pattern == kMixed) {
      pattern = draw_.Weighted<ValuePattern>(
          {{kLogits, 5},
           {kTies, 3},
           {kMaskedRuns, 3},
           {kNearlyAllMasked, 2},
           {kScales, 2},
           {kPeaked, 2},
           {kLate, 1},
           {kNearlyEqual, 2},
           {kSpecial, special_ ? 4 : 0},
           {kContested, special_ && row.size() >= kLeastContested ? 3 : 0}});
    }
    switch (pattern) {
      case kTies:
        return Ties(row);
      case kMaskedHead:
        return MaskedHead(row);
      case kNaN:
        return WithValue(row, IsFloat(dtype_) ? DrawNaN(draw_, dtype_) : Worst());
      case kInfinite:
        return WithValue(
            row, direction_ == Direction::kMax ? Scalar::Highest(dtype_) : Scalar::Lowest(dtype_));
      case kPeaked:
        return Peaked(row);
      case kLate:
        return Late(row);
      case kAllMasked:
        return row.FillFootprint(Worst());
      case kPlanted:
        return Planted(row);
      case kMaskedRuns:
        return MaskedRuns(row);
      case kNearlyAllMasked:
        return NearlyAllMasked(row);
      case kScales:
        return Scales(row);
      case kNearlyEqual:
        return NearlyEqual(row);
      case kSpecial:
        return Special(row);
      case kContested:
        return CopyElements(Contested(draw_, dtype_, 1, row.size(),
                                      chooses_ ? std::optional(k_) : std::nullopt, direction_)
                                .Reshaped(row.shape()),
                            row);
      default:
        return Logits(row);
    }
  }

 private:
  int64_t Position(int64_t length) {
    return draw_.OneIn(2) ? draw_.Below(length) : DrawPosition(draw_, length, -1);
  }

  // `count` values that beat `crowd`, `equals` of them at a time being the same.
  void Plant(const Tensor& row, Scalar crowd, int64_t count, int64_t equals = 1,
             bool barely = false) {
    const int bits = IsFloat(dtype_) ? FractionBits(dtype_) - 1 : BitsOf(dtype_) - 4;
    const int64_t gap = barely ? 1 : int64_t{1} << std::max(bits - BitWidth(count + 8), 0);
    const int64_t step = direction_ == Direction::kMax ? gap : -gap;
    const int64_t first = barely ? 1 : draw_.Between(1, 8);
    const auto value = [&](int64_t rank) {
      return Neighbour(crowd, step * (first + rank / equals));
    };
    // The best ones lie where kernels go wrong, and far from each other as often as near.
    const int64_t placed = std::min<int64_t>(count, 3);
    PlantSpread(draw_, row, count - placed, value);
    for (int64_t rank = count - placed; rank < count; ++rank)
      row.SetFlat(Position(row.size()), value(rank));
  }

  int64_t Enough() { return k_ + draw_.Pick<int64_t>({0, 1, 3, k_}); }
  int64_t TooFew() { return draw_.Pick<int64_t>({1, 1, 2, k_ / 2, k_ - 1, k_, k_ + 1}); }
  Background Usual() { return draw_.OneIn(3) ? Background::kNegative : Background::kNormal; }

  Scalar Worst() const {
    return direction_ == Direction::kMax ? Scalar::Lowest(dtype_) : Scalar::Highest(dtype_);
  }

  Scalar Mask() {
    const Scalar worst = Worst();
    if (!IsFloat(dtype_) || !draw_.OneIn(4)) return worst;
    return draw_.OneIn(2) ? Scalar{dtype_, worst.bits - 1}
                          : OnScale(draw_.Pick({-1e4, -1e9}), dtype_, direction_);
  }

  void Logits(const Tensor& row) { Plant(row, Fill(draw_, row, Usual(), direction_), Enough()); }

  void Ties(const Tensor& row) {
    const Scalar crowd =
        Fill(draw_, row, draw_.OneIn(3) ? Background::kCoarse : Usual(), direction_);
    const auto count = draw_.Pick<int64_t>({2, k_ + 1, k_ + 1, 2 * k_, k_ + 2, 0});
    Plant(row, crowd, count, draw_.OneIn(3) ? 2 : std::max<int64_t>(count, 1));
  }

  void MaskedHead(const Tensor& row) {
    const int64_t first = draw_.Between(row.size() / 2, row.size() - 1);
    row.FillFootprint(Worst());
    Logits(row.Slice({first}, {row.size() - first}));
  }

  void WithValue(const Tensor& row, Scalar value) {
    Logits(row);
    for (int64_t count = draw_.Between(1, 2); count > 0; --count)
      row.SetFlat(Position(row.size()), value);
  }

  void Peaked(const Tensor& row) {
    Fill(draw_, row, Background::kFarBelow, direction_);
    for (auto count = draw_.Pick<int64_t>({2, 3, 5, 12, 40}); count > 0; --count)
      row.SetFlat(Position(row.size()), OnScale(3 * draw_.Fraction(), dtype_, direction_));
  }

  // The best is mostly the last. Past 2^24 its position is one that an f32 rounds down, so that
  // a rounded index stays in range.
  void Late(const Tensor& row) {
    // A minimum is found among positive numbers, in case the domain has no others.
    const bool positive = direction_ == Direction::kMin && (IsFloat(dtype_) || IsSigned(dtype_));
    const Scalar crowd = Fill(draw_, row, positive ? Background::kNegative : Usual(), direction_);
    const int64_t tail = std::min(row.size(), k_ + 40);
    Plant(row.Slice({row.size() - tail}, {tail}), crowd, k_ - 1);
    int64_t place =
        row.size() - 1 - (std::exchange(has_late_, true) && draw_.OneIn(2) ? draw_.Below(tail) : 0);
    if (place > 1 << 24) place -= (place - 1) % 4;
    row.SetFlat(place, OnScale(positive ? 0 : 29, dtype_, direction_));
    if (either_end_ && place >= 2) row.SetFlat(place - 2, OnScale(-28, dtype_, direction_));
  }

  void Planted(const Tensor& row) {
    const auto [rest, early, late] = RowPatterns(dtype_, direction_)[planted_++ % kRowPatternCount];
    const int64_t one = Position(row.size());
    const int64_t other = DrawPosition(draw_, row.size(), one);
    row.FillFootprint(rest);
    row.SetFlat(std::min(one, other), early);
    row.SetFlat(std::max(one, other), late);
  }

  void MaskedRuns(const Tensor& row) {
    const int64_t length = row.size();
    const auto [low, high] = std::minmax({Position(length), Position(length)});
    enum Masked : uint8_t { kHead, kTail, kBothEnds, kMiddle };
    const auto masked =
        draw_.Weighted<Masked>({{kHead, 3}, {kTail, 2}, {kBothEnds, 1}, {kMiddle, 1}});
    if (masked == kMiddle) {
      Logits(row);
      return row.Slice({low}, {high - low}).FillFootprint(Mask());
    }
    row.FillFootprint(Mask());
    const int64_t first = masked == kHead ? high : masked == kTail ? 0 : low;
    Logits(row.Slice({first}, {(masked == kHead ? length : high + 1) - first}));
  }

  void NearlyAllMasked(const Tensor& row) {
    row.FillFootprint(Mask());
    Plant(row, OnScale(draw_.Pick({-20, 1}), dtype_, direction_), draw_.OneIn(8) ? 0 : TooFew());
  }

  void Scales(const Tensor& row) {
    using enum Background;
    const int64_t chunk = int64_t{1}
                          << std::max<int64_t>(BitWidth(row.size()) - draw_.Between(1, 5), 0);
    for (int64_t first = 0; first < row.size(); first += chunk) {
      const Tensor part = row.Slice({first}, {std::min(chunk, row.size() - first)});
      Plant(part, Fill(draw_, part, draw_.Pick({kNormal, kNormal, kLow, kHigh, kTiny}), direction_),
            1);
    }
  }

  void NearlyEqual(const Tensor& row) {
    Scalar crowd = OnScale(draw_.Pick({0, 0, 1}), dtype_, direction_);
    if (draw_.OneIn(3)) {
      row.FillFootprint(crowd);
    } else {
      crowd = Fill(draw_, row, draw_.Pick({Background::kMostlyZero, Background::kNearlyEqual}),
                   direction_);
    }
    Plant(row, crowd, TooFew(), 1, !crowd.IsZero());
  }

  void Special(const Tensor& row) {
    Logits(row);
    for (int64_t count = draw_.Between(1, 2); count > 0; --count) {
      const bool nan = IsFloat(dtype_) && !draw_.OneIn(3);
      const Scalar value = nan ? DrawNaN(draw_, dtype_) : DrawSpecial(draw_, dtype_);
      row.SetFlat(Position(row.size()), value);
    }
  }

  Draw draw_;
  DType dtype_;
  int64_t k_;
  bool chooses_;
  Direction direction_;
  bool either_end_;  // The kernel's own step may reverse the order, so the worst comes late too.
  bool special_;     // One NaN may send a whole call down a slow path, so most calls have none.
  int64_t planted_;
  bool has_late_ = false;
};

}  // namespace

Tensor DrawData(Context& in, int64_t count, int64_t length, Direction direction,
                std::optional<int64_t> k) {
  if (!in.workload || count == 0 || length == 0)
    return Contested(in.values, in.dtype, count, length, k, direction);
  const Workload& workload = *in.workload;
  Tensor rows = Tensor::Uninitialized(in.dtype, {count, length});
  const int64_t bytes = length * SizeOf(in.dtype);
  ModelRowMaker maker(in.values.Fork(), in.dtype, k, direction, in.domain.OwnOperator());
  Tensor row(in.dtype, {length}, {1}, rows.origin());
  for (int64_t i = 0; i < std::min(count, kMostOwnRows); ++i) {
    row.MoveTo(rows.origin() + i * bytes);
    maker.Make(row, workload.cycled ? InTurn(workload.values, i) : workload.values);
  }
  Repeat(rows, kMostOwnRows * length);
  return rows;
}

}  // namespace tiebreak::generate
