// Format 1 had 22 operators and 14 rules. Under those rules, it promised nothing about any other
// operator unless "ops" or a new family named it.
#include "reference/profile_migration.h"

#include <map>

#include "core/operators.h"
#include "reference/rules.h"

namespace tiebreak {
namespace {

constexpr Ops kOps = Ops::UpTo(Op::kSigmoidCrossEntropy);
constexpr RuleSet kRules = RuleSet::UpTo(Rule::kPoolIndex);

Ops OpsCovered(Rule rule, const Json& entry) {
  if (!entry.contains("ops") && !entry.contains("families"))
    return kRules.Has(rule) ? kOps : Ops::All();
  Ops ops = SetAt<Op>(entry, "ops", "operator");
  for (const Family family : SetAt<Family>(entry, "families", "family"))
    ops = ops | (OpsOf(family).HasAny(kOps) ? OpsOf(family) & kOps : OpsOf(family));
  return ops;
}

}  // namespace

Json ProfileInFormat2(Json format_1) {
  Json rules = Json::array();
  std::map<Rule, Ops> settled;
  ForEachItem(format_1, "rules", [&](Json entry) {
    const Rule rule = Parse<Rule>(Field(entry, "rule", AsText), "rule");
    const Ops ops = OpsCovered(rule, entry);
    settled[rule] = settled[rule] | ops;
    entry.erase("families");
    entry["ops"] = NamesIn(ops);
    rules.push_back(entry);
  });
  for (const Rule rule : format_1.contains("extends") ? RuleSet{} : kRules) {
    for (const Op op : kOps - settled[rule]) {
      Throw<InputError>("no entry settles the rule \"", rule, "\" for ", op,
                        R"(; add one, or "extends": "open" to leave open what is not listed)");
    }
  }
  format_1.update({{"format", 2}, {"rules", rules}});
  format_1.emplace("extends", "open");
  return format_1;
}

}  // namespace tiebreak
