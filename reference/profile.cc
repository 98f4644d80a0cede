#include "reference/profile.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/embedded.h"
#include "core/files/json.h"

namespace tiebreak {
namespace {

Profile BuiltIn(std::string_view name) {
  return ParseProfile(ProfileFiles()[Choose(name, BuiltInProfileNames(), "profile")].text);
}

Ops ReadOps(const Json& json) {
  if (!json.contains("ops") && !json.contains("families")) return Ops::All();
  Ops ops;
  if (json.contains("ops")) {
    ForEachItem(json, "ops", [&](const Json& op) { ops.Add(Parse<Op>(AsText(op), "operator")); });
  }
  if (json.contains("families")) {
    ForEachItem(json, "families", [&](const Json& family) {
      ops = ops | OpsOf(Parse<Family>(AsText(family), "family"));
    });
  }
  return ops;
}

Profile::Entry ReadEntry(const Json& json) {
  CheckKeys(json, {"rule", "ops", "families", "allow", "source"});
  Profile::Entry entry{Parse<Rule>(Field(json, "rule", AsText), "rule"),
                       ReadOps(json),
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

Ops OpsWith(Role role) {
  Ops ops;
  for (const Op op : Ops::All()) {
    const std::vector<Operand>& operands = Info(op).operands;
    ops.AddIf(std::ranges::find(operands, role, &Operand::role) != operands.end(), op);
  }
  return ops;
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
  const Json json = ParseJson(text);
  CheckFormat(json);
  CheckKeys(json, {"format", "name", "summary", "extends", "rules"});
  std::vector<Profile::Entry> entries;
  if (json.contains("extends")) entries = BuiltIn(Field(json, "extends", AsText)).entries();
  ForEachItem(json, "rules", [&](const Json& entry) { entries.push_back(ReadEntry(entry)); });
  return {Field(json, "name", AsText),
          json.contains("summary") ? Field(json, "summary", AsText) : "", std::move(entries)};
}

Ops OpsUnder(Rule rule) {
  const Ops arg{Op::kArgmax, Op::kArgmin};
  const Ops ordering = OpsOf(Family::kReduce) | Ops{Op::kArgmaxPool};
  switch (rule) {
    case Rule::kTies:
      return arg | Ops{Op::kArgmaxPool};
    case Rule::kNaN:
      return ordering | OpsOf(Family::kScatter);
    case Rule::kZeros:
      return ordering | OpsUnder(Rule::kDuplicates);
    case Rule::kNaNBits:
    case Rule::kDenormals:
      return OpsWith(Role::kData);
    case Rule::kDuplicates:
      return OpsOf(Family::kScatter) | Ops{Op::kDesample};
    case Rule::kLossPrecision:
      return OpsOf(Family::kLoss);
    case Rule::kEmptyAxis:
      return ordering;
    case Rule::kEmptyTensor:
      break;
    case Rule::kNegativeIndex:
    case Rule::kOutOfRange:
      return OpsWith(Role::kIndex);
    case Rule::kSmallerIndices:
      return {Op::kGatherElements, Op::kScatterElements};
    case Rule::kIndexOverflow:
      return arg;
    case Rule::kPoolIndex:
      return OpsOf(Family::kPool);
  }
  return Ops::All();
}

}  // namespace tiebreak
