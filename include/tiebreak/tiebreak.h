// Makes a plug-in of your kernels. Needs C++17, and no library.
//
//   TIEBREAK_PLUGIN(plugin) {
//     plugin.Profile("numpy");
//     plugin.Argmax(my_argmax);  // size_t my_argmax(const float*, size_t)
//   }
#ifndef TIEBREAK_TIEBREAK_H_
#define TIEBREAK_TIEBREAK_H_

#include <cstring>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tiebreak/plugin.h"

namespace tiebreak {

class Plugin {
 public:
  // What the kernels promise: a built-in profile or the path of a profile file.
  void Profile(std::string name) { profile_ = std::move(name); }

  // Each takes a kernel over one contiguous row, which is never empty. Call it once for each type.
  // For 16-bit floats held in uint16_t, name the type: "f16" or "bf16".
  template <class Index, class T, class Count>
  void Argmax(Index (*kernel)(const T*, Count), const char* dtype = TypeName<T>()) {
    AddRow<int64_t>("argmax", dtype, kernel);
  }
  template <class Index, class T, class Count>
  void Argmin(Index (*kernel)(const T*, Count), const char* dtype = TypeName<T>()) {
    AddRow<int64_t>("argmin", dtype, kernel);
  }
  template <class T, class Count>
  void ReduceMax(T (*kernel)(const T*, Count), const char* dtype = TypeName<T>()) {
    AddRow<T>("reduce_max", dtype, kernel);
  }
  template <class T, class Count>
  void ReduceMin(T (*kernel)(const T*, Count), const char* dtype = TypeName<T>()) {
    AddRow<T>("reduce_min", dtype, kernel);
  }

  // Any operator, over whole tensors; see tiebreak/plugin.h.
  void Add(const tiebreak_kernel& kernel) { kernels_.push_back(kernel); }

  tiebreak_plugin Describe() const { return {profile_.c_str(), kernels_.size(), kernels_.data()}; }

 private:
  template <class T>
  static const char* TypeName() {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "name the type: \"f16\" or \"bf16\"");
    const char* const kind = std::is_floating_point_v<T> ? "f" : std::is_signed_v<T> ? "i" : "u";
    static const std::string kName = kind + std::to_string(8 * sizeof(T));
    return std::is_same_v<T, bool> ? "bool" : kName.c_str();
  }

  template <class Result, class Returned, class T, class Count>
  void AddRow(const char* op, const char* dtype, Returned (*kernel)(const T*, Count)) {
    const auto row = [](void* context, const void* data, size_t count, void* result) {
      if (static_cast<size_t>(static_cast<Count>(count)) != count) return TIEBREAK_UNSUPPORTED;
      const auto answer = static_cast<Result>(reinterpret_cast<decltype(kernel)>(context)(
          static_cast<const T*>(data), static_cast<Count>(count)));
      std::memcpy(result, &answer, sizeof answer);
      return TIEBREAK_ANSWERED;
    };
    Add({op, dtype, row, nullptr, nullptr, reinterpret_cast<void*>(kernel)});
  }

  std::string profile_ = "strict";
  std::vector<tiebreak_kernel> kernels_;
};

}  // namespace tiebreak

// Write this once in a plug-in, followed by a body that adds the kernels.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TIEBREAK_PLUGIN(plugin)                            \
  static void TiebreakAddKernels(tiebreak::Plugin&);       \
  extern "C" const tiebreak_plugin* tiebreak_plugin_v1() { \
    static tiebreak::Plugin kernels;                       \
    static const tiebreak_plugin kDescription = [] {       \
      TiebreakAddKernels(kernels);                         \
      return kernels.Describe();                           \
    }();                                                   \
    return &kDescription;                                  \
  }                                                        \
  static void TiebreakAddKernels(tiebreak::Plugin& plugin)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // TIEBREAK_TIEBREAK_H_
