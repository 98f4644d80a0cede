// An element-wise loop whose body is written once, for whole vectors and for the tail.
#if defined(TIEBREAK_HIGHWAY_LOOPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEBREAK_HIGHWAY_LOOPS_INL_H
#undef TIEBREAK_HIGHWAY_LOOPS_INL_H
#else
#define TIEBREAK_HIGHWAY_LOOPS_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// One vector's worth of some arrays. In the tail, missing lanes load as 0 and are not stored.
template <bool kTail>
struct Part {
  template <class D>
  HWY_INLINE hn::Vec<D> Load(D d, const void* array) const {
    const auto* from = static_cast<const hn::TFromD<D>*>(array) + at;
    if constexpr (kTail) return hn::LoadN(d, from, count);
    return hn::LoadU(d, from);
  }
  template <class D>
  HWY_INLINE void Store(hn::Vec<D> v, D d, void* array) const {
    auto* to = static_cast<hn::TFromD<D>*>(array) + at;
    if constexpr (kTail) return hn::StoreN(v, d, to, count);
    hn::StoreU(v, d, to);
  }
  // `v`, with `other` in the missing lanes.
  template <class D>
  HWY_INLINE hn::Vec<D> Padded(D d, hn::Vec<D> v, hn::Vec<D> other) const {
    return kTail ? hn::IfThenElse(hn::FirstN(d, count), v, other) : v;
  }

  int64_t at;
  size_t count;
};

template <class D, class Body>
HWY_INLINE void ForEachVector(D d, int64_t count, const Body& body) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  int64_t at = 0;
  for (; at + lanes <= count; at += lanes) body(Part<false>{at, hn::Lanes(d)});
  if (at < count) body(Part<true>{at, static_cast<size_t>(count - at)});
}

}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
