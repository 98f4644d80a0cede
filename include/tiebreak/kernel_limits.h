// The calls that a plug-in's kernel takes; docs/limits.md says what each limit means.
#ifndef TIEBREAK_KERNEL_LIMITS_H_
#define TIEBREAK_KERNEL_LIMITS_H_

#include <cstdint>
#include <initializer_list>
#include <map>
#include <sstream>
#include <string>

namespace tiebreak {

class KernelLimits {
 public:
  using List = std::initializer_list<int64_t>;

  // Each takes one number, a list in braces, or a range that includes `last`.
  KernelLimits& Length(int64_t only) { return Length({only}); }
  KernelLimits& Length(List listed) { return Set("length", Spelt(listed)); }
  KernelLimits& Length(int64_t first, int64_t last, int64_t step = 1) {
    return Set("length", Range(first, last, step));
  }
  KernelLimits& Rows(int64_t only) { return Rows({only}); }
  KernelLimits& Rows(List listed) { return Set("rows", Spelt(listed)); }
  KernelLimits& Rows(int64_t first, int64_t last, int64_t step = 1) {
    return Set("rows", Range(first, last, step));
  }

  // These three are for kernels over whole tensors.
  KernelLimits& Rank(int64_t only) { return Set("rank", Spelt({only})); }
  KernelLimits& Axis(int64_t only) { return Set("axis", Spelt({only})); }
  KernelLimits& Layout(const std::string& name) { return Set("layout", Quoted(name)); }

  // An attribute that is a number, such as "k", or a bool, such as "sorted".
  KernelLimits& Attribute(const char* name, int64_t only) { return Attribute(name, {only}); }
  KernelLimits& Attribute(const char* name, List listed) { return Set(name, Spelt(listed)); }
  KernelLimits& Attribute(const char* name, int64_t first, int64_t last, int64_t step = 1) {
    return Set(name, Range(first, last, step));
  }
  KernelLimits& Flag(const char* name, bool only) { return Set(name, only ? "true" : "false"); }

  // Each operand starts on a page boundary.
  KernelLimits& Aligned() { return Set("aligned", "true"); }
  KernelLimits& ValidOnly() { return Set("valid_only", "true"); }
  // Kinds of value to leave out, such as "nan inf".
  KernelLimits& Without(const std::string& kinds) {
    std::istringstream words(kinds);
    for (std::string word; words >> word;) Extend("values", Quoted(word));
    return *this;
  }
  // A shape of the first operand that is always tried. Call it once for each.
  KernelLimits& Shape(List extents) { return Extend("shapes", Spelt(extents)); }

 private:
  friend class Plugin;

  static std::string Quoted(const std::string& text) {
    std::string quoted = "\"";
    for (const char c : text)
      quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    return quoted + '"';
  }
  static std::string Spelt(List numbers) {
    std::string text;
    for (const int64_t number : numbers) text += (text.empty() ? "" : ",") + std::to_string(number);
    return "[" + text + "]";
  }
  static std::string Range(int64_t first, int64_t last, int64_t step) {
    return R"({"first":)" + std::to_string(first) + R"(,"last":)" + std::to_string(last) +
           R"(,"step":)" + std::to_string(step) + "}";
  }

  KernelLimits& Set(const char* key, const std::string& json) {
    fields_[key] = json;
    return *this;
  }
  KernelLimits& Extend(const char* key, const std::string& json) {
    const std::string& list = fields_[key];
    return Set(key, (list.empty() ? "[" : list.substr(0, list.size() - 1) + ",") + json + "]");
  }
  KernelLimits& ForMatrices() {
    fields_.emplace("rows", Range(1, INT64_MAX, 1));
    return Rank(2).Axis(1).Layout("contiguous");
  }

  // As tiebreak_limits_v1 gives them.
  const char* Describe() {
    json_.clear();
    for (const auto& [key, value] : fields_)
      json_ += (json_.empty() ? "{" : ",") + Quoted(key) + ":" + value;
    return json_.empty() ? nullptr : (json_ += "}").c_str();
  }

  std::map<std::string, std::string> fields_;
  std::string json_;
};

}  // namespace tiebreak

#endif  // TIEBREAK_KERNEL_LIMITS_H_
