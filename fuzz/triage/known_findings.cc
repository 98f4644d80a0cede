#include "fuzz/triage/known_findings.h"

#include "core/files/case_json.h"

namespace tiebreak {

std::vector<KnownFinding> ParseKnownFindings(const Json& json, const Path& folder) {
  CheckFormat(json);
  CheckKeys(json, {"format", "known"});
  std::vector<KnownFinding> entries;
  ForEachItem(json, "known", [&](const Json& entry) {
    CheckKeys(entry, {"signature", "note", "case"});
    entries.push_back(
        {Field(entry, "signature", AsText),
         entry.contains("note") ? Field(entry, "note", AsText) : "",
         Field(entry, "case", [&](const Json& c) { return ReadScenario(c, folder); })});
  });
  return entries;
}

std::vector<KnownFinding> ReadKnownFindings(const Path& path) {
  return Within(path.string(),
                [&] { return ParseKnownFindings(ReadJson(path), path.parent_path()); });
}

void WriteKnownFindings(const Path& path, const std::vector<KnownFinding>& entries) {
  const Spill spill = SpillBeside(path);
  Json known = Json::array();
  for (const KnownFinding& entry : entries) {
    known.push_back({{"signature", entry.signature},
                     {"note", entry.note},
                     {"case", ToJson(entry.scenario, spill)}});
  }
  WriteFile(path, FormatJson({{"format", 1}, {"known", known}}));
}

}  // namespace tiebreak
