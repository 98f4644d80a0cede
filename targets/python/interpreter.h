// Runs the Python sources that are built into the command, under an interpreter of the user's.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/files/json.h"
#include "targets/host/child.h"

namespace tiebreak {

// The interpreter for `runtime`: the chosen one if there is one, else $TIEBREAK_PYTHON (the pip
// package sets it), else what the program named by $TIEBREAK_INSTALLER prints (./run sets it), else
// python3.
std::string InterpreterFor(std::string_view runtime, const std::string& chosen);

// The "operators" and the "types", as Python reads them.
Json Tables();

// Calls `main(setup)` of a module of the package. `setup` also gets "socket" and the tables.
// The descriptors in `files` stay open, and `setup` gets them too.
std::unique_ptr<Child> StartPython(const std::string& interpreter, std::string_view module,
                                   Json setup, const std::vector<int>& files = {});

// Waits for its first message. One with "error", or none, is an InputError.
Json FirstMessage(Child& python);

}  // namespace tiebreak
