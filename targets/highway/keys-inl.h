// Vectors of the keys that keys.h describes. Elements of every type are loaded as signed integers.
#if defined(TIEBREAK_HIGHWAY_KEYS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEBREAK_HIGHWAY_KEYS_INL_H
#undef TIEBREAK_HIGHWAY_KEYS_INL_H
#else
#define TIEBREAK_HIGHWAY_KEYS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <limits>

#include "targets/highway/keys.h"
#include "targets/highway/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// At most 64 bytes, so that a mask fits in a word and an array needs little padding.
inline constexpr int64_t kMostVectorBytes = 64;
template <class T>
using KeyTag = hn::CappedTag<T, kMostVectorBytes / sizeof(T)>;

// The lanes of KeyTag for elements of `size` bytes. Highway's scalar target has one of any size.
HWY_INLINE int64_t KeyLanes(int64_t size) {
  return std::max<int64_t>(LaneCount(KeyTag<uint8_t>()) / size, 1);
}

enum class Order : uint8_t {
  kInteger,
  kFloatMax,
  kFloatMin,     // NaN still wins.
  kFloatRising,  // The reverse of kFloatMax, so NaN loses.
};

// A float's rank takes half the steps of its key. It is in the same order, except that it sets +0
// above -0 and one NaN above another. An integer's rank is its key.
template <class Lane, Order kOrder>
struct Keys {
  using T = Lane;
  using D = KeyTag<T>;
  using V = hn::Vec<D>;
  static constexpr bool kFloat = kOrder != Order::kInteger;
  static constexpr T kGreatest = hwy::LimitsMax<T>();
  static constexpr T kLeast = hwy::LimitsMin<T>();

  explicit Keys(const KeyRule& rule)
      : flip(static_cast<T>(rule.flip)), infinity(static_cast<T>(rule.infinity)) {}

  HWY_INLINE V Of(V raw) const {
    if constexpr (kFloat) {
      const D d;
      const V magnitude =
          hn::Min(hn::And(raw, hn::Set(d, kGreatest)), hn::Set(d, static_cast<T>(infinity + 1)));
      // Below the bits of the first negative NaN lie those of the negative numbers.
      const auto negative = hn::Lt(Flipped(raw), hn::Set(d, static_cast<T>(kLeast + infinity + 1)));
      return Reversed(hn::MaskedSubOr(magnitude, negative, hn::Zero(d), magnitude));
    } else {
      return Flipped(raw);
    }
  }

  HWY_INLINE V Rank(V raw) const { return Reversed(Mirrored(Flipped(raw))); }
  // An element of that rank; for a NaN, perhaps another.
  HWY_INLINE V Raw(V rank) const { return Flipped(Mirrored(Reversed(rank))); }
  HWY_INLINE V OfRank(V rank) const { return kFloat ? Of(Raw(rank)) : rank; }

  // Where elements with other bits may tie with the element of the greatest rank.
  HWY_INLINE hn::Mask<D> Ambiguous(V rank) const
    requires(kOrder != Order::kFloatRising)
  {
    if constexpr (!kFloat) return hn::MaskFalse(D());
    return hn::Or(hn::Eq(rank, hn::Zero(D())), hn::Gt(rank, hn::Set(D(), infinity)));
  }

  // The least rank that ties with this one.
  HWY_INLINE V LeastTied(V rank) const
    requires(kOrder != Order::kFloatRising)
  {
    if constexpr (!kFloat) return rank;
    const D d;
    return hn::IfThenElse(hn::Eq(rank, hn::Zero(d)), hn::Set(d, static_cast<T>(kLeast + infinity)),
                          hn::Min(rank, hn::Set(d, static_cast<T>(infinity + 1))));
  }

  // Keys order every element, so no pass needs to watch for any.
  static HWY_INLINE hn::Mask<D> Watch(hn::Mask<D> unordered, V, V) { return unordered; }

  // No element has a greater key.
  T TopKey() const {
    if constexpr (!kFloat) return kGreatest;
    return static_cast<T>(kOrder == Order::kFloatRising ? infinity - 1 : infinity + 1);
  }

  // The least rank of an element whose key is at least `key`, which is not above TopKey().
  T LeastRankOf(T key) const {
    if constexpr (!kFloat) return key;
    const auto unreversed = [&](T plain) {
      const auto least = static_cast<T>(-infinity);
      return plain > 0 ? plain : static_cast<T>(kLeast + infinity + std::max(plain, least));
    };
    if constexpr (kOrder != Order::kFloatRising) return unreversed(key);
    return key < ~infinity ? kLeast : static_cast<T>(-unreversed(static_cast<T>(-key)));
  }

  T flip;
  T infinity;

 private:
  HWY_INLINE V Flipped(V v) const {
    return kOrder == Order::kInteger || kOrder == Order::kFloatMin ? hn::Xor(v, hn::Set(D(), flip))
                                                                   : v;
  }
  static HWY_INLINE V Reversed(V v) { return kOrder == Order::kFloatRising ? hn::Not(v) : v; }

  // The bits of positive floats are in order already. For the others, infinity minus the bits is,
  // and that wraps NaN round to the top.
  HWY_INLINE V Mirrored(V v) const {
    if constexpr (!kFloat) return v;
    const V mirror = hn::Sub(hn::Set(D(), infinity), v);
    if constexpr (!HWY_NATIVE_MASK) return hn::IfNegativeThenElse(v, mirror, v);
    // Given a constant, the compiler would test the sign instead, on the one port that Max has.
    return hn::IfThenElse(hn::Lt(v, hn::Set(D(), static_cast<T>(infinity & 1))), mirror, v);
  }
};

// As Keys, for f32 and f64 compared by the processor, which takes a step or two less. NaN has no
// place in this order, so a pass must watch for one, and give way to Keys if it meets any.
template <class Lane, Direction kDirection>
struct Floats {
  using T = Lane;
  using D = KeyTag<T>;
  using V = hn::Vec<D>;
  static constexpr bool kFloat = true;
  static constexpr T kLeast = -std::numeric_limits<T>::infinity();

  static HWY_INLINE V Of(V raw) { return kDirection == Direction::kMax ? raw : hn::Neg(raw); }
  static HWY_INLINE V Rank(V raw) { return Of(raw); }
  static HWY_INLINE V Raw(V rank) { return Of(rank); }
  static HWY_INLINE V LeastTied(V rank) { return rank; }
  static HWY_INLINE hn::Mask<D> Ambiguous(V rank) { return hn::Eq(rank, hn::Zero(D())); }
  static HWY_INLINE hn::Mask<D> Watch(hn::Mask<D> unordered, V a, V b) {
    return hn::Or(unordered, hn::IsEitherNaN(a, b));
  }
};

// Calls `pass(floats)`, and gives its result. False if Floats cannot serve the type, or the thread
// is in a mode that takes denormals for zero.
template <class Pass>
HWY_INLINE bool PassWithFloats(DType dtype, const KeyRule& rule, const Pass& pass) {
  const auto with = [&]<class T>(T) {
    const volatile T denormal = std::numeric_limits<T>::denorm_min();
    if (denormal == 0) return false;
    return rule.flip == 0 ? pass(Floats<T, Direction::kMax>()) : pass(Floats<T, Direction::kMin>());
  };
  return (dtype == DType::kF32 && with(float{})) || (dtype == DType::kF64 && with(double{}));
}

// Calls `visit(keys)` with the Keys for `dtype`. Ten instantiations serve all 13 types in both
// directions. `kDownwards` is the order of floats under Direction::kMin.
template <Order kDownwards = Order::kFloatMin, class Visitor>
HWY_INLINE void VisitKeys(DType dtype, const KeyRule& rule, const Visitor& visit) {
  const auto with = [&]<class T>(T) {
    if (!IsFloat(dtype)) return visit(Keys<T, Order::kInteger>(rule));
    return rule.flip == 0 ? visit(Keys<T, Order::kFloatMax>(rule))
                          : visit(Keys<T, kDownwards>(rule));
  };
  switch (SizeOf(dtype)) {
    case 1:
      return visit(Keys<int8_t, Order::kInteger>(rule));
    case 2:
      return with(int16_t{});
    case 4:
      return with(int32_t{});
    default:
      return with(int64_t{});
  }
}

}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
