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

Json EntryJson(const KnownFinding& entry, const Json& kernels, const Spill& spill) {
  Json json{{"kernel", kernels.size() == 1 ? kernels.front() : kernels},
            {"signature", entry.signature},
            {"note", entry.note}};
  if (!entry.rule.is_null()) json["rule"] = entry.rule;
  if (!entry.when.is_null()) json["when"] = entry.when;
  json["origin"] = entry.origin;
  if (entry.intermittent) json["intermittent"] = true;
  if (!entry.minimal) json["minimal"] = false;
  json["case"] = ToJson(entry.scenario, spill);
  return json;
}

std::vector<std::string> ReadKernels(const Json& json) {
  if (!json.is_array()) return {AsText(json)};
  std::vector<std::string> kernels;
  for (const Json& name : json) kernels.push_back(AsText(name));
  RequireInput(!kernels.empty() && std::ranges::count(kernels, "") == 0, "a name is missing");
  return kernels;
}

// The words around these may have been edited.
std::string Identity(const KnownFinding& entry) {
  const Scenario& scenario = entry.scenario;
  return Cat(entry.origin, "\n", CompactJson({entry.rule, entry.when}),
             Spelt({.call = scenario.call, .before = scenario.before, .law = scenario.law}));
}

// The kernels of one item of a file.
struct Item {
  std::string identity;
  Json kernels = Json::array();
};

auto Listing(std::vector<Item>& items, const std::string& identity, const std::string& kernel) {
  return std::ranges::find_if(items, [&](const Item& item) {
    return item.identity == identity &&
           std::count(item.kernels.begin(), item.kernels.end(), kernel) > 0;
  });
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
    KnownFinding known{"",
                       Field(entry, "signature", AsText),
                       text("note"),
                       entry.value("rule", Json()),
                       entry.value("when", Json()),
                       text("origin"),
                       entry.contains("intermittent") && Field(entry, "intermittent", AsBool),
                       !entry.contains("minimal") || Field(entry, "minimal", AsBool),
                       Field(entry, "case", [&](const Json& c) { return ReadScenario(c, folder); }),
                       entries.empty() ? 0 : entries.back().item + 1};
    const auto kernels = entry.contains("kernel") ? Field(entry, "kernel", ReadKernels)
                                                  : std::vector<std::string>(1);
    if (kernels.front().empty()) Migrate(known);
    for (const std::string& kernel : kernels) entries.emplace_back(known).kernel = kernel;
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
    std::vector<Item> stored;
    for (const KnownFinding& entry : ParseKnownFindings(ParseJson(text), file.parent_path())) {
      if (entry.item == stored.size()) stored.push_back({Identity(entry)});
      stored.back().kernels.push_back(entry.kernel);
    }
    for (const KnownFinding& entry : edit.dropped) {
      const auto item = Listing(stored, Identity(entry), entry.kernel);
      if (item == stored.end()) continue;
      const auto position = static_cast<size_t>(item - stored.begin());
      item->kernels.erase(std::find(item->kernels.begin(), item->kernels.end(), entry.kernel));
      text = item->kernels.empty() ? WithoutItem(text, position)
                                   : WithNames(text, position, "kernel", item->kernels);
      if (item->kernels.empty()) stored.erase(item);
    }
    std::vector<std::string> identities(edit.added.size());
    std::ranges::transform(edit.added, identities.begin(), Identity);
    for (size_t i = 0; i < identities.size(); ++i) {
      Item item{identities[i]};
      for (size_t j = 0; j < identities.size(); ++j) {
        const std::string& kernel = edit.added[j].kernel;
        if (identities[j] == item.identity &&
            Listing(stored, item.identity, kernel) == stored.end())
          item.kernels.push_back(kernel);
      }
      if (item.kernels.empty()) continue;
      text = WithItem(text, EntryJson(edit.added[i], item.kernels, SpillBeside(file)));
      stored.push_back(std::move(item));
    }
    if (text != old) WriteFile(file, text);
    return stored.size();
  });
}

}  // namespace tiebreak
