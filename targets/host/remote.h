// Calls to a target in another process that has the same code. The operands and the results travel
// through a shared file, and the other process stages them itself.
#pragma once

#include "core/files/json.h"
#include "targets/host/shared_memory.h"
#include "targets/target.h"

namespace tiebreak {

// With `own`, the call is for the target's `before` or `reference`. No other reply has what those
// gave.
Json WriteRequest(const Case& c, bool own, SharedFile& file);
// In the other process. Gives the reply.
Json Answer(const Json& request, Target& target, SharedFile& file);
// The results are copies, so they outlast the next request.
Outcome OutcomeIn(const Json& reply, SharedFile& file);

}  // namespace tiebreak
