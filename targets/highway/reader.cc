#include "targets/highway/reader.h"

#include <cstring>

namespace tiebreak::highway {
namespace {

// Shorter runs are cheaper to gather many at a time than to copy one by one.
constexpr int64_t kShortestCopiedRun = 8;

}  // namespace

void Reader::CopyTo(std::byte* to, int64_t count, int64_t shift) {
  const int64_t stride = walk_.run_stride();
  while (count > 0) {
    int64_t taken = std::min(count, walk_.run_left());
    if ((stride == 1 || stride == -1) && (taken >= kShortestCopiedRun || taken == count)) {
      const std::byte* first = base_ + (walk_.Take(taken) + shift) * size_;
      if (stride == 1) {
        std::memcpy(to, first, taken * size_);
      } else {
        isa_.index.reverse(size_, first - (taken - 1) * size_, taken, to);
      }
    } else {
      Tile offsets;
      taken = std::min(count, kTile);
      walk_.Fill(offsets.data(), taken);
      for (int64_t i = 0; shift != 0 && i < taken; ++i) offsets[i] += shift;
      isa_.index.gather(size_, base_, offsets.data(), taken, to);
    }
    to += taken * size_;
    count -= taken;
  }
}

}  // namespace tiebreak::highway
