// A row-major result of any integer type, filled with 64-bit indices a part at a time.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "core/tensor.h"
#include "targets/highway/microkernels.h"

namespace tiebreak::highway {

class IndexResult {
 public:
  explicit IndexResult(const Tensor& result) : result_(result) {}

  // Has `fill(indices)` write the `count` from the `first` on, none of which is negative. Throws
  // InvalidCase if one does not fit the type.
  void Fill(int64_t first, int64_t count, const auto& fill) {
    if (SizeOf(result_.dtype()) == 8)
      return fill(reinterpret_cast<int64_t*>(result_.origin()) + first);
    wide_.resize(count);
    fill(wide_.data());
    const int64_t bits = std::accumulate(wide_.begin(), wide_.end(), int64_t{0}, std::bit_or());
    Require(bits <= Scalar::Highest(result_.dtype()).ToInt(), "an index does not fit in ",
            result_.dtype());
    VisitUnsigned(SizeOf(result_.dtype()), [&]<class T>(T) {
      std::transform(wide_.begin(), wide_.end(), reinterpret_cast<T*>(result_.origin()) + first,
                     [](int64_t index) { return static_cast<T>(index); });
    });
  }

 private:
  const Tensor& result_;
  std::vector<int64_t> wide_;
};

}  // namespace tiebreak::highway
