// Tests kernels from any test framework. Needs C++17; link tiebreak::check.
//
//   tiebreak::Plugin plugin;
//   plugin.Argmax(argmax_avx2).Name("avx2");
//   plugin.Sort(my_sort);
//   const tiebreak::Result result = tiebreak::Check(plugin);
//   ASSERT_TRUE(result.ok) << result.text;
#ifndef TIEBREAK_CHECK_H_
#define TIEBREAK_CHECK_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tiebreak/library.h"
#include "tiebreak/tiebreak.h"

// NOLINTBEGIN(modernize-*, readability-redundant-typename): this is C++17.
namespace tiebreak {
inline namespace api {

struct Options {
  // When to stop. With neither, once the plan has covered all that is declared.
  double seconds = 0;
  int64_t cases = 0;
  // By default 1, so that each run makes the same calls; with `seconds`, a random one.
  std::optional<uint64_t> seed = {};
  std::string known = {};    // A file of findings that do not fail it, beside the test.
  double timeout = 0;        // Seconds for a small call; by default 3.
  bool isolate = true;       // False runs the kernels in this process, as for a debugger.
  bool accept = false;       // Writes the findings to `known`, as TIEBREAK_ACCEPT=1 does.
  std::string name = {};     // Of these kernels in `known`; by default that of the test's file.
  int64_t max_elements = 0;  // In any one tensor; by default 37,748,736.
  std::string out = {};      // For failing cases; by default $TIEBREAK_OUT, or else tiebreak-out.
};

struct Result {
  bool ok = false;  // Nothing new was found, and enough was tested.
  std::string text;
  std::vector<std::string> findings;  // The signatures of the new ones.
  std::string report;                 // In JSON, as docs/report-fields.md describes.
};

namespace detail {

inline Result Submit(const Plugin& plugin, const Options& options, const char* file,
                     Value request) {
  request.At("seconds") = options.seconds;
  request.At("cases") = options.cases;
  if (options.seed) request.At("seed") = *options.seed;
  request.At("known") = options.known;
  request.At("timeout") = options.timeout;
  request.At("isolate") = options.isolate;
  request.At("accept") = options.accept;
  request.At("name") = options.name;
  request.At("max_elements") = options.max_elements;
  request.At("out") = options.out;
  request.At("file") = file;
  const auto deliver = [](void* context, const char* what, const char* text) {
    Result& result = *static_cast<Result*>(context);
    const std::string field = what;
    if (field == "text") result.text = text;
    if (field == "report") result.report = text;
    if (field == "finding") result.findings.emplace_back(text);
  };
  const tiebreak_declarations declarations = plugin.Declarations();
  Result result;
  result.ok = tiebreak_check_v1(&declarations, request.Json().c_str(), deliver, &result) == 0;
  return result;
}

}  // namespace detail

// The kernels run in forks of this process, so a crash or a hang is a finding, and their side
// effects stay there. Cases that failed before come first. Nothing is thrown: a declaration that
// cannot be used fails the check.
[[nodiscard]] inline Result Check(const Plugin& plugin, const Options& options = {},
                                  const char* file = __builtin_FILE()) {
  return detail::Submit(plugin, options, file, Value());
}

// Checks one case: the text of a case file, or the path of such a file or of a folder.
[[nodiscard]] inline Result Replay(const Plugin& plugin, const std::string& replayed,
                                   const Options& options = {},
                                   const char* file = __builtin_FILE()) {
  Value request;
  request.At("case") = replayed;
  return detail::Submit(plugin, options, file, request);
}

}  // namespace api
}  // namespace tiebreak
// NOLINTEND(modernize-*, readability-redundant-typename)

#endif  // TIEBREAK_CHECK_H_
