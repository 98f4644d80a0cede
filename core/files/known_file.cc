#include "core/files/known_file.h"

#include <algorithm>
#include <map>

#include "core/files/case_file.h"
#include "core/files/case_json.h"
#include "core/files/json_edit.h"

namespace tiebreak {
namespace {

constexpr std::string_view kEmptyFile = "{\n  \"format\": 1,\n  \"known\": [\n  ]\n}\n";
// The elements of all the tries at a case that may fail by chance, and the most tries.
constexpr int64_t kElementsTried = 20'000'000;
constexpr int64_t kMostTries = 2000;

// An entry without a kernel may be from an earlier release, which recorded less or spelt it
// otherwise. Its "nearby" and "sample" were digests of generated cases, and are not used.
void Migrate(KnownFinding& entry) {
  static const std::map<std::string, std::string> kOrigins{
      {"memory: an operand was changed", "memory: changed-operand"},
      {"memory: part of the result was never written", "memory: unwritten"}};
  if (kOrigins.contains(entry.origin)) entry.origin = kOrigins.at(entry.origin);
  // A Python kernel had no guard pages, and its results were not watched.
  entry.may_be_memory = entry.origin.starts_with("wrong-value");
  if (!entry.origin.empty()) return;
  // A fault of chance was not marked, but one that could not be brought back kept a dozen calls.
  entry.intermittent |= entry.scenario.before.size() > 2;
  if (entry.scenario.before.empty()) {
    entry.tries = static_cast<int>(std::clamp<int64_t>(
        kElementsTried / (entry.scenario.call.ElementTotal() + 1), 1, kMostTries));
  }
}

Json EntryJson(const KnownFinding& entry, const Spill& spill) {
  Json json{{"kernel", entry.kernel}, {"signature", entry.signature}, {"note", entry.note}};
  if (!entry.rule.is_null()) json["rule"] = entry.rule;
  if (!entry.when.is_null()) json["when"] = entry.when;
  json["origin"] = entry.origin;
  if (entry.intermittent) json["intermittent"] = true;
  if (!entry.minimal) json["minimal"] = false;
  json["case"] = ToJson(entry.scenario, spill);
  return json;
}

// The words around these may have been edited.
std::string Identity(const KnownFinding& entry) {
  const Scenario& scenario = entry.scenario;
  return Cat(entry.kernel, "\n", entry.origin, "\n", CompactJson({entry.rule, entry.when}),
             Spelt({.call = scenario.call, .before = scenario.before, .law = scenario.law}));
}

}  // namespace

std::vector<KnownFinding> ParseKnownFindings(const Json& json, const Path& folder) {
  FormatOf(json, 1);
  CheckKeys(json, {"format", "known"});
  std::vector<KnownFinding> entries;
  ForEachItem(json, "known", [&](const Json& entry) {
    CheckKeys(entry, {"kernel", "signature", "note", "rule", "when", "origin", "intermittent",
                      "minimal", "case", "nearby", "sample"});
    const auto text = [&](const char* key) {
      return entry.contains(key) ? Field(entry, key, AsText) : "";
    };
    KnownFinding& known = entries.emplace_back(
        KnownFinding{text("kernel"), Field(entry, "signature", AsText), text("note"),
                     entry.value("rule", Json()), entry.value("when", Json()), text("origin"),
                     entry.contains("intermittent") && Field(entry, "intermittent", AsBool),
                     !entry.contains("minimal") || Field(entry, "minimal", AsBool),
                     Field(entry, "case", [&](const Json& c) { return ReadScenario(c, folder); })});
    if (known.kernel.empty()) Migrate(known);
  });
  return entries;
}

std::vector<KnownFinding> ReadKnownFindings(const Path& path) {
  return Within(path.string(),
                [&] { return ParseKnownFindings(ReadJson(path), Followed(path).parent_path()); });
}

size_t EditKnownFindings(const Path& path, const KnownEdit& edit) {
  const Path file = Followed(path);
  const FolderLock lock(file.parent_path());
  return Within(path.string(), [&] {
    const std::string old = std::filesystem::exists(file) ? ReadFile(file, kMaxJsonBytes) : "";
    std::string text(old.empty() ? kEmptyFile : old);
    std::vector<std::string> stored;
    for (const KnownFinding& entry : ParseKnownFindings(ParseJson(text), file.parent_path()))
      stored.push_back(Identity(entry));
    for (const KnownFinding& entry : edit.dropped) {
      const auto found = std::ranges::find(stored, Identity(entry));
      if (found == stored.end()) continue;
      text = WithoutItem(text, static_cast<size_t>(found - stored.begin()));
      stored.erase(found);
    }
    for (const KnownFinding& entry : edit.added) {
      if (std::ranges::count(stored, Identity(entry)) > 0) continue;
      text = WithItem(text, EntryJson(entry, SpillBeside(file)));
      stored.push_back(Identity(entry));
    }
    if (text != old) WriteFile(file, text);
    return stored.size();
  });
}

}  // namespace tiebreak
