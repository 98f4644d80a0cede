#include <cstdio>

#include "cli/commands/commands.h"
#include "cli/export/issue.h"
#include "cli/export/reproducer.h"
#include "cli/inputs.h"
#include "cli/terminal.h"
#include "fuzz/trial.h"
#include "reference/judge/families.h"

namespace tiebreak {
namespace {

Reproducer UnderStrict(const Scenario& scenario, const Profile& profile) {
  const Case& c = scenario.call;
  Reproducer reproducer{scenario.before, Judge(scenario.call, StrictProfile()).strict_answer(),
                        scenario.why};
  reproducer.calls.push_back(c);
  reproducer.any_order = c.attrs.Changed().Has(Attr::kSorted);
  reproducer.any_tie = JudgeOf(c.op).SwapsEquals(c, profile[c.op]);
  return reproducer;
}

struct Shown {
  Target* member;
  Verdict verdict;
};

// The first member that fails, or else the last.
Shown MemberToShow(const LoadedTarget& loaded, const Scenario& scenario) {
  Shown shown{};
  for (const auto& member : loaded.group) {
    shown = {member.get(), Replay(scenario, *member, loaded.profile)};
    RequireInput(shown.verdict.judged(), loaded.name,
                 " cannot run the case: ", shown.verdict.outcome.message);
    if (shown.verdict.failed()) break;
  }
  RequireInput(!shown.verdict.failed() || shown.verdict.fault.kind != Kind::kLaw,
               "the case breaks a law, which no single call shows; use `tiebreak replay`");
  return shown;
}

// Where the case passes, the target's answer is expected, which may be a legal one other than that
// under `strict`.
void Expect(const Shown& shown, const LoadedTarget& loaded, Reproducer& reproducer) {
  const auto& [member, verdict] = shown;
  reproducer.expected.reset();
  if (!verdict.failed()) {
    Complain(Cat("the case passes on ", loaded.name, ", and so will the reproducer"));
    if (verdict.outcome.answered()) reproducer.expected = verdict.outcome.results;
    return;
  }
  reproducer.why =
      Cat(member->name(), " ", member->abilities().version, ": ", verdict.fault.detail);
  reproducer.memory_fault = verdict.fault.kind == Kind::kMemory;
  if (verdict.fault.kind != Kind::kAccepted)
    reproducer.expected = Judge(reproducer.calls.back(), loaded.profile).ModelAnswer();
}

Finding FindingOf(const Scenario& scenario, const Verdict& verdict, const Profile& profile,
                  const Reproducer& reproducer) {
  return {.scenario = scenario,
          .cause = Cause::Of(scenario, profile, Symptom::Of(verdict)),
          .fault = verdict.fault,
          .actual = verdict.outcome,
          .expected = reproducer.expected};
}

std::string SourceFor(const std::string& form, const std::string& name, const Target& member,
                      const Reproducer& reproducer) {
  if (form != "cpp") {
    const AdapterSpec* const adapter = SpecOf(member);
    RequireInput(adapter != nullptr, name, " is not a Python target; try --as cpp");
    return PythonSource(reproducer, *adapter, form);
  }
  if (name.ends_with(".so")) return CppSource(reproducer, name, "");
  RequireInput(member.name().starts_with("highway:") && name != "highway:threads",
               "a C++ reproducer needs a plug-in or highway as its --target");
  const Path prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  return CppSource(reproducer, prefix / "lib/tiebreak/highway.so",
                   member.name().substr(member.name().find(':') + 1));
}

}  // namespace

int ExportCommand(const TargetFlags& target, const Path& path, const std::string& form,
                  const Path& destination) {
  std::string name = target.targets.front();
  if (!destination.empty() && form != "onnx") {
    RequireNoInput(destination, {path, name, target.profile});
    RequireWritable(destination);
  }
  if (form.starts_with("py") && name == "highway") name = "numpy";
  const LoadedTarget loaded = LoadTarget(name, target);
  Scenario scenario = ReadOneInput(path, Scope(loaded.abilities(), loaded.profile));
  Reproducer reproducer = UnderStrict(scenario, loaded.profile);
  if ((form == "cpp" || form == "onnx") && (reproducer.any_order || reproducer.any_tie))
    Complain("another order or other ties may be right too, but this form expects one answer");
  if (form == "onnx") {
    const Path folder = destination.empty() ? path.stem() : destination;
    RequireInput(!std::filesystem::exists(folder) || std::filesystem::is_empty(folder),
                 folder.string(), ": it exists already");
    WriteOnnxFolder(reproducer, target.python, folder);
    Print(Printable(Cat("Wrote ", folder.string(), ".")));
    return 0;
  }
  const Shown shown = MemberToShow(loaded, scenario);
  RequireInput(form != "issue" || shown.verdict.failed(), "the case passes on ", loaded.name,
               ", so there is nothing to report");
  Expect(shown, loaded, reproducer);
  Target& member = *shown.member;
  for (Case& c : reproducer.calls) c = AsDeclared(member.abilities()[c.op], c);
  const std::string source =
      form == "issue"
          ? IssueText(loaded, member,
                      FindingOf(scenario, shown.verdict, loaded.profile, reproducer), reproducer)
          : SourceFor(form, name, member, reproducer);
  if (destination.empty()) {
    std::fputs(source.c_str(), stdout);
  } else {
    WriteFile(destination, source);
  }
  return 0;
}

}  // namespace tiebreak
