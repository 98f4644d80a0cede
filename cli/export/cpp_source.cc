// A C++ reproducer: plugin.h, then host.cc.in, then a main() that holds the case.
#include <dlfcn.h>

#include <algorithm>
#include <format>

#include "cli/export/local_paths.h"
#include "cli/export/reproducer.h"
#include "core/embedded.h"
#include "targets/host/plugin_target.h"
#include "targets/host/rows.h"
#include "targets/host/stager.h"

namespace tiebreak {
namespace {

constexpr int64_t kMostCommented = 64;

// A string literal in which nothing but plain characters stands for itself.
std::string Literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += plain ? std::string(1, c) : std::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

template <class Range>
std::string Braced(const Range& numbers) {
  return Cat("{", Join(numbers), "}");
}

std::string ValuesSource(const Tensor& tensor) {
  if (!tensor.present()) return "{}";
  const bool listed = tensor.size() <= kMostCommented;
  const Scalar fill = listed ? Scalar{tensor.dtype(), 0} : CommonValue(tensor);
  std::string source = std::format("{{\"{}\", {}, {:#x}, {{", Name(tensor.dtype()),
                                   Braced(tensor.shape()), fill.bits);
  int64_t position = 0;
  for (const Scalar value : tensor) {
    if (listed || value != fill)
      source += std::format("\n      {{{}, {:#x}}},  // {}", position, value.bits, Cat(value));
    ++position;
  }
  return source + "\n  }}";
}

std::string OperandSource(const Case& c, const Tensor& tensor) {
  return std::format("{{{}, {}, {{{}, {}}}, {:#x}}}", ValuesSource(tensor),
                     Braced(tensor.strides()), tensor.placement().misalign,
                     tensor.placement().at_page_end, WinningValue(c, tensor.dtype()).bits);
}

std::string TensorCallSource(const Case& c) {
  std::vector<std::string> attrs;
  for (const auto& [name, attr] : PluginAttrsOf(c))
    attrs.push_back(
        Cat("\n      {\"", name, "\", {", Braced(attr.numbers), ", \"", attr.word, "\"}}"));
  std::vector<std::string> operands;
  for (const Tensor& input : c.inputs) operands.push_back(OperandSource(c, input));
  return Cat("  CallOnTensors(\"", c.op, "\", \"", ValueType(c), "\", {", Join(attrs, ","),
             "\n  }, ", Braced(operands), ");\n");
}

// The operand is given with its reduced axes last, so that its rows follow each other.
std::string RowCallSource(const Case& c) {
  int64_t length = 0;
  int buffers = 0;  // The result, and then any for copies of rows.
  const Allocate count = [&](DType dtype, const Dims& shape) {
    ++buffers;
    return AllocateOnHeap(dtype, shape);
  };
  const Tensor result = Within("the kernel is never called", [&] {
    return ReduceRows(c, count, [&](const Tensor& row, std::byte*) { length = row.size(); });
  });
  const int rank = c.x().rank();
  const Dims axes = c.attrs.axes().value_or(Dims::Iota(rank));
  Dims order;
  for (const bool reduced : {false, true}) {
    for (int axis = 0; axis < rank; ++axis) {
      if ((axes.Has(axis) || axes.Has(axis - rank)) == reduced) order.push_back(axis);
    }
  }
  return Cat("  CallOnRows(\"", c.op, "\", ", OperandSource(c, c.x().Transposed(order)),
             ", /*length=*/", length, ", /*copied=*/", buffers > 1 ? "true" : "false", ", \"",
             result.dtype(), "\", ", Braced(result.shape()), ");\n");
}

bool TakesRows(const Path& library, const Case& c) {
  // A plug-in that is the target stays loaded. Highway's is not, and has no such kernel.
  void* const handle = dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (handle == nullptr) return false;
  const tiebreak_plugin& plugin =
      *reinterpret_cast<decltype(&tiebreak_plugin_v1)>(dlsym(handle, "tiebreak_plugin_v1"))();
  return std::ranges::any_of(
      std::span(plugin.kernels, plugin.kernel_count), [&](const tiebreak_kernel& kernel) {
        return kernel.row != nullptr && Parse<Op>(kernel.op, "operator") == c.op &&
               Parse<DType>(kernel.dtype, "type") == ValueType(c);
      });
}

std::string VerdictSource(const Reproducer& reproducer) {
  if (reproducer.goal == Reproducer::Goal::kRefusal) return "ExpectRefusal()";
  std::vector<std::string> results;
  for (const Tensor& result : reproducer.results) results.push_back(ValuesSource(result));
  if (reproducer.goal == Reproducer::Goal::kOtherResults)
    return Cat("ExpectOtherThan(", Braced(results), ")");
  return Cat("Expect(", Braced(results), ", /*result=*/", reproducer.place.result, ", /*element=*/",
             reproducer.place.position, ")");
}

}  // namespace

std::string CppSource(const Reproducer& reproducer, const Path& plugin, const std::string& isa) {
  std::string source =
      "// Exits with 1 while the plug-in gets the last call in main() wrong, with 0 once it gives\n"
      "// what is expected, and with 2 if it cannot be loaded.\n"
      "//   c++ -std=c++17 THIS_FILE -ldl && ./a.out [PLUGIN.so]\n\n";
  for (const EmbeddedFile& part : ReproducerFiles()) source += Cat(part.text, "\n");
  source += "int main(int argc, char** argv) {\n";
  for (const std::string& line : {reproducer.why, reproducer.caveat}) {
    if (!line.empty()) source += Cat("  std::puts(", Literal(line), ");\n");
  }
  if (!isa.empty()) source += Cat("  setenv(\"TIEBREAK_HIGHWAY_ISA\", ", Literal(isa), ", 1);\n");
  source +=
      Cat("  Load(argc > 1 ? argv[1] : ", Literal(("." / SeenFrom(".", plugin)).string()), ");\n");
  if (reproducer.hang_seconds > 0) source += Cat("  alarm(", reproducer.hang_seconds, ");\n");
  for (const Case& c : reproducer.calls)
    source += TakesRows(plugin, c) ? RowCallSource(c) : TensorCallSource(c);
  return Cat(source, "  return ", VerdictSource(reproducer), ";\n}\n");
}

}  // namespace tiebreak
