#include <map>

#include "cli/commands/commands.h"
#include "cli/commands/probe_cases.h"
#include "cli/report/describe.h"
#include "cli/terminal.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

constexpr std::array<int64_t, 4> kSizes{5, 33, 5000, 70'000};
// Each type and size costs such a target a compilation.
constexpr DTypes kTypesWorthCompiling{DType::kI32, DType::kU8, DType::kF16, DType::kF32,
                                      DType::kF64};

std::string Behaviour(const ProbeCase& probe, const Case& c, const Outcome& outcome,
                      const Profile& profile) {
  const Judge judge(c, profile);
  const Verdict verdict = judge.undefined() ? Verdict::Passed() : judge.Assess(outcome);
  std::string words;
  if (!outcome.answered()) {
    const bool error = outcome.status == Status::kRefused || outcome.status == Status::kAsserted;
    words = error ? "an error" : Cat(FaultOf(outcome)->kind);
  } else if (outcome.results.empty() || outcome.results.back().size() == 0 ||
             (verdict.failed() && verdict.fault.kind == Kind::kWrongShape)) {
    words = "a result of the wrong shape";
  } else {
    words = probe.read(c, outcome.results.back());
  }
  return verdict.failed() ? Cat(words, " (breaks the promise)") : words;
}

// For each behaviour, the sizes at which each type shows it.
using Observations = std::map<std::string, std::map<DType, std::vector<int64_t>>>;

Observations Observe(const ProbeCase& probe, Target& target, const Profile& profile) {
  Observations seen;
  const Abilities& abilities = target.abilities();
  for (const DType dtype :
       probe.types&(abilities.compiles == Compiles::kPerShape ? kTypesWorthCompiling : kAllTypes)) {
    for (const int64_t size : kSizes) {
      if (size > abilities.max_elements) continue;
      const Case c = probe.make(dtype, size);
      const Outcome outcome = target.Run(c);
      const bool left_out = !outcome.results.empty() && !outcome.results.back().present();
      if (!outcome.untried() && !left_out) {
        seen[Behaviour(probe, c, outcome, profile)][dtype].push_back(c.x().size());
      }
      if (c.x().size() != size) break;  // The probe has no size.
    }
  }
  return seen;
}

// One line if the behaviour never changes, and otherwise one for each, saying where it holds.
std::vector<std::string> Describe(const Observations& seen) {
  if (seen.size() < 2) return {seen.empty() ? "unsupported" : seen.begin()->first};
  std::vector<std::string> lines;
  for (const auto& [behaviour, sizes_by_type] : seen) {
    std::map<std::vector<int64_t>, DTypes> types_by_sizes;
    for (const auto& [dtype, sizes] : sizes_by_type) types_by_sizes[sizes].Add(dtype);
    std::vector<std::string> places;
    for (const auto& [sizes, types] : types_by_sizes) {
      const bool always = sizes.size() == kSizes.size() || sizes.front() == 0;
      places.push_back(Cat(DescribeTypes(types), always ? "" : Cat(" at length ", Join(sizes))));
    }
    lines.push_back(Cat(behaviour, ": ", Join(places, "; ")));
  }
  return lines;
}

// Whether the target answered anything.
bool Probe(const LoadedTarget& loaded) {
  std::vector<std::vector<std::string>> rows{{"rule", "operator", "case", "promised", "observed"}};
  bool answered = false;
  for (const ProbeCase& probe : ProbeCases()) {
    ShowProgress(Cat("Asking about ", probe.rule, " in ", probe.op));
    std::map<std::vector<std::string>, std::vector<std::string>> members_by_lines;
    for (const auto& member : loaded.group) {
      const Observations seen = Observe(probe, *member, loaded.profile);
      answered |= !seen.empty();
      members_by_lines[Describe(seen)].push_back(member->name());
    }
    std::vector<std::string> row{Cat(probe.rule), Cat(probe.op), probe.situation,
                                 Join(loaded.profile[probe.op][probe.rule], " or ")};
    for (const auto& [lines, members] : members_by_lines) {
      for (const std::string& line : lines) {
        row.push_back(
            Printable(members_by_lines.size() > 1 ? Cat(line, " on ", Join(members)) : line));
        rows.push_back(std::exchange(row, std::vector<std::string>(4)));
      }
    }
  }
  Print(Printable(Cat(loaded.name, " ", loaded.abilities().version, " beside the profile ",
                      loaded.profile.name(), ", at lengths ", Join(kSizes), ":")));
  Print(Table(rows, "lllll"));
  return answered;
}

}  // namespace

int ProbeCommand(const TargetFlags& target) {
  bool answered = false;
  for (const LoadedTarget& part : LoadTarget(target.targets.front(), target))
    answered |= Probe(part);
  RequireInput(answered, "the target has none of the operators that are probed");
  return 0;
}

}  // namespace tiebreak
