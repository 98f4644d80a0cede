// A C++ reproducer: plugin.h, then host.cc.in, then a main() that holds the case.
#include <algorithm>

#include "cli/export/reproducer.h"
#include "cli/report/cpp_literal.h"
#include "cli/runs/local_paths.h"
#include "core/embedded.h"
#include "targets/host/plugin_call.h"
#include "targets/host/rows.h"
#include "targets/host/stager.h"

namespace tiebreak {
namespace {

constexpr int64_t kMostCommented = 64;

std::string Hex(uint64_t bits) {
  std::array<char, 16> digits{};
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), bits, 16).ptr;
  return "0x" + std::string(digits.data(), end);
}

template <class Range>
std::string Braced(const Range& numbers) {
  return Cat("{", Join(numbers), "}");
}

std::string ValuesSource(const Tensor& tensor) {
  if (!tensor.present()) return "{}";
  const bool listed = tensor.size() <= kMostCommented;
  const Scalar fill = listed ? Scalar{tensor.dtype(), 0} : CommonValue(tensor);
  std::string source =
      Cat("{\"", tensor.dtype(), "\", ", Braced(tensor.shape()), ", ", Hex(fill.bits), ", {");
  int64_t position = 0;
  for (const Scalar value : tensor) {
    if (listed || value != fill)
      source += Cat("\n      {", position, ", ", Hex(value.bits), "},  // ", value);
    ++position;
  }
  return source + "\n  }}";
}

std::string OperandSource(const Case& c, const Tensor& tensor) {
  return Cat("{", ValuesSource(tensor), ", ", Braced(tensor.strides()), ", {",
             tensor.placement().misalign, ", ", tensor.placement().at_page_end ? "true" : "false",
             "}, ", Hex(WinningValue(c, tensor.dtype()).bits), "}");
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
std::string RowCallSource(const Case& c, const Domain& domain) {
  int64_t length = 0;
  int buffers = 0;  // The result, and then any for copies of rows.
  const Allocate count = [&](DType dtype, const Dims& shape) {
    ++buffers;
    return AllocateOnHeap(dtype, shape);
  };
  const Tensor result = Within("the kernel is never called", [&] {
    return ReduceRows(
        c, count, [&](const Tensor& row, std::byte*) { length = row.size(); },
        NeedsAlignedRows(domain));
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

std::string CallSource(const Case& c, const Domain& domain) {
  return Cat("  contract = {/*alignment=*/", domain.memory.alignment, ", /*read_past=*/",
             domain.memory.read_past, ", /*in_place=*/",
             domain.layouts.front().written ? "true" : "false", "};\n",
             domain.by_rows ? RowCallSource(c, domain) : TensorCallSource(c));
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

std::string CppSource(const Reproducer& reproducer, const Path& plugin, const Abilities& member,
                      const std::string& isa) {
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
  if (member.variant) source += Cat("  variant = ", Literal(*member.variant), ";\n");
  for (const Case& c : reproducer.calls) source += CallSource(c, member[c.op]);
  return Cat(source, "  return ", VerdictSource(reproducer), ";\n}\n");
}

}  // namespace tiebreak
