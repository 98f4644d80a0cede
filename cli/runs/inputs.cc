#include "cli/runs/inputs.h"

#include <algorithm>
#include <fstream>

#include "core/files/case_file.h"
#include "properties/laws/laws.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kMaxRawBytes = 1 << 20;

std::string Head(const Path& path) {
  std::string head(256, '\0');
  std::ifstream file(path, std::ios::binary);
  head.resize(static_cast<size_t>(file.read(head.data(), std::ssize(head)).gcount()));
  return head;
}

// Any bytes are a raw input, so one is known by its name, lest a damaged case file pass for one.
std::optional<Input::Form> FormOf(const Path& path, bool named_by_user) {
  const std::string head = Head(path);
  const auto has = [&](std::string_view text) { return head.find(text) != std::string::npos; };
  // A report or a known-findings file may lie among the cases.
  if (!named_by_user && ((has("\"cases\"") && has("\"findings\"")) || has("\"known\": [")))
    return {};
  if (NamesJson(path) || has("\"format\"") || has("\"op\"")) {
    return path.extension() == ".md" ? std::nullopt : std::optional(Input::Form::kCaseFile);
  }
  if (!path.has_extension() || path.extension() == ".bin") return Input::Form::kRaw;
  return {};
}

void Visit(const Path& path, bool named_by_user, Listing& listing) {
  std::error_code error;
  if (fs::is_regular_file(path / "model.onnx", error)) {
    listing.inputs.push_back({path, Input::Form::kOnnxFolder});
  } else if (fs::is_directory(path, error)) {
    if (!named_by_user && fs::is_symlink(path, error)) return listing.passed_over.push_back(path);
    std::vector<Path> entries(fs::directory_iterator(path, error), {});
    if (error) listing.errors.push_back(Cat(path.string(), ": ", error.message()));
    std::ranges::sort(entries);
    for (const Path& entry : entries) {
      if (!entry.filename().string().starts_with('.')) Visit(entry, false, listing);
    }
  } else if (!fs::is_regular_file(path, error)) {
    listing.errors.push_back(Cat(
        path.string(), ": ",
        fs::exists(path, error) ? "it is not a regular file" : "there is no such file or folder"));
  } else if (const auto form = FormOf(path, named_by_user)) {
    listing.inputs.push_back({path, *form});
  } else if (named_by_user) {
    listing.errors.push_back(Cat(path.string(),
                                 ": expected a case file (.json), a raw fuzzer input (no "
                                 "extension, or .bin) or an ONNX test folder"));
  } else if (path.extension() != ".npy") {
    listing.passed_over.push_back(path);
  }
}

}  // namespace

Listing ListInputs(const std::vector<Path>& paths) {
  Listing listing;
  for (const Path& path : paths) Visit(path, true, listing);
  return listing;
}

Scenario ReadInput(const Input& input, const Scope& scope) {
  if (input.form == Input::Form::kRaw) {
    return Within(input.path.string(), [&] {
      const std::string bytes = ReadFile(input.path, kMaxRawBytes);
      RequireInput(!scope.ops.empty(), "the target has no operator to decode it for");
      return ScenarioOf(Recipe::Of({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}),
                        scope);
    });
  }
  Scenario scenario = ReadCaseFile(input.path);
  Within(input.path.string(), [&] {
    if (!scenario.law.empty()) FindLaw(scenario.law);
    const Judge judge(scenario.call, StrictProfile());
    RequireInput(!judge.malformed() || scenario.expects_error, judge.strict_error(),
                 R"(; to test that such a call is refused, add "expected": "error")");
  });
  return scenario;
}

Scenario ReadOneInput(const Path& path, const Scope& scope) {
  RequireInput(!fs::is_directory(path), path.string(), ": expected one file, not a folder");
  const Listing listing = ListInputs({path});
  if (!listing.errors.empty()) Throw<InputError>(listing.errors.front());
  return ReadInput(listing.inputs.front(), scope);
}

}  // namespace tiebreak
