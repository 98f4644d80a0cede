#include "cli/onnx_folders.h"

#include "core/files/case_file.h"
#include "targets/python/interpreter.h"

namespace tiebreak {

OnnxTest OnnxFolders::Read(const Path& folder, bool recorded) {
  return Within(folder.string(), [&] {
    if (!reader_) {
      auto reader =
          StartPython(InterpreterFor("onnx-reference", python_), "_onnx_import", Json::object());
      FirstMessage(*reader);
      reader_ = std::move(reader);
    }
    const ScratchFolder scratch;
    Send(reader_->socket(), CompactJson({{"folder", folder.string()},
                                         {"into", scratch.path().string()},
                                         {"recorded", recorded}}));
    const Json reply = FirstMessage(*reader_);
    OnnxTest test{.obstacle = reply.value("obstacle", "")};
    for (const Json& file : reply.value("cases", Json::array()))
      test.scenarios.push_back(ReadCaseFile(AsText(file)));
    return test;
  });
}

}  // namespace tiebreak
