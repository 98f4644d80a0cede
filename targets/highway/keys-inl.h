// Vectors of the keys that keys.h describes. Elements of every type are loaded as signed integers.
#if defined(TIEBREAK_HIGHWAY_KEYS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEBREAK_HIGHWAY_KEYS_INL_H
#undef TIEBREAK_HIGHWAY_KEYS_INL_H
#else
#define TIEBREAK_HIGHWAY_KEYS_INL_H
#endif

#include <hwy/highway.h>

#include "targets/highway/keys.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE int64_t LaneCount(D d) {
  return static_cast<int64_t>(hn::Lanes(d));
}

// A hint, so the place `ahead` elements on need not exist.
template <class T>
HWY_INLINE void Prefetch(const T* from, int64_t ahead) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(from) + ahead * sizeof(T);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): such a pointer may not be made by addition.
  __builtin_prefetch(reinterpret_cast<const T*>(address));
}

template <class Lane, bool kIsFloat>
struct Keys {
  using T = Lane;
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr bool kFloat = kIsFloat;
  static constexpr T kGreatest = hwy::LimitsMax<T>();
  static constexpr T kLeast = hwy::LimitsMin<T>();

  explicit Keys(const KeyRule& rule)
      : flip(static_cast<T>(rule.flip)), infinity(static_cast<T>(rule.infinity)) {}

  static HWY_INLINE V Magnitude(V raw) { return hn::And(raw, hn::Set(D(), kGreatest)); }
  HWY_INLINE hn::Mask<D> IsNaN(V raw) const {
    return hn::Gt(Magnitude(raw), hn::Set(D(), infinity));
  }

  HWY_INLINE V Of(V raw) const {
    const V flipped = hn::Xor(raw, hn::Set(D(), flip));
    if constexpr (kFloat) {
      return hn::IfThenElse(IsNaN(raw), hn::Set(D(), kGreatest),
                            hn::IfNegativeThenNegOrUndefIfZero(flipped, Magnitude(raw)));
    } else {
      return flipped;
    }
  }

  T flip;
  T infinity;
};

// Calls `visit(keys)` with the Keys for `dtype`. Seven instantiations serve all 13 types.
template <class Visitor>
HWY_INLINE void VisitKeys(DType dtype, const KeyRule& rule, const Visitor& visit) {
  const bool is_float = IsFloat(dtype);
  switch (SizeOf(dtype)) {
    case 1:
      return visit(Keys<int8_t, false>(rule));
    case 2:
      return is_float ? visit(Keys<int16_t, true>(rule)) : visit(Keys<int16_t, false>(rule));
    case 4:
      return is_float ? visit(Keys<int32_t, true>(rule)) : visit(Keys<int32_t, false>(rule));
    default:
      return is_float ? visit(Keys<int64_t, true>(rule)) : visit(Keys<int64_t, false>(rule));
  }
}

}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
