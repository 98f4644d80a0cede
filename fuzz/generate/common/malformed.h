// Malformed calls, for targets that promise to refuse them.
#pragma once

#include "fuzz/generate/common/generator.h"

namespace tiebreak::generate {

// Usually makes the call malformed.
void Malform(const Generator& family, Draw& draw, Case& c);

// Makes a list too long, or one of its entries bad.
void MalformList(Draw& draw, Dims& list, std::initializer_list<int64_t> bad_entries);
int64_t DrawBadAxis(Draw& draw, int64_t rank);

}  // namespace tiebreak::generate
