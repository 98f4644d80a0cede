// Case files, as docs/findings.md describes them. Errors are InputErrors that name the file.
#pragma once

#include "core/case.h"
#include "core/files/files.h"

namespace tiebreak {

Scenario ReadCaseFile(const Path& path);

// A tensor too large for JSON goes into a .npy file beside `path`.
void WriteCaseFile(const Path& path, const Scenario& scenario);

// Equal for scenarios that a file would store alike.
std::string Spelt(const Scenario& scenario);

// Writes NAME.json into `folder`, or NAME_2.json and so on if another case has that name.
Path AddCaseFile(const Path& folder, std::string_view name, const Scenario& scenario);

// A case file under a name of its own, which goes away when this does.
class ProvisionalCaseFile {
 public:
  ProvisionalCaseFile(const Path& folder, std::string_view name, const Scenario& scenario);
  ProvisionalCaseFile(const ProvisionalCaseFile&) = delete;
  ProvisionalCaseFile& operator=(const ProvisionalCaseFile&) = delete;
  ~ProvisionalCaseFile();

 private:
  Path path_;
};

}  // namespace tiebreak
