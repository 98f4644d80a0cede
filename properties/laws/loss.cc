// Laws of the losses. Each side may be off by its own error bound.
#include <cmath>

#include "properties/laws/families.h"
#include "reference/judge/loss.h"
#include "reference/semantics/reference.h"

namespace tiebreak {
namespace {

// How far each element of the answer to `c` may be from the exact one.
Tensor Tolerances(const Subject& subject, const Case& c) {
  Tensor tolerances = LossTolerance(c, subject.profile()[c.op]);
  for (const Scalar tolerance : tolerances) Assume(tolerance.ToDouble() < 1);
  return tolerances;
}

void ExpectClose(std::string_view left_name, double left, std::string_view right_name, double right,
                 double tolerance) {
  if (std::abs(left - right) <= tolerance) return;
  Throw<LawBroken>(left_name, " is ", Scalar::FromDouble(DType::kF64, left), ", but ", right_name,
                   " is ", Scalar::FromDouble(DType::kF64, right));
}

void GradientAtTarget(Subject& subject, const Case& c) {
  const Case loss{Op::kSoftmaxCrossEntropy, {}, c.inputs};
  const Case gradient{Op::kSoftmaxCrossEntropyGrad, {}, c.inputs};
  const auto at_target = [&](const Tensor& tensor) {
    return Reference({Op::kGatherOffsets, {}, {tensor, c.inputs[1]}});
  };
  const Tensor loss_slack = Tolerances(subject, loss);
  const Tensor slope_slack = at_target(Tolerances(subject, gradient));
  const Tensor losses = subject.Assisted(loss).Reshaped(loss_slack.shape());
  const Tensor slopes = at_target(subject.Assisted(gradient).Reshaped(c.x().shape()));
  for (int64_t i = 0; i < losses.size(); ++i) {
    // The loss is above -1 even with its error, so exp(-loss) has a slope of at most e.
    ExpectClose("the gradient at the target", slopes.Flat(i).ToDouble(), "exp(-loss) - 1",
                std::expm1(-losses.Flat(i).ToDouble()),
                slope_slack.Flat(i).ToDouble() + 3 * loss_slack.Flat(i).ToDouble());
  }
}

void Mirror(Subject& subject, const Case& c) {
  const Case mirrored{c.op, {}, {c.x().RowMajorCopy(), c.inputs[1].RowMajorCopy()}};
  for (int64_t i = 0; i < c.x().size(); ++i) {
    const DType dtype = c.x().dtype();
    mirrored.inputs[0].SetFlat(i, {dtype, c.x().Flat(i).bits ^ SignBit(dtype)});
    mirrored.inputs[1].SetFlat(i, {DType::kBool, c.inputs[1].Flat(i).bits ^ 1});
  }
  const Tensor slack = Tolerances(subject, c);
  const Tensor left = subject(c).Reshaped(slack.shape());
  const Tensor right = subject(mirrored).Reshaped(slack.shape());
  for (int64_t i = 0; i < slack.size(); ++i) {
    ExpectClose("the loss", left.Flat(i).ToDouble(), "that of the mirror image",
                right.Flat(i).ToDouble(), 2 * slack.Flat(i).ToDouble());
  }
}

}  // namespace

std::vector<Law> LossLaws() {
  return {
      {"gradient-at-target",
       "the gradient at the target is exp(-loss) - 1",
       {Op::kSoftmaxCrossEntropy, Op::kSoftmaxCrossEntropyGrad},
       GradientAtTarget},
      {"mirror",
       "negating both x and the condition changes nothing",
       {Op::kSigmoidCrossEntropy},
       Mirror},
  };
}

}  // namespace tiebreak
