// ONNX backend test folders. The `onnx` Python package reads them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/case.h"
#include "core/files/files.h"
#include "targets/host/child.h"

namespace tiebreak {

struct OnnxTest {
  // One for each data set. `expected` is the output that the folder holds.
  std::vector<Scenario> scenarios;
  std::string obstacle;  // Why there are none.
};

class OnnxFolders {
 public:
  // `python` is the user's choice of interpreter, if any. It starts when it is first needed.
  explicit OnnxFolders(std::string python) : python_(std::move(python)) {}

  // With `recorded`, `expected` is the output that was recorded on a device instead.
  OnnxTest Read(const Path& folder, bool recorded);

 private:
  std::string python_;
  std::unique_ptr<Child> reader_;
};

}  // namespace tiebreak
