#include "library/request.h"

#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <random>

#include "core/hash.h"

namespace tiebreak {
namespace {

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

double Seconds(const Json& json) {
  const double seconds = AsReal(json);
  RequireInput(seconds >= 0 && std::isfinite(seconds), "expected seconds, not ", Excerpt(json));
  return seconds;
}

// Checks that share a folder only replay each other's cases, which does no harm.
Path FolderOf(const Request& request) {
  std::string declared = request.label;
  for (const tiebreak_declaration& each : std::span(request.plugin.items, request.plugin.count)) {
    for (const char* const part : {each.kernel.op, each.kernel.dtype, each.name, each.limits})
      declared += Cat(" ", part != nullptr ? part : "");
  }
  uint64_t digest = 0;
  for (const char c : declared) digest = Hash(digest, static_cast<unsigned char>(c));
  return Cat(request.source.stem().string(), "-", digest % 100'000'000);
}

bool Writable(const Path& folder) try {
  RequireWritable(folder / "case.json");
  return true;
} catch (const InputError&) {
  return false;
}

}  // namespace

Request::Request(const tiebreak_declarations& declarations, std::string_view options)
    : plugin(declarations) {
  const Json json = ParseJson(options);
  source = Field(json, "file", AsText);
  output.kernel = Field(json, "name", AsText);
  label = output.kernel.empty() ? source.filename().string() : output.kernel;
  timeout = Field(json, "timeout", Seconds);
  isolate = Field(json, "isolate", AsBool);
  if (json.contains("case")) replayed = Field(json, "case", AsText);

  settings.seconds = Field(json, "seconds", Seconds);
  settings.cases = Field(json, "cases", AsInt);
  RequireInput(settings.cases >= 0, "cases: ", settings.cases, " is negative");
  const int64_t most = Field(json, "max_elements", AsInt);
  RequireInput(most >= 0, "max_elements: ", most, " is negative");
  if (most > 0) settings.max_elements = most;
  settings.seed = json.value("seed", uint64_t{settings.seconds > 0 ? std::random_device()() : 1});

  if (const Path known = Field(json, "known", AsText); !known.empty())
    output.known = source.parent_path() / known;
  const bool asked = Field(json, "accept", AsBool);
  RequireInput(!asked || !output.known.empty(), "accept needs a `known` file to write to");
  output.accept =
      !replayed && !output.known.empty() && (asked || Variable("TIEBREAK_ACCEPT") == "1");

  std::string out = Field(json, "out", AsText);
  if (out.empty()) out = Variable("TIEBREAK_OUT");
  output.out = std::filesystem::absolute(out.empty() ? output.out : Path(out)) / FolderOf(*this);
  if (!Writable(output.out))
    output.out =
        std::filesystem::temp_directory_path() / Cat("tiebreak-out-", getpid()) / FolderOf(*this);
  if (!output.accept && std::filesystem::is_directory(output.out)) past = ListInputs({output.out});
}

}  // namespace tiebreak
