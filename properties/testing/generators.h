// RapidCheck generators over a domain. They draw as the fuzzer does, and shrink by its steps.
//
// RC_PARAMS sets the seed and the count, and takes the "reproduce=..." that a failure prints.
// Without it every run tries the same cases.
#pragma once

#include <rapidcheck.h>

#include <ostream>

#include "targets/target.h"

namespace tiebreak {

// RapidCheck prints a counterexample with this.
void showValue(const Case& c, std::ostream& out);

namespace gen {

// Calls of any of `ops` that lie in the domain and have an answer under `strict`.
rc::Gen<Case> ValidCall(Ops ops, const Domain& domain = {});
// The same, with some data.
rc::Gen<Case> NonEmptyCall(Ops ops, const Domain& domain = {});

}  // namespace gen

// Highway on each instruction set, and the reference.
const TargetGroup& RightTargets();

}  // namespace tiebreak
