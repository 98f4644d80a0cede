#include "reference/profile.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/embedded.h"
#include "core/files/json.h"

namespace tiebreak {
namespace {

// A family of format 1 stands for the operators that it had then.
Ops OpsNamedBy(Family family) {
  const Ops ops = OpsOf(family);
  return ops.HasAny(kFormat1Ops) ? ops & kFormat1Ops : ops;
}

Ops ReadOps(const Json& json, Ops unlisted) {
  if (!json.contains("ops") && !json.contains("families")) return unlisted;
  Ops ops;
  if (json.contains("ops")) {
    ForEachItem(json, "ops", [&](const Json& op) { ops.Add(Parse<Op>(AsText(op), "operator")); });
  }
  if (json.contains("families")) {
    ForEachItem(json, "families", [&](const Json& family) {
      ops = ops | OpsNamedBy(Parse<Family>(AsText(family), "family"));
    });
  }
  return ops;
}

// Only a `complete` profile, or a later rule, speaks of later operators without naming them.
Profile::Entry ReadEntry(const Json& json, bool complete) {
  CheckKeys(json, {"rule", "ops", "families", "allow", "source"});
  const Rule rule = Parse<Rule>(Field(json, "rule", AsText), "rule");
  Profile::Entry entry{
      rule,
      ReadOps(json, complete || !kFormat1Rules.Has(rule) ? Ops::All() : kFormat1Ops),
      {},
      Field(json, "source", AsText)};
  std::vector<std::string_view> names;
  for (const Choice choice : ChoicesFor(entry.rule)) names.push_back(Name(choice));
  ForEachItem(json, "allow", [&](const Json& choice) {
    entry.allow.Add(ChoicesFor(entry.rule).Nth(Choose(AsText(choice), names, "choice")));
  });
  RequireInput(!entry.allow.empty(), "\"allow\" needs at least one of: ", Join(names));
  return entry;
}

// `open`, for the rules and operators that came after format 1.
std::vector<Profile::Entry> NoLaterPromises() {
  std::vector<Profile::Entry> entries = OpenProfile().entries();
  for (Profile::Entry& entry : entries) {
    if (kFormat1Rules.Has(entry.rule)) entry.ops = entry.ops - kFormat1Ops;
  }
  return entries;
}

Profile BuiltIn(std::string_view name);

Profile Read(std::string_view text, bool complete) {
  const Json json = ParseJson(text);
  CheckFormat(json);
  CheckKeys(json, {"format", "name", "summary", "extends", "rules"});
  std::vector<Profile::Entry> entries;
  if (json.contains("extends")) {
    entries = BuiltIn(Field(json, "extends", AsText)).entries();
  } else if (!complete) {
    entries = NoLaterPromises();
  }
  ForEachItem(json, "rules",
              [&](const Json& entry) { entries.push_back(ReadEntry(entry, complete)); });
  return {Field(json, "name", AsText),
          json.contains("summary") ? Field(json, "summary", AsText) : "", std::move(entries)};
}

Profile BuiltIn(std::string_view name) {
  return Read(ProfileFiles()[Choose(name, BuiltInProfileNames(), "profile")].text,
              name == "strict" || name == "open");
}

}  // namespace

Profile::Profile(std::string name, std::string summary, std::vector<Entry> entries)
    : name_(std::move(name)), summary_(std::move(summary)), entries_(std::move(entries)) {
  for (const Op op : Ops::All()) {
    for (const Rule rule : RuleSet::All()) {
      rules_[static_cast<size_t>(op)][rule] = EntryFor(op, rule).allow;
    }
  }
}

const Profile::Entry& Profile::EntryFor(Op op, Rule rule) const {
  for (const Entry& entry : std::views::reverse(entries_)) {
    if (entry.rule == rule && entry.ops.Has(op)) return entry;
  }
  Throw<InputError>("no entry settles the rule \"", rule, "\" for ", op,
                    R"(; add one, or "extends": "open" to leave open what is not listed)");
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

Profile ParseProfile(std::string_view text) { return Read(text, false); }

}  // namespace tiebreak
