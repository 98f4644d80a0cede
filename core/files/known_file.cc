#include "core/files/known_file.h"

#include "core/files/case_json.h"

namespace tiebreak {
namespace {

Record AsRecord(const Json& json) {
  CheckKeys(json, {"digest", "outcomes"});
  return {Field(json, "digest", AsText), Field(json, "outcomes", AsText)};
}

Json RecordJson(const Record& record) {
  return {{"digest", record.digest}, {"outcomes", record.outcomes}};
}

}  // namespace

std::vector<KnownFinding> ParseKnownFindings(const Json& json, const Path& folder) {
  FormatOf(json, 1);
  CheckKeys(json, {"format", "known"});
  std::vector<KnownFinding> entries;
  ForEachItem(json, "known", [&](const Json& entry) {
    CheckKeys(entry, {"signature", "note", "case", "origin", "intermittent", "minimal", "nearby",
                      "sample"});
    KnownFinding& known = entries.emplace_back();
    known.signature = Field(entry, "signature", AsText);
    known.scenario = Field(entry, "case", [&](const Json& c) { return ReadScenario(c, folder); });
    if (entry.contains("note")) known.note = Field(entry, "note", AsText);
    if (entry.contains("origin")) known.origin = Field(entry, "origin", AsText);
    if (entry.contains("intermittent")) known.intermittent = Field(entry, "intermittent", AsBool);
    if (entry.contains("minimal")) known.minimal = Field(entry, "minimal", AsBool);
    if (entry.contains("nearby")) known.nearby = Field(entry, "nearby", AsRecord);
    if (entry.contains("sample")) known.sample = Field(entry, "sample", AsRecord);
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
    Json& json = known.emplace_back(Json{{"signature", entry.signature},
                                         {"note", entry.note},
                                         {"case", ToJson(entry.scenario, spill)}});
    if (entry.origin) json["origin"] = *entry.origin;
    if (entry.intermittent) json["intermittent"] = true;
    if (!entry.minimal) json["minimal"] = false;
    if (!entry.nearby.outcomes.empty()) json["nearby"] = RecordJson(entry.nearby);
    if (!entry.sample.outcomes.empty()) json["sample"] = RecordJson(entry.sample);
  }
  WriteFile(path, FormatJson({{"format", 1}, {"known", known}}));
}

}  // namespace tiebreak
