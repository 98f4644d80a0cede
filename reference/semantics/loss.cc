// softmax_cross_entropy, its gradient, and sigmoid_cross_entropy.
#include "reference/semantics/loss.h"

#include "reference/semantics/families.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

Scalar Rounded(DType dtype, auto value) {
  return Scalar::FromDouble(dtype, static_cast<double>(value));
}

template <class Real>
Tensor SoftmaxCrossEntropy(const Case& c, Evaluation& evaluation) {
  const Tensor& target = c.inputs[1];
  const DType dtype = c.x().dtype();
  const bool gradient = c.op == Op::kSoftmaxCrossEntropyGrad;
  const Subspans spans = Subspans::MarkedBy(c.x().shape(), target.shape());
  Tensor result = Tensor::Full(gradient ? spans.shape : target.shape(), Scalar::QuietNaN(dtype));
  const RowCursor rows(c.x(), spans);
  const OffsetMap offsets(spans);
  for (int64_t row = 0, length = spans.length(); row < target.size(); ++row) {
    const auto label = evaluation.Resolve(target.Flat(row), length);
    if (!label) continue;
    const Tensor& logits = rows[row];
    const Softmax<Real> softmax(logits);
    if (softmax.degenerate()) continue;
    if (!gradient) {
      result.SetFlat(row, Rounded(dtype, softmax.LogSum() - softmax.Shifted(logits.Flat(*label))));
      continue;
    }
    logits.ForEach(dtype, [&](int64_t i, Scalar logit) {
      result.SetFlat(offsets.Global(row, i),
                     Rounded(dtype, i == *label ? softmax.GradientAtTarget(logit)
                                                : softmax.Probability(logit)));
    });
  }
  return result;
}

template <class Real>
Tensor SigmoidCrossEntropy(const Case& c) {
  const Tensor& x = c.x();
  Require(c.inputs[1].shape() == x.shape(), "condition ", c.inputs[1].shape(),
          " must have the shape of x ", x.shape());
  Tensor result = Tensor::Full(x.shape(), Scalar::QuietNaN(x.dtype()));
  for (int64_t i = 0; i < x.size(); ++i) {
    if (!x.Flat(i).IsNaN()) result.SetFlat(i, Rounded(x.dtype(), Softplus<Real>(c, i).value));
  }
  return result;
}

template <class Real>
Tensor Loss(const Case& c, Evaluation& evaluation) {
  return c.op == Op::kSigmoidCrossEntropy ? SigmoidCrossEntropy<Real>(c)
                                          : SoftmaxCrossEntropy<Real>(c, evaluation);
}

}  // namespace

Tensors EvaluateLoss(const Case& c, Evaluation& evaluation) {
  return {c.x().dtype() == DType::kF64 ? Loss<long double>(c, evaluation)
                                       : Loss<double>(c, evaluation)};
}

}  // namespace tiebreak
