// Case files, as docs/case-files.md describes them. Errors are InputErrors that name the file.
#pragma once

#include "core/case.h"
#include "core/files/files.h"

namespace tiebreak {

Scenario ReadCaseFile(const Path& path);

// A tensor too large for JSON goes into a .npy file beside `path`.
void WriteCaseFile(const Path& path, const Scenario& scenario);

}  // namespace tiebreak
