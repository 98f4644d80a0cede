// cummax and cummin: at each position, the winner among the elements up to it, and where that is.
#include "reference/semantics/scan.h"

#include "reference/semantics/families.h"
#include "reference/semantics/order.h"

namespace tiebreak {

Tensors EvaluateScan(const Case& c, Evaluation& evaluation) {
  const auto& attrs = c.attrs.As<ScanAttrs>();
  const Subspans rows = ScannedRows(c);
  const Order order{ScanDirection(c.op)};
  const Tensor values = Tensor::Uninitialized(c.x().dtype(), rows.shape);
  const Tensor indices = Tensor::Uninitialized(attrs.index_dtype, rows.shape);
  for (int64_t row = 0; values.size() > 0 && row < rows.count(); ++row) {
    const Tensor x = rows.Of(c.x(), row);
    const Tensor row_values = rows.Of(values, row);
    const Tensor row_indices = rows.Of(indices, row);
    int64_t winner = 0;
    for (int64_t i = 0; i < x.size(); ++i) {
      const Scalar best = x.Flat(winner);
      if (attrs.tie == Tie::kFirst ? order.Beats(x.Flat(i), best) : !order.Beats(best, x.Flat(i)))
        winner = i;
      row_values.SetFlat(i, x.Flat(winner));
      row_indices.SetFlat(i, evaluation.Index(attrs.index_dtype, winner));
    }
  }
  return {values, indices};
}

}  // namespace tiebreak
