#include "targets/python/interpreter.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/embedded.h"
#include "core/operators.h"
#include "targets/host/output.h"
#include "targets/host/system.h"

namespace tiebreak {
namespace {

constexpr int kStartSeconds = 300;

Json OperatorTable() {
  Json table;
  for (const Op op : Ops::All()) {
    const AttrSet attrs = Info(op).attrs;
    Json& row = table[Name(op)] = {{"attrs", NamesIn(attrs)}, {"aliases", Json::object()}};
    if (attrs.Has(Attr::kAxes)) row["aliases"][Name(Attr::kAxis)] = Name(Attr::kAxes);
    for (const Operand& operand : Info(op).operands) {
      row["operands"].push_back(operand.name);
      row["is_data"].push_back(operand.role == Role::kData);
    }
    const Operand& last = Info(op).operands.back();
    row["least_operands"] = Info(op).least_operands();
    row["usually_all"] = last.presence != Presence::kOnRequest;
    row["last_has_own_type"] = last.typing != Typing::kUsual;
    for (const Operand& result : Info(op).results) {
      const Attr type = result.role == Role::kIndex ? Attr::kIndexDType : Attr::kDType;
      row["results"][result.name] = {{"indices", result.role == Role::kIndex},
                                     {"typed_by", attrs.Has(type) ? Json(Name(type)) : Json()}};
    }
  }
  return table;
}

Json TypeTable() {
  Json table;
  for (const DType dtype : kAllTypes) {
    table[Name(dtype)] = {{"numpy", Info(dtype).numpy_name},
                          {"format_1", kFormat1Types.Has(dtype)}};
  }
  return table;
}

}  // namespace

Json Tables() { return {{"operators", OperatorTable()}, {"types", TypeTable()}}; }

std::string InterpreterFor(std::string_view runtime, const std::string& chosen) {
  if (!chosen.empty()) return chosen;
  if (const char* const python = std::getenv("TIEBREAK_PYTHON")) return python;
  if (std::getenv("TIEBREAK_INSTALLER") == nullptr) return "python3";
  // `runtime` is one of our own names, so it needs no quoting.
  // NOLINTNEXTLINE(bugprone-command-processor)
  FILE* const installer = popen(Cat("\"$TIEBREAK_INSTALLER\" ", runtime).c_str(), "re");
  RequireInput(installer != nullptr, "cannot run $TIEBREAK_INSTALLER");
  std::array<char, 4096> line{};
  const bool printed = std::fgets(line.data(), line.size(), installer) != nullptr;
  RequireInput(pclose(installer) == 0 && printed, "installing ", runtime,
               " failed; name an interpreter that has it with --python");
  return {line.data(), std::strcspn(line.data(), "\n")};
}

std::unique_ptr<Child> StartPython(const std::string& interpreter, std::string_view module,
                                   Json setup, const std::vector<int>& files) {
  return std::make_unique<Child>([&](int socket) {
    setup.update({{"main", Cat("tiebreak.", module)}, {"socket", socket}, {"files", files}});
    setup.update(Tables());
    for (const auto [stem, text] : PackageFiles())
      setup["sources"][stem == "__init__" ? "tiebreak" : Cat("tiebreak.", stem)] = text;
    for (const auto [stem, text] : PythonFiles()) setup["sources"][stem] = text;
    const std::string text = CompactJson(setup);
    const Descriptor file(NamelessFile("tiebreak-setup"));
    if (pwrite(file.fd(), text.data(), text.size(), 0) == std::ssize(text)) {
      for (const int fd : {socket, file.fd()}) fcntl(fd, F_SETFD, 0);
      for (const int fd : files) fcntl(fd, F_SETFD, 0);
      // ONNX Runtime would report each of many thousand sessions to its maker.
      setenv("ORT_DISABLE_TELEMETRY", "1", 0);
      execlp(interpreter.c_str(), interpreter.c_str(), "-u", "-c",
             AsText(setup["sources"]["bootstrap"]).c_str(), Cat(file.fd()).c_str(), nullptr);
    }
    Send(socket,
         CompactJson({{"error", Cat("cannot run ", interpreter, ": ", std::strerror(errno))}}));
  });
}

Json FirstMessage(Child& python) {
  RequireInput(python.Await(kStartSeconds), "Python gave no answer in ", kStartSeconds, " s");
  const std::optional<std::string> text = Receive(python.socket());
  if (!text) Throw<InputError>("while loading, ", python.ExitOutcome().message);
  Relay(python.TakeOutput());
  Json message = Json::parse(*text);
  if (message.contains("error")) Throw<InputError>(AsText(message["error"]));
  return message;
}

}  // namespace tiebreak
