#include "bench/stream_read.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/stream_read.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tiebreak::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

uint32_t Fold(const uint32_t* words, size_t count) {
  const hn::ScalableTag<uint32_t> d;
  const size_t lanes = hn::Lanes(d);
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  const size_t first_aligned = -reinterpret_cast<uintptr_t>(words) / sizeof(uint32_t) % lanes;
  for (size_t i = first_aligned; i + 4 * lanes <= count; i += 4 * lanes) {
    even = hn::Xor3(even, hn::LoadU(d, words + i), hn::LoadU(d, words + i + lanes));
    odd = hn::Xor3(odd, hn::LoadU(d, words + i + 2 * lanes), hn::LoadU(d, words + i + 3 * lanes));
  }
  return hn::ReduceSum(d, hn::Xor(even, odd));
}

}  // namespace
}  // namespace tiebreak::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak {

HWY_EXPORT(Fold);

uint32_t StreamRead(std::span<const std::byte> bytes) {
  return HWY_DYNAMIC_DISPATCH(Fold)(reinterpret_cast<const uint32_t*>(bytes.data()),
                                    bytes.size() / sizeof(uint32_t));
}

}  // namespace tiebreak
#endif
