// tiebreak::Check and tiebreak::Replay, behind their C interface.
#include "cli/report/cpp_literal.h"
#include "library/hosts.h"
#include "tiebreak/library.h"

namespace tiebreak {
namespace {

constexpr size_t kLongestPastedCase = 3000;  // Characters; a longer one is pasted as its path.

// Without its "why", a case holds none of its user's text.
std::string PastedCase(const Path& file) {
  Json json = ReadJson(file);
  json.erase("why");
  std::string text = FormatJson(json);
  if (text.size() > kLongestPastedCase || text.find("\"npy\"") != std::string::npos)
    return Literal(file.string());
  text.erase(text.find_last_not_of('\n') + 1);
  return Cat("R\"case(", text, ")case\"");
}

std::string PastedTests(const Request& request, const Json& findings) {
  std::string text = Cat("\n", findings.size() == 1 ? "A test" : "Tests",
                         " to paste, in place of the call of Check:\n");
  for (const Json& finding : findings) {
    text += Cat("\n// ", AsText(finding["signature"]),
                "\nconst tiebreak::Result result = tiebreak::Replay(plugin, ",
                PastedCase(AsText(finding["case"])),
                request.timeout > 0 ? Cat(", {.timeout = ", CompactJson(request.timeout), "}") : "",
                ");\n");
  }
  return text;
}

int Check(const Request& request,
          const std::function<void(const char*, const std::string&)>& deliver) {
  const auto [text, report] = RunCheck(request);
  deliver("report", FormatJson(report));
  const auto status = static_cast<int>(AsInt(report["status"]));
  if (status <= (request.output.accept ? 1 : 0)) {
    deliver("text", text);
    return 0;
  }
  std::vector<std::string> signatures;
  for (const Json& finding : report["findings"])
    deliver("finding", signatures.emplace_back(AsText(finding["signature"])));
  std::string head = signatures.empty() ? "Too little was tested to pass.\n"
                                        : Cat("Wrong: ", Join(signatures), "\n");
  for (const Json& error : report["errors"]) head += Cat(Printable(AsText(error)), "\n");
  const bool pasted = !signatures.empty() && !request.replayed;
  deliver("text", head + text + (pasted ? PastedTests(request, report["findings"]) : ""));
  return status;
}

}  // namespace
}  // namespace tiebreak

int tiebreak_check_v1(const tiebreak_declarations* plugin, const char* options,
                      void (*deliver)(void*, const char*, const char*), void* context) try {
  return tiebreak::Check({*plugin, options}, [&](const char* what, const std::string& text) {
    deliver(context, what, text.c_str());
  });
} catch (const std::exception& error) {
  deliver(context, "text",
          tiebreak::Cat("The check could not be made: ", error.what(), "\n").c_str());
  return 2;
}
