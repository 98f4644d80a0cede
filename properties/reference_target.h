// The reference as a target, so that laws and case files can be checked against it too.
#pragma once

#include <memory>

#include "reference/semantics/reference.h"
#include "targets/host/kernel_target.h"

namespace tiebreak {

// `compute` needs no allocator. Tests wrap the reference in it to make odd and wrong targets.
inline std::unique_ptr<Target> MakeFunctionTarget(std::string name,
                                                  std::function<Tensors(const Case&)> compute,
                                                  const Abilities& abilities = {
                                                      .checks_calls = true}) {
  const auto kernel = [compute = std::move(compute)](const Case& c, const Allocate&) {
    return compute(c);
  };
  return MakeKernelTarget(std::move(name), kernel, abilities);
}

inline std::unique_ptr<Target> MakeReferenceTarget() {
  return MakeFunctionTarget("reference", ReferenceResults);
}

}  // namespace tiebreak
