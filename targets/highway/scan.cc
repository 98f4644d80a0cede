// cummax and cummin: their checks, and getting dense planes to the microkernel.
#include "targets/highway/families.h"
#include "targets/highway/index_result.h"
#include "targets/highway/reader.h"

namespace tiebreak::highway {

Tensors Accumulate(const Isa& isa, const Case& c, const Allocate& allocate) {
  const Tensor& x = c.x();
  const auto& attrs = c.attrs.As<ScanAttrs>();
  const int axis = CheckedAxis(attrs.axis, x.rank());
  const Tensor values = allocate(x.dtype(), x.shape());
  const Tensor indices = allocate(attrs.index_dtype, x.shape());
  if (x.size() == 0) return {values, indices};

  const KeyRule rule(x.dtype(), c.op == Op::kCummax ? Direction::kMax : Direction::kMin);
  const int64_t length = x.shape()[axis];
  const int64_t columns = values.strides()[axis];
  const int64_t area = length * columns;
  const int64_t together = std::max<int64_t>(kTile / area, 1) * area;
  const auto spare = RoomFor(x.dtype(), together);
  Reader reader(isa, x);
  IndexResult result(indices);
  ForEachPart(x.size(), together, [&](int64_t first, int64_t count) {
    result.Fill(first, count, [&](int64_t* wide) {
      isa.scan({x.dtype(), rule, attrs.tie, reader.Next(count, spare.get()), count / area, length,
                columns},
               values.origin() + first * SizeOf(x.dtype()), wide);
    });
  });
  return {values, indices};
}

}  // namespace tiebreak::highway
