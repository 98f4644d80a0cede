// Stands in for the Highway kernels where tiebreak is built as part of another project.
#include "targets/highway/targets.h"

namespace tiebreak {

TargetGroup OpenHighway(std::string_view /*name*/) {
  Throw<InputError>("this build has no Highway kernels; name a --target");
}

std::unique_ptr<Target> OpenThreadedHighway() { return std::move(OpenHighway("").front()); }

}  // namespace tiebreak
