#include <cstdio>

#include "cli/commands/commands.h"
#include "cli/export/issue.h"
#include "cli/export/reproducer.h"
#include "cli/terminal.h"
#include "fuzz/trial.h"
#include "targets/host/system.h"

namespace tiebreak {
namespace {

namespace fs = std::filesystem;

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
  return shown;
}

void RequireFormFits(const std::string& form, const LoadedTarget& loaded) {
  const std::string& name = loaded.name;
  const bool python = SpecOf(*loaded.group.front()) != nullptr;
  const bool plugin = name.ends_with(".so");
  const bool highway = loaded.group.front()->name().starts_with("highway:");
  RequireInput(python || (form != "python" && (form != "pytest" || plugin)), name,
               " is not a Python target; name one with --target, or try --as cpp");
  RequireInput(form != "cpp" || plugin || (highway && name != "highway:threads"),
               "a C++ reproducer needs a plug-in or highway as its --target");
}

std::string CppFor(const Reproducer& reproducer, const std::string& name, const Target& member) {
  if (name.ends_with(".so")) return CppSource(reproducer, name, member.abilities());
  const Path prefix = OwnProgram().parent_path().parent_path();
  return CppSource(reproducer, prefix / "lib/tiebreak/highway.so", member.abilities(),
                   member.name().substr(member.name().find(':') + 1));
}

std::string TextOf(const Scenario& scenario, const TargetFlags& target, const LoadedTarget& loaded,
                   const ExportFlags& flags) {
  const auto [member, verdict] = MemberToShow(loaded, scenario);
  const Path folder = flags.out.parent_path();
  if (!verdict.failed()) {
    RequireInput(flags.form != "issue", "the case passes on ", loaded.name,
                 ", so there is nothing to report");
    Complain(Cat("the case passes on ", loaded.name, ", and so will the export"));
  }
  if (flags.form == "pytest") return PytestSource(scenario, target, SpecOf(*member), folder);
  RequireInput(!verdict.failed() || verdict.fault.kind != Kind::kLaw,
               "the case breaks a law, which no single call shows; try --as pytest");
  RequireInput(verdict.fault.broke != kWrongGradient,
               "the fault is in a gradient, which only tiebreak judges; try --as pytest");
  const Reproducer reproducer = ReproducerFor(scenario, loaded, *member, verdict);
  if (flags.form == "issue") return IssueText(scenario, loaded, *member, verdict, reproducer);
  if (flags.form == "cpp") return CppFor(reproducer, loaded.name, *member);
  return PythonSource(reproducer, *SpecOf(*member), folder);
}

void RequireFree(const Path& path, bool force) {
  RequireInput(force || !fs::exists(fs::symlink_status(path)), path.string(),
               ": it exists already; pass --force to replace it");
}

}  // namespace

int ExportCommand(const TargetFlags& target, const Path& path, const ExportFlags& flags) {
  const std::string& name = target.targets.front();
  const bool onnx = flags.form == "onnx";
  const Path out = onnx && flags.out.empty() ? path.stem() : flags.out;
  if (onnx) {
    RequireFree(out, flags.force || (fs::is_directory(out) && fs::is_empty(out)));
  } else if (!out.empty()) {
    RequireNoInput(out, {path, name, name.substr(0, name.rfind("::")), target.profile});
    RequireWritable(out);
    RequireFree(out, flags.force);
  }
  const auto [loaded, scenario] = LoadTargetFor(path, target);
  RequireFormFits(flags.form, loaded);
  if (onnx) {
    const Reproducer reproducer = StrictReproducer(scenario, loaded.profile);
    WriteOnnxFolder(reproducer, target.python, out);
    if (!reproducer.caveat.empty()) Complain(reproducer.caveat);
    Print(Printable(Cat("Wrote ", out.string(), ".")));
  } else if (const std::string text = TextOf(scenario, target, loaded, flags); out.empty()) {
    std::fputs(text.c_str(), stdout);
  } else {
    WriteFile(out, text);
  }
  return 0;
}

}  // namespace tiebreak
