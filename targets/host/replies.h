// What a target's process replies to a call. The reply is JSON, and its results lie in a shared
// file:
//   {"status", "message", perhaps "exception" and "traceback"}, or
//   {"status": "answered", "results": [[dtype, shape, byte offset], or null for one left out]}
#pragma once

#include "core/files/json.h"
#include "core/outcome.h"
#include "targets/host/shared_memory.h"

namespace tiebreak {

// The results go into `file` from the offset `free` on.
Json WriteReply(const Outcome& outcome, SharedFile& file, size_t free);
// The results are views of `file`, valid until it is mapped again.
Outcome ReadReply(const Json& reply, SharedFile& file);

// Gives `bytes` a place from `free` on, which it moves past them.
size_t Reserve(size_t bytes, size_t& free);

}  // namespace tiebreak
