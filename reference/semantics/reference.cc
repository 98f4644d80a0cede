#include "reference/semantics/reference.h"

namespace tiebreak {
namespace {

void CheckOperands(const Case& c) {
  const OpInfo& info = Info(c.op);
  Require(c.inputs.size() == info.operands.size(), c.op, " takes ", info.operands.size(),
          " inputs, not ", c.inputs.size());
  Require(info.types.Has(c.x().dtype()), c.op, " is not defined for ", c.x().dtype());
  for (size_t i = 0; i < c.inputs.size(); ++i) {
    const auto [name, role] = info.operands[i];
    const DType dtype = c.inputs[i].dtype();
    Require(role != Role::kData || dtype == c.x().dtype(), name, " must have the type of x");
    Require(role != Role::kIndex || IsInteger(dtype), name, " must be integers, not ", dtype);
    Require(role != Role::kCondition || dtype == DType::kBool, name, " must be bool, not ", dtype);
  }
  if (info.operands.front().role == Role::kData) {
    Require(c.x().rank() <= kMaxRank, "x has rank ", c.x().rank(), "; the limit is ", kMaxRank);
  }
  if (c.attrs.shape) {
    Require(c.attrs.shape->size() <= kMaxRank, "shape has rank ", c.attrs.shape->size(),
            "; the limit is ", kMaxRank);
  }
}

Tensor EvaluateFamily(const Case& c, Evaluation& evaluation) {
  switch (Info(c.op).family) {
    case Family::kReduce:
      return EvaluateReduce(c, evaluation);
    case Family::kGather:
      return EvaluateGather(c, evaluation);
    case Family::kOffsets:
      return EvaluateOffsets(c, evaluation);
    case Family::kScatter:
      return EvaluateScatter(c, evaluation);
    case Family::kPool:
      return EvaluatePool(c, evaluation);
    case Family::kLoss:
      break;
  }
  return EvaluateLoss(c, evaluation);
}

}  // namespace

Tensor Evaluate(const Case& c, Evaluation& evaluation) {
  CheckOperands(c);
  Tensor result = EvaluateFamily(c, evaluation);
  const auto is_empty = [](const Tensor& tensor) { return tensor.size() == 0; };
  if (is_empty(result) || std::ranges::any_of(c.inputs, is_empty)) {
    evaluation.Note(Rule::kEmptyTensor);
  }
  return result;
}

Tensor Reference(const Case& c) {
  Evaluation evaluation;
  Tensor result = Evaluate(c, evaluation);
  Require(evaluation.error().empty(), evaluation.error());
  return result;
}

}  // namespace tiebreak
