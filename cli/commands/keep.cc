#include "cli/commands/commands.h"
#include "cli/terminal.h"
#include "core/files/case_file.h"
#include "core/files/case_json.h"
#include "reference/judge/judge.h"

namespace tiebreak {

int KeepCommand(const TargetFlags& target, const Path& path, const Path& destination,
                const std::string& why) {
  RequireInput(destination.extension() == ".json", destination.string(),
               ": a case file's name ends in .json");
  RequireInput(!std::filesystem::exists(destination), destination.string(), ": it exists already");
  Scenario scenario = LoadTargetFor(path, target).scenario;
  scenario.why = why;
  scenario.expected = Judge(scenario.call, StrictProfile()).strict_answer();
  scenario.expects_error = !scenario.expected;
  int spilled = 0;
  ToJson(scenario, [&](const Tensor&) {
    const Path file = Path(destination).replace_extension(Cat(spilled++, ".npy"));
    RequireInput(!std::filesystem::exists(file), file.string(), ": it exists already");
    return file.string();
  });
  WriteCaseFile(destination, scenario);
  Print(Printable(Cat("Wrote ", destination.string(), ".")));
  return 0;
}

}  // namespace tiebreak
