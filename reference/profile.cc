#include "reference/profile.h"

#include <algorithm>
#include <utility>

#include "core/embedded.h"
#include "core/files/json.h"
#include "reference/profile_migration.h"

namespace tiebreak {
namespace {

// An entry that lists none is for every operator.
Ops ReadOps(const Json& json) {
  if (!json.contains("ops") && !json.contains("families")) return Ops::All();
  Ops ops = SetAt<Op>(json, "ops", "operator");
  for (const Family family : SetAt<Family>(json, "families", "family")) ops = ops | OpsOf(family);
  return ops;
}

Citation ReadCitation(const Json& json) {
  const auto optional = [&](const char* key) {
    return json.contains(key) ? Field(json, key, AsText) : "";
  };
  return {Field(json, "source", AsText), optional("quote"), optional("link"),
          !json.contains("promised") || Field(json, "promised", AsBool)};
}

Profile::Definition ReadDefinition(const Json& json) {
  CheckKeys(json, {"ops", "covers", "source", "quote", "link"});
  RequireInput(json.contains("ops") || json.contains("covers"), "a definition needs \"ops\"");
  return {ReadOps(json), ReadCitation(json), SetAt<NonFinite>(json, "covers", "kind of value")};
}

Profile::Entry ReadEntry(const Json& json) {
  CheckKeys(json, {"rule", "ops", "families", "allow", "source", "quote", "link", "promised"});
  Profile::Entry entry{
      Parse<Rule>(Field(json, "rule", AsText), "rule"), ReadOps(json), {}, ReadCitation(json)};
  const Choices choices = ChoicesFor(entry.rule);
  ForEachItem(json, "allow", [&](const Json& choice) {
    entry.allow.Add(ParseAmong(choices, AsText(choice), "choice"));
  });
  RequireInput(!entry.allow.empty(), "\"allow\" needs at least one of: ", Join(choices));
  return entry;
}

Profile BuiltIn(std::string_view name) {
  return ParseProfile(ProfileFiles()[Choose(name, BuiltInProfileNames(), "profile")].text);
}

}  // namespace

Profile::Profile(std::string name, std::string summary, std::vector<Entry> entries,
                 std::vector<Definition> definitions)
    : name_(std::move(name)),
      summary_(std::move(summary)),
      entries_(std::move(entries)),
      definitions_(std::move(definitions)) {
  for (const Op op : Ops::All()) {
    for (const Rule rule : RuleSet::All()) {
      rules_[static_cast<size_t>(op)][rule] = EntryFor(op, rule).allow;
    }
    // Cases without NaN are still judged, which takes some reading of it.
    Choices& nan = rules_[static_cast<size_t>(op)][Rule::kNaN];
    if (nan.Has(Choice::kUndefined)) nan = ChoicesFor(Rule::kNaN);
  }
}

const Profile::Entry& Profile::EntryFor(Op op, Rule rule) const {
  for (size_t i = entries_.size(); i-- > 0;) {
    if (entries_[i].rule == rule && entries_[i].ops.Has(op)) return entries_[i];
  }
  Throw<InputError>("no entry settles the rule \"", rule, "\" for ", op,
                    R"(; add one, or "extends": "open" to leave open what is not listed)");
}

Citation Profile::DefinitionOf(Op op, NonFinites values) const {
  for (size_t i = definitions_.size(); i-- > 0;) {
    const auto& [ops, citation, covers] = definitions_[i];
    if (ops.Has(op) && covers.HasAll(values)) return citation;
  }
  return {.source = Cat("the definition of ", op), .promised = values.empty()};
}

const Profile& StrictProfile() {
  static const Profile kStrict = BuiltIn("strict");
  return kStrict;
}

const Profile& OpenProfile() {
  static const Profile kOpen = BuiltIn("open");
  return kOpen;
}

std::vector<std::string_view> BuiltInProfileNames() {
  std::vector<std::string_view> names;
  for (const EmbeddedFile& file : ProfileFiles()) names.push_back(file.stem);
  return names;
}

Profile LoadProfile(const std::string& name_or_path) {
  if (!NamesJson(name_or_path)) return BuiltIn(name_or_path);
  return Within(name_or_path, [&] { return ParseProfile(ReadFile(name_or_path, kMaxJsonBytes)); });
}

Profile ParseProfile(std::string_view text) {
  Json json = ParseJson(text);
  const int64_t format = FormatOf(json, 2);
  CheckKeys(json, {"format", "name", "summary", "extends", "rules", "definitions"});
  if (format == 1) json = ProfileInFormat2(json);
  // The one rule that a profile need not settle.
  std::vector<Profile::Entry> entries{{Rule::kZeroSign,
                                       Ops::All(),
                                       {Choice::kKept},
                                       {.source = "No promise is made", .promised = false}}};
  std::vector<Profile::Definition> definitions;
  if (json.contains("extends")) {
    const Profile base = BuiltIn(Field(json, "extends", AsText));
    entries = base.entries();
    definitions = base.definitions();
  }
  ForEachItem(json, "rules", [&](const Json& entry) { entries.push_back(ReadEntry(entry)); });
  if (json.contains("definitions")) {
    ForEachItem(json, "definitions",
                [&](const Json& definition) { definitions.push_back(ReadDefinition(definition)); });
  }
  return {Field(json, "name", AsText),
          json.contains("summary") ? Field(json, "summary", AsText) : "", std::move(entries),
          std::move(definitions)};
}

}  // namespace tiebreak
