// The exports that python/tiebreak/_export.py writes.
#include <sstream>

#include "cli/export/reproducer.h"
#include "cli/runs/local_paths.h"
#include "cli/terminal.h"
#include "core/files/attrs_json.h"
#include "core/files/case_json.h"
#include "core/files/npy.h"
#include "targets/host/stager.h"
#include "targets/python/interpreter.h"

namespace tiebreak {
namespace {

using Goal = Reproducer::Goal;

// One run of the exporter, with the files that it reads and writes.
class Exporter {
 public:
  std::string Store(const Tensor& tensor) {
    const Path file = scratch_.path() / Cat(count_++, ".npy");
    WriteFile(file, FormatNpy(tensor));
    return file.string();
  }

  Json Describe(const Tensors& tensors) {
    Json list = Json::array();
    for (const Tensor& tensor : tensors)
      list.push_back(tensor.present() ? Describe(tensor) : Json());
    return list;
  }

  Json Describe(const Reproducer& reproducer) {
    Json setup{{"goal", reproducer.goal == Goal::kResults   ? "results"
                        : reproducer.goal == Goal::kRefusal ? "refusal"
                                                            : "other"},
               {"results", Describe(reproducer.results)},
               {"place", {reproducer.place.result, reproducer.place.position}},
               {"why", reproducer.why},
               {"caveat", reproducer.caveat},
               {"memory_fault", reproducer.memory_fault},
               {"hang_seconds", reproducer.hang_seconds}};
    for (const Case& c : reproducer.calls) setup["calls"].push_back(Describe(c, reproducer.memory));
    return setup;
  }

  std::string Text(const std::string& interpreter, const std::string& form, Json setup) const {
    const Path file = scratch_.path() / "exported";
    Write(interpreter, form, std::move(setup), file);
    return ReadFile(file, kMaxTensorBytes);
  }

  static void Write(const std::string& interpreter, const std::string& form, Json setup,
                    const Path& into) {
    setup.update({{"form", form}, {"into", into.string()}});
    FirstMessage(*StartPython(interpreter, "_export", setup));
  }

 private:
  Json Describe(const Tensor& tensor, MemoryContract memory = {}) {
    const PageLayout layout =
        LayOutOnPages(tensor.Footprint().size(), tensor.dtype(), tensor.placement(), memory);
    return {{"npy", Store(tensor)},
            {"dtype", Name(tensor.dtype())},
            {"strides", ToJson(tensor.strides())},
            {"misalign", layout.start / SizeOf(tensor.dtype())}};
  }

  Json Describe(const Case& c, MemoryContract memory) {
    Json call{
        {"op", Name(c.op)},
        {"attrs", KernelAttrs(c)},
        {"changed", NamesIn(c.attrs.Changed())},
        {"at_page_end", c.x().placement().at_page_end && memory.alignment + memory.read_past == 1},
        {"results", Json::array()}};
    for (const Tensor& input : c.inputs)
      call["inputs"].emplace_back(Describe(input, memory))["poison"] =
          WinningValue(c, input.dtype()).bits;
    for (const Tensor& result : ShapesOfResults(c))
      call["results"].push_back(
          {{"dtype", Name(result.dtype())}, {"shape", ToJson(result.shape())}});
    return call;
  }

  ScratchFolder scratch_;
  int count_ = 0;
};

// A file that the export finds from its own place.
Json Beside(const Path& folder, const Path& file, const std::string& suffix = "") {
  return {{"beside", SeenFrom(folder, file).string() + suffix}};
}

Json OptionValue(const Path& folder, const Path& value) {
  std::error_code ignored;
  const bool local = value.parent_path().has_relative_path() && value.is_absolute() &&
                     std::filesystem::is_directory(value.parent_path(), ignored);
  return local ? Beside(folder, value) : Json(value.string());
}

Json ScriptSetup(const Reproducer& reproducer, const AdapterSpec& adapter, const Path& folder,
                 Exporter& exporter) {
  Json setup = exporter.Describe(reproducer);
  setup.update(adapter.Setup());
  setup["shown_options"] = Json::object();
  for (const auto& [key, value] : adapter.options)
    setup["shown_options"][key] = OptionValue(folder, value);
  if (!adapter.name.ends_with(".py")) return setup;
  std::istringstream lines(ReadFile(adapter.name, kMaxJsonBytes));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("#!") && WithoutFolders(line) != line)
      Complain(Cat("the script holds all of ", adapter.name, ", which names a path: ", line));
  }
  return setup;
}

}  // namespace

std::string PythonSource(const Reproducer& reproducer, const AdapterSpec& adapter,
                         const Path& folder) {
  Exporter exporter;
  return exporter.Text(adapter.interpreter, "python",
                       ScriptSetup(reproducer, adapter, folder, exporter));
}

std::string PytestSource(const Scenario& scenario, const TargetFlags& flags,
                         const AdapterSpec* adapter, const Path& folder) {
  Exporter exporter;
  const std::string& name = flags.targets.front();
  const std::string file = adapter != nullptr ? adapter->name : name;
  Json keywords = Json::object();
  if (!flags.profile.empty())
    keywords["profile"] =
        NamesJson(flags.profile) ? Beside(folder, flags.profile) : Json(flags.profile);
  if (flags.timeout > 0) keywords["timeout"] = flags.timeout;
  Json options = Json::object();
  for (const std::string& option : flags.options) {
    const size_t equals = option.find('=');
    options[option.substr(0, equals)] = OptionValue(folder, option.substr(equals + 1));
  }
  const bool built_in = adapter != nullptr && !file.ends_with(".py");
  return exporter.Text(
      adapter != nullptr ? adapter->interpreter : InterpreterFor("adapter", flags.python), "pytest",
      {{"case", ToJson(scenario, [&](const Tensor& tensor) { return exporter.Store(tensor); })},
       {"target", built_in ? Json(name) : Beside(folder, file, name.substr(file.size()))},
       {"keywords", keywords},
       {"shown_options", options}});
}

Demonstration Demonstrate(const Reproducer& reproducer, const AdapterSpec& adapter,
                          const Outcome& actual) {
  Exporter exporter;
  Json setup = ScriptSetup(reproducer, adapter, ".", exporter);
  setup.update({{"actual", exporter.Describe(actual.results)},
                {"exception", actual.exception},
                {"crashed", actual.status == Status::kCrashed}});
  const Json json = Json::parse(exporter.Text(adapter.interpreter, "issue", setup));
  return {json["code"], WithoutFolders(AsText(json["output"])), json["environment"], json["plain"]};
}

void WriteOnnxFolder(const Reproducer& reproducer, const std::string& python, const Path& folder) {
  RequireInput(reproducer.calls.size() == 1, "an ONNX test cannot hold earlier calls");
  RequireInput(reproducer.goal == Goal::kResults, "an ONNX test cannot expect an error");
  Exporter exporter;
  Exporter::Write(InterpreterFor("onnx-reference", python), "onnx", exporter.Describe(reproducer),
                  folder);
}

}  // namespace tiebreak
