// The mistakes in a kernel's declaration that take the judge, or a call of its own function, to
// see.
#pragma once

#include "reference/profile.h"
#include "targets/target.h"

namespace tiebreak {

// Throws InputError. The kernel itself is not called.
void CheckDeclarations(Target& target, const Profile& profile);

}  // namespace tiebreak
