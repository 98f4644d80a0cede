// The reproducers that python/tiebreak/_export.py writes.
#include "cli/export/reproducer.h"
#include "cli/loaded_target.h"
#include "core/files/attrs_json.h"
#include "core/files/npy.h"
#include "targets/host/stager.h"
#include "targets/python/interpreter.h"

namespace tiebreak {
namespace {

void RunExporter(const Reproducer& reproducer, const std::string& interpreter, Json setup,
                 const Tensors& actual = {}) {
  const ScratchFolder scratch;
  int count = 0;
  const auto stored = [&](const Tensor& tensor) {
    const Path file = scratch.path() / Cat(count++, ".npy");
    WriteFile(file, FormatNpy(tensor));
    const size_t misalign =
        LayOutOnPages(tensor.Footprint().size(), tensor.dtype(), tensor.placement()).start /
        SizeOf(tensor.dtype());
    return Json{{"npy", file.string()},
                {"dtype", Name(tensor.dtype())},
                {"strides", ToJson(tensor.strides())},
                {"plain", tensor.strides() == RowMajorStrides(tensor.shape()) &&
                              tensor.placement().misalign == 0},
                {"misalign", misalign}};
  };
  for (const Case& c : reproducer.calls) {
    Json call{{"op", Name(c.op)},
              {"attrs", KernelAttrs(c)},
              {"changed", NamesIn(c.attrs.Changed())},
              {"at_page_end", c.x().placement().at_page_end}};
    for (const Tensor& input : c.inputs) {
      call["inputs"].emplace_back(stored(input))["poison"] = WinningValue(c, input.dtype()).bits;
    }
    call["results"] = Json::array();
    for (const Tensor& result : ShapesOfResults(c))
      call["results"].push_back(
          {{"dtype", Name(result.dtype())}, {"shape", ToJson(result.shape())}});
    setup["calls"].push_back(call);
  }
  const auto all_stored = [&](const Tensors& results) {
    Json list = Json::array();
    for (const Tensor& result : results) list.push_back(result.present() ? stored(result) : Json());
    return list;
  };
  setup["expected"] = all_stored(reproducer.expected.value_or(Tensors{}));
  setup["actual"] = all_stored(actual);
  setup["why"] = Printable(reproducer.why);
  FirstMessage(*StartPython(interpreter, "_export", setup));
}

std::string Exported(const Reproducer& reproducer, const AdapterSpec& adapter,
                     const std::string& form, const Outcome& actual = {}) {
  const ScratchFolder scratch;
  const Path file = scratch.path() / "exported";
  Json setup = adapter.Setup();
  setup.update({{"form", form},
                {"memory_fault", reproducer.memory_fault},
                {"any_order", reproducer.any_order},
                {"any_tie", reproducer.any_tie},
                {"exception", actual.exception},
                {"crashed", actual.status == Status::kCrashed},
                {"hung", actual.status == Status::kTimedOut},
                {"into", file.string()}});
  RunExporter(reproducer, adapter.interpreter, setup, actual.results);
  return ReadFile(file, kMaxTensorBytes);
}

}  // namespace

std::string PythonSource(const Reproducer& reproducer, const AdapterSpec& adapter,
                         const std::string& form) {
  return Exported(reproducer, adapter, form);
}

Demonstration Demonstrate(const Reproducer& reproducer, const AdapterSpec& adapter,
                          const Outcome& actual) {
  const Json json = Json::parse(Exported(reproducer, adapter, "issue", actual));
  return {json["code"], json["output"], json["environment"], json["plain"]};
}

void WriteOnnxFolder(const Reproducer& reproducer, const std::string& python, const Path& folder) {
  RequireInput(reproducer.calls.size() == 1, "an ONNX test cannot hold earlier calls");
  RequireInput(reproducer.expected.has_value(), "an ONNX test cannot expect an error");
  RunExporter(reproducer, InterpreterFor("onnx-reference", python),
              {{"form", "onnx"}, {"into", folder.string()}});
}

}  // namespace tiebreak
