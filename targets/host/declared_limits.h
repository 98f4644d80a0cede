// Reads the limits that an adapter or a plug-in declares.
#pragma once

#include "core/files/json.h"
#include "targets/target.h"

namespace tiebreak {

// The attribute that a kernel takes under `name`. `axis` stands for `axes` with exactly one, which
// `domain` then requires. Throws InputError if the operator has no such attribute.
Attr TakenAttr(Op op, std::string_view name, Domain& domain);

// Whether a limit leaves the calls as they are, and only says how they lie in memory.
bool InMemoryContract(std::string_view key, const Json& value);

// `json` is an object with a key for each limit. Numbers are one number, {"first", "last", "step"}
// or a list of those. An attribute that is declared counts as taken, even if the kernel is not told
// its value. Throws InputError for limits that are misspelt or contradict each other.
void DeclareLimits(Op op, const Json& json, Domain& domain);

// After DeclareLimits. Throws InputError if the kernel could not give such results.
void DeclareResults(Op op, bool in_place, Domain& domain);

// Throws InputError if the kernel has no way to learn an attribute that has no default.
void CheckRequiredAttrs(Op op, const Domain& domain);

}  // namespace tiebreak
