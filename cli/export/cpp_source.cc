// A C++ reproducer: plugin.h, then host.cc.in, then a main() that holds the case.
#include <format>

#include "cli/export/reproducer.h"
#include "core/embedded.h"
#include "targets/host/plugin_target.h"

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

std::string OperandSource(const Tensor& tensor, std::string_view indent) {
  const bool listed = tensor.size() <= kMostCommented;
  const Scalar fill = listed ? Scalar{tensor.dtype(), 0} : CommonValue(tensor);
  std::string source =
      std::format("{{\"{}\", {}, {}, {}, {}, {:#x}, {{", Name(tensor.dtype()),
                  Braced(tensor.shape()), Braced(tensor.strides()), tensor.placement().misalign,
                  tensor.placement().at_page_end, fill.bits);
  int64_t position = 0;
  for (const Scalar value : tensor) {
    if (listed || value != fill) {
      source +=
          std::format("\n{}    {{{}, {:#x}}},  // {}", indent, position, value.bits, Cat(value));
    }
    ++position;
  }
  return Cat(source, "\n", indent, "}}");
}

std::string CallSource(const Case& c) {
  std::string source = Cat("  outcome = Run(plugin, {\"", c.op, "\", \"", ValueType(c), "\", {");
  for (const auto& [name, attr] : PluginAttrsOf(c)) {
    source += Cat("\n      {\"", name, "\", {", Braced(attr.numbers), ", \"", attr.word, "\"}},");
  }
  source += "\n  }, {";
  for (const Tensor& input : c.inputs)
    source += Cat("\n      ", OperandSource(input, "      "), ",");
  return source + "\n  }});\n";
}

}  // namespace

std::string CppSource(const Reproducer& reproducer, const Path& plugin, const std::string& isa) {
  std::string source =
      "// Exits with 1 if the plug-in gets the call in main() wrong.\n"
      "//   c++ -std=c++17 THIS_FILE -ldl && ./a.out [PLUGIN.so]\n\n";
  for (const EmbeddedFile& part : ReproducerFiles()) source += Cat(part.text, "\n");
  source += "int main(int argc, char** argv) {\n";
  if (!reproducer.why.empty())
    source += Cat("  std::puts(", Literal(Printable(reproducer.why)), ");\n");
  if (!isa.empty()) source += Cat("  setenv(\"TIEBREAK_HIGHWAY_ISA\", ", Literal(isa), ", 1);\n");
  source += Cat("  const tiebreak_plugin& plugin = Load(argc > 1 ? argv[1] : ",
                Literal(std::filesystem::absolute(plugin).string()), ");\n  Outcome outcome;\n");
  for (const Case& c : reproducer.calls) source += CallSource(c);
  if (!reproducer.expected) {
    return source +
           "  std::puts(outcome.answered ? \"an invalid call was answered\" : "
           "\"refused, as it should be\");\n  return outcome.answered;\n}\n";
  }
  std::vector<std::string> results;
  for (const Tensor& result : *reproducer.expected)
    results.push_back(OperandSource(result.RowMajorCopy(), "  "));
  return Cat(source, "  return Compare(outcome, {", Join(results), "});\n}\n");
}

}  // namespace tiebreak
