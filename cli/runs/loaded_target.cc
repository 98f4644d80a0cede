#include "cli/runs/loaded_target.h"

#include "cli/runs/declarations.h"
#include "targets/host/isolate.h"

namespace tiebreak {

Parts LoadParts(const std::string& name, const Path& source,
                const std::vector<TargetFactory>& factories, const std::optional<Profile>& profile,
                double timeout) {
  Parts parts;
  for (const TargetFactory& open : factories) {
    TargetGroup group = Isolate(open());
    const Abilities& abilities = group.front()->abilities();
    const std::string& own = abilities.profile;
    Within(name, [&] {
      const LoadedTarget& part = parts.emplace_back(LoadedTarget{
          name, open, std::move(group),
          profile ? *profile
                  : LoadProfile(NamesJson(own) ? (source.parent_path() / own).string() : own),
          timeout > 0 ? timeout : abilities.timeout});
      for (const auto& member : part.group) member->SetTimeout({part.timeout});
      for (const auto& member : part.group) {
        if (member == part.group.front() || abilities.variant)
          CheckDeclarations(*member, part.profile);
      }
    });
  }
  return parts;
}

bool IsFor(const Case& c, const LoadedTarget& part, const Parts& parts) {
  if (parts.size() == 1) return true;
  const auto takes = [&](const LoadedTarget& each) { return !Lacks(each.abilities(), c); };
  if (std::ranges::any_of(parts, takes)) return takes(part);
  const auto nearness = [&](const LoadedTarget& each) {
    return std::pair(each.abilities().ops.Has(c.op),
                     ValueTypes(each.abilities(), c.op).Has(ValueType(c)));
  };
  return &*std::ranges::max_element(parts, {}, nearness) == &part;
}

}  // namespace tiebreak
