// cummax and cummin: at each position, the winner among the elements up to it, and where that is.
#include "reference/semantics/scan.h"

#include "reference/semantics/families.h"
#include "reference/semantics/order.h"

namespace tiebreak {

Tensors EvaluateScan(const Case& c, Evaluation& evaluation) {
  const auto& attrs = c.attrs.As<ScanAttrs>();
  const int axis = ScannedAxis(c);
  const Order order{ScanDirection(c.op)};
  const Tensor values = Tensor::Uninitialized(c.x().dtype(), c.x().shape());
  const Tensor indices = Tensor::Uninitialized(attrs.index_dtype, c.x().shape());
  const RowCursor x(c.x(), axis);
  const RowCursor value_rows(values, axis);
  const RowCursor index_rows(indices, axis);
  const int64_t rows = values.size() > 0 ? ScannedRows(c).count() : 0;
  WithType(values.dtype(), [&](auto type) {
    for (int64_t row = 0; row < rows; ++row) {
      const Tensor& row_values = value_rows[row];
      const Tensor& row_indices = index_rows[row];
      Scalar winner;
      uint64_t bits = 0;
      x[row].ForEach(type, [&](int64_t i, Scalar next) __attribute__((always_inline)) {
        const Scalar best{type, bits};
        if (i == 0 ||
            (attrs.tie == Tie::kFirst ? order.Beats(next, best) : !order.Beats(best, next))) {
          bits = next.bits;
          winner = evaluation.Index(attrs.index_dtype, i);
        }
        row_values.SetFlat(i, {type, bits});
        row_indices.SetFlat(i, winner);
      });
    }
  });
  return {values, indices};
}

}  // namespace tiebreak
