// top_k_top_p, without sorting the row. The best k are put in bins by their distance from the
// largest. The bins' shares tell which one p cuts through, and only that one is sorted.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "targets/highway/families.h"
#include "targets/highway/reals.h"

namespace tiebreak::highway {
namespace {

constexpr int64_t kMostBins = 2048;
constexpr int64_t kLogitsPerBin = 32;
constexpr int kBinnedDistance = 32;  // The last bin also takes all that are farther.

// Finds the fewest of some logits that hold a share of their softmax. Of equal logits, the earlier
// is the better.
template <class T>
class Nucleus {
 public:
  explicit Nucleus(const Isa& isa) : isa_(isa), reals_(isa) {}

  // False if the logits have no softmax.
  bool Find(const T* logits, int64_t count, double share) {
    T largest = 0;
    isa_.rows.values({kType, {kType, Direction::kMax}, Tie::kFirst, Bytes(logits), 1, count, count},
                     reinterpret_cast<std::byte*>(&largest));
    if (!std::isfinite(largest)) return false;
    Bin(logits, count, largest);
    double wanted = share * std::accumulate(masses_.begin(), masses_.end(), 0.0);
    // The first bin holds the largest, which any share takes in.
    for (cut_ = 0; cut_ + 1 < std::ssize(masses_) && masses_[cut_] < wanted; ++cut_) {
      wanted -= masses_[cut_];
    }
    TakeFromCutBin(logits, largest, wanted);
    return true;
  }

  // Copies to `kept` the elements in the nucleus, and `dropped` in place of each other one.
  template <class E>
  void Keep(const E* __restrict elements, E dropped, E* __restrict kept) const {
    const int16_t* const bins = bins_.data();
    for (int64_t i = 0, count = std::ssize(bins_), cut = cut_; i < count; ++i) {
      const E element = elements[i];
      kept[i] = bins[i] < static_cast<int16_t>(cut) ? element : dropped;
    }
    for (const int64_t place : taken_) kept[place] = elements[place];
  }

 private:
  static constexpr DType kType = Reals<T>::kType;
  static const std::byte* Bytes(const T* reals) {
    return reinterpret_cast<const std::byte*>(reals);
  }

  void Bin(const T* logits, int64_t count, T largest) {
    masses_.assign(std::min(count / kLogitsPerBin + 1, kMostBins), 0);
    bins_.resize(count);
    const auto last = static_cast<T>(masses_.size() - 1);
    const T density = static_cast<T>(masses_.size()) / kBinnedDistance;
    double* const masses = masses_.data();
    TileOf<T> terms;
    ForEachPart(count, kTile, [&](int64_t first, int64_t some) {
      int16_t* const bins = bins_.data() + first;
      for (int64_t i = 0; i < some; ++i) {
        bins[i] = static_cast<int16_t>(std::min((largest - logits[first + i]) * density, last));
      }
      reals_.exponentiate(logits + first, some, {largest}, terms.data());
#pragma GCC unroll 4
      for (int64_t i = 0; i < some; ++i) masses[bins[i]] += terms[i];
    });
  }

  void TakeFromCutBin(const T* logits, T largest, double wanted) {
    members_.clear();
    rivals_.clear();
    constexpr int64_t kStretch = 32;  // The test of one has no branch, and so is vectorised.
    const auto cut = static_cast<int16_t>(cut_);
    const int16_t* const bins = bins_.data();
    ForEachPart(std::ssize(bins_), kStretch, [&](int64_t first, int64_t some) {
      if (some == kStretch && std::count(bins + first, bins + first + kStretch, cut) == 0) return;
      for (int64_t i = first; i < first + some; ++i) {
        if (bins[i] != cut) continue;
        members_.push_back(i);
        rivals_.push_back(logits[i]);
      }
    });
    const int64_t count = std::ssize(members_);
    taken_.resize(count);
    if (count == 0) return;
    isa_.select({kType, Direction::kMax, Bytes(rivals_.data()), 1, count, count, count, true},
                taken_.data(), nullptr);
    reals_.exponentiate(rivals_.data(), count, {largest}, rivals_.data());
    int64_t taken = 0;
    for (double sum = 0; taken < count && sum < wanted; ++taken) {
      sum += rivals_[taken_[taken]];
      taken_[taken] = members_[taken_[taken]];
    }
    taken_.resize(taken);
  }

  const Isa& isa_;
  Reals<T> reals_;
  std::vector<int16_t> bins_;   // Of each logit.
  std::vector<double> masses_;  // Of each bin.
  int64_t cut_ = 0;
  std::vector<int64_t> members_;  // Of the bin that is cut, and their logits.
  std::vector<T> rivals_;
  std::vector<int64_t> taken_;
};

// E is an unsigned type of the elements' size.
template <class E>
void FilterRows(const Isa& isa, const Case& c, const Tensor& result) {
  using T = std::conditional_t<sizeof(E) == 8, double, float>;
  const DType dtype = c.x().dtype();
  const int64_t length = c.x().shape()[1];
  const auto dropped = static_cast<E>(Scalar::Lowest(dtype).bits);
  const Reals<T> reals(isa);
  const auto spare = RoomFor(dtype, length);
  const auto promoted = std::make_unique_for_overwrite<T[]>(length);
  Nucleus<T> nucleus(isa);
  std::vector<int64_t> places;
  std::vector<E> best;
  std::vector<E> kept;
  Reader reader(isa, c.x());
  for (int64_t i = 0; i < c.x().shape()[0]; ++i) {
    const double share = HasAllOperands(c) ? c.inputs[2].Flat(i).ToDouble() : 1;
    const auto keep_share = [&](const std::byte* elements, int64_t count, E* to) {
      const auto* const from = reinterpret_cast<const E*>(elements);
      if (share < 1 &&
          nucleus.Find(reals.From(dtype, elements, count, promoted.get()), count, share))
        return nucleus.Keep(from, dropped, to);
      std::copy_n(from, count, to);
    };
    const std::byte* const row = reader.Next(length, spare.get());
    E* const to = reinterpret_cast<E*>(result.origin()) + i * length;
    const int64_t k = c.inputs[1].Flat(i).ToInt();
    if (k == length) {
      keep_share(row, length, to);
      continue;
    }
    places.resize(k);
    best.resize(k);
    kept.resize(k);
    auto* const elements = reinterpret_cast<std::byte*>(best.data());
    isa.select({dtype, Direction::kMax, row, 1, length, length, k, false}, places.data(), elements);
    keep_share(elements, k, kept.data());
    std::fill_n(to, length, dropped);
    for (int64_t j = 0; j < k; ++j) to[places[j]] = kept[j];
  }
}

}  // namespace

Tensor Filter(const Isa& isa, const Case& c, const Allocate& allocate) {
  const Dims& shape = c.x().shape();
  Require(shape.size() == 2 && c.inputs[1].shape() == Dims{shape[0]} &&
              c.inputs.back().shape() == Dims{shape[0]},
          "x must be a matrix, with one k and any p for each row");
  for (int64_t row = 0; row < shape[0]; ++row) {
    const int64_t k = c.inputs[1].Flat(row).ToInt();
    const double p = HasAllOperands(c) ? c.inputs[2].Flat(row).ToDouble() : 1;
    Require(k >= 1 && k <= shape[1] && p > 0 && p <= 1, "k or p of row ", row, " is out of range");
  }
  Tensor result = allocate(c.x().dtype(), shape);
  if (result.size() == 0) return result;
  VisitUnsigned(SizeOf(result.dtype()), [&]<class E>(E) {
    if constexpr (sizeof(E) > 1) FilterRows<E>(isa, c, result);
  });
  return result;
}

}  // namespace tiebreak::highway
