// Makes a plug-in of your kernels. Needs C++17, and no library.
//
//   TIEBREAK_PLUGIN(plugin) {
//     plugin.Profile("numpy");
//     plugin.Argmax(my_argmax);  // size_t my_argmax(const float*, size_t)
//     plugin.Argmin(my_argmin).Length(64, 1 << 20, 64);  // void my_argmin(const float*, int, int,
//     int*)
//   }
#ifndef TIEBREAK_TIEBREAK_H_
#define TIEBREAK_TIEBREAK_H_

#include <cstring>
#include <limits>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tiebreak/kernel_limits.h"
#include "tiebreak/plugin.h"

namespace tiebreak {

class Plugin {
 public:
  // What the kernels promise: a built-in profile or the path of a profile file.
  void Profile(std::string name) { profile_ = std::move(name); }

  // Each takes a kernel over one contiguous row, which is never empty. Call it once for each type.
  // For 16-bit floats held in uint16_t or a struct, name the type: "f16" or "bf16". What they
  // return limits the operator, in all its types.
  template <class Index, class T, class Count>
  KernelLimits& Argmax(Index (*kernel)(const T*, Count), const char* dtype = TypeName<T>()) {
    return AddRow<int64_t>("argmax", dtype, kernel);
  }
  template <class Index, class T, class Count>
  KernelLimits& Argmin(Index (*kernel)(const T*, Count), const char* dtype = TypeName<T>()) {
    return AddRow<int64_t>("argmin", dtype, kernel);
  }
  template <class T, class Count>
  KernelLimits& ReduceMax(T (*kernel)(const T*, Count), const char* dtype = TypeName<T>()) {
    return AddRow<T>("reduce_max", dtype, kernel);
  }
  template <class T, class Count>
  KernelLimits& ReduceMin(T (*kernel)(const T*, Count), const char* dtype = TypeName<T>()) {
    return AddRow<T>("reduce_min", dtype, kernel);
  }

  // The same for a kernel over a row-major matrix, which is never empty. Its parameters are the
  // matrix, the number of rows, the number of columns, and room for one result for each row.
  template <class T, class Rows, class Columns, class Index>
  KernelLimits& Argmax(void (*kernel)(const T*, Rows, Columns, Index*),
                       const char* dtype = TypeName<T>()) {
    return AddMatrix<true>("argmax", dtype, kernel);
  }
  template <class T, class Rows, class Columns, class Index>
  KernelLimits& Argmin(void (*kernel)(const T*, Rows, Columns, Index*),
                       const char* dtype = TypeName<T>()) {
    return AddMatrix<true>("argmin", dtype, kernel);
  }
  template <class T, class Rows, class Columns>
  KernelLimits& ReduceMax(void (*kernel)(const T*, Rows, Columns, T*),
                          const char* dtype = TypeName<T>()) {
    return AddMatrix<false>("reduce_max", dtype, kernel);
  }
  template <class T, class Rows, class Columns>
  KernelLimits& ReduceMin(void (*kernel)(const T*, Rows, Columns, T*),
                          const char* dtype = TypeName<T>()) {
    return AddMatrix<false>("reduce_min", dtype, kernel);
  }

  // Any operator, over whole tensors; see tiebreak/plugin.h.
  KernelLimits& Add(const tiebreak_kernel& kernel) {
    kernels_.push_back(kernel);
    return limits_[kernel.op != nullptr ? kernel.op : ""];
  }

  tiebreak_plugin Describe() const { return {profile_.c_str(), kernels_.size(), kernels_.data()}; }
  const char* DescribeLimits(const char* op) { return limits_[op].Describe(); }

 private:
  template <class T>
  static const char* TypeName() {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "name the type: \"f16\" or \"bf16\"");
    const char* const kind = std::is_floating_point_v<T> ? "f" : std::is_signed_v<T> ? "i" : "u";
    static const std::string kName = kind + std::to_string(8 * sizeof(T));
    return std::is_same_v<T, bool> ? "bool" : kName.c_str();
  }

  template <class Result, class Returned, class T, class Count>
  KernelLimits& AddRow(const char* op, const char* dtype, Returned (*kernel)(const T*, Count)) {
    const auto row = [](void* context, const void* data, size_t count, void* result) {
      if (static_cast<size_t>(static_cast<Count>(count)) != count) return TIEBREAK_UNSUPPORTED;
      const auto answer = static_cast<Result>(reinterpret_cast<decltype(kernel)>(context)(
          static_cast<const T*>(data), static_cast<Count>(count)));
      std::memcpy(result, &answer, sizeof answer);
      return TIEBREAK_ANSWERED;
    };
    return Add({op, dtype, row, nullptr, nullptr, reinterpret_cast<void*>(kernel)});
  }

  template <class T>
  static bool Holds(int64_t count) {
    return static_cast<uint64_t>(count) <= static_cast<uint64_t>(std::numeric_limits<T>::max());
  }

  template <bool kIndices, class T, class Rows, class Columns, class Out>
  KernelLimits& AddMatrix(const char* op, const char* dtype,
                          void (*kernel)(const T*, Rows, Columns, Out*)) {
    const auto tensor = [](void* context, const tiebreak_call* call) {
      const tiebreak_tensor& x = call->inputs[0];
      const int64_t rows = x.shape[0];
      const int64_t columns = x.shape[1];
      if (!Holds<Rows>(rows) || !Holds<Columns>(columns)) return TIEBREAK_UNSUPPORTED;
      const char* type = x.dtype;
      if constexpr (kIndices) {
        if (!Holds<Out>(columns - 1)) return TIEBREAK_UNSUPPORTED;
        type = TypeName<Out>();
      }
      // The kernel writes to memory of the host's, where a stray write is caught.
      auto* const out = static_cast<Out*>(call->allocate(call, type, 1, &rows));
      reinterpret_cast<decltype(kernel)>(context)(static_cast<const T*>(x.data),
                                                  static_cast<Rows>(rows),
                                                  static_cast<Columns>(columns), out);
      if constexpr (kIndices) {
        auto* const wide = static_cast<int64_t*>(call->allocate(call, "i64", 1, &rows));
        for (int64_t row = 0; row < rows; ++row) wide[row] = static_cast<int64_t>(out[row]);
      }
      return TIEBREAK_ANSWERED;
    };
    return Add({op, dtype, nullptr, tensor, "axis", reinterpret_cast<void*>(kernel)}).ForMatrices();
  }

  std::string profile_ = "strict";
  std::vector<tiebreak_kernel> kernels_;
  std::map<std::string, KernelLimits> limits_;
};

#ifdef __FLT16_MAX__
template <>
inline const char* Plugin::TypeName<_Float16>() {
  return "f16";
}
#endif
#ifdef __BFLT16_MAX__
template <>
inline const char* Plugin::TypeName<__bf16>() {
  return "bf16";
}
#endif

}  // namespace tiebreak

// Write this once in a plug-in, followed by a body that adds the kernels.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TIEBREAK_PLUGIN(plugin)                               \
  static void TiebreakAddKernels(tiebreak::Plugin&);          \
  static tiebreak::Plugin& TiebreakKernels() {                \
    static tiebreak::Plugin kernels;                          \
    return kernels;                                           \
  }                                                           \
  extern "C" const char* tiebreak_limits_v1(const char* op) { \
    return TiebreakKernels().DescribeLimits(op);              \
  }                                                           \
  extern "C" const tiebreak_plugin* tiebreak_plugin_v1() {    \
    static const tiebreak_plugin kDescription = [] {          \
      TiebreakAddKernels(TiebreakKernels());                  \
      return TiebreakKernels().Describe();                    \
    }();                                                      \
    return &kDescription;                                     \
  }                                                           \
  static void TiebreakAddKernels(tiebreak::Plugin& plugin)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // TIEBREAK_TIEBREAK_H_
