#include "targets/highway/kernels.h"

#include "targets/highway/families.h"

namespace tiebreak::highway {

Ops Operators() {
  Ops ops;
  for (const Op op : Ops::All()) ops.AddIf(kKernels[Info(op).family] != nullptr, op);
  return ops - Ops{Op::kPartialSort, Op::kNthElement};
}

Tensors Compute(const Isa& isa, const Case& c, const Allocate& allocate, const ThreadPool* pool) {
  const OpInfo& info = Info(c.op);
  Require(c.inputs.size() >= info.least_operands() && c.inputs.size() <= info.operands.size(),
          "wrong number of inputs");
  Require(info.types.Has(c.x().dtype()), c.op, " does not take ", c.x().dtype());
  for (size_t i = 0; i < c.inputs.size(); ++i) {
    const std::string_view name = info.operands[i].name;
    const Role role = info.operands[i].role;
    const DTypes allowed = info.operands[i].typing == Typing::kDeclared ? info.types
                           : role == Role::kIndex                       ? kIntegerTypes
                           : role == Role::kData                        ? DTypes{c.x().dtype()}
                                                                        : DTypes{DType::kBool};
    Require(allowed.Has(c.inputs[i].dtype()), name, " cannot be ", c.inputs[i].dtype());
  }
  Require((info.operands[0].role != Role::kData || c.x().rank() <= kMaxRank) &&
              (!c.attrs.shape() || c.attrs.shape()->size() <= kMaxRank),
          "the rank is above ", kMaxRank);
  Require(IsInteger(c.attrs.index_dtype()), "index_dtype must be an integer type");
  Require(info.types.Has(ResultType(c)) || TypedByAttr(c.op), "dtype must be a float type");
  return kKernels[info.family](isa, c, allocate, pool);
}

}  // namespace tiebreak::highway
