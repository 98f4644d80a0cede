// Declares your kernels. Needs C++17, and no library. tiebreak/check.h tests them where they are,
// and TIEBREAK_PLUGIN makes them a plug-in or a fuzzer:
//
//   TIEBREAK_PLUGIN(plugin) {
//     plugin.Profile("numpy");
//     plugin.Argmax(my_argmax);  // size_t my_argmax(const float*, size_t)
//     plugin.Sort([](int* x, size_t n) { my_sort(x, x + n); }).Length(1, 1 << 20);
//   }
#ifndef TIEBREAK_TIEBREAK_H_
#define TIEBREAK_TIEBREAK_H_

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tiebreak/call.h"
#include "tiebreak/kernel_limits.h"
#include "tiebreak/plugin.h"

// NOLINTBEGIN(modernize-*, readability-redundant-typename): this is C++17.
namespace tiebreak {
inline namespace api {

// A kernel is a function, or a lambda with no `auto` parameter. Each static_assert lists the
// signatures that fit, in which a Count or an Index is any integer type. For 16-bit floats that are
// held in uint16_t or a struct, `dtype` is "f16" or "bf16". Limits chain on to what is returned.
class Plugin {
 public:
  // What the kernels promise: a built-in profile or the path of a profile file.
  void Profile(std::string name) { profile_ = std::move(name); }

  // Over one contiguous row, or over each row of a row-major matrix. Neither is ever empty.
  template <class F, class Type = std::nullptr_t>
  KernelLimits& Argmax(F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::Locating, F>,
                  "Argmax takes Index (const T* x, Count n), or "
                  "void (const T* x, Count rows, Count columns, Index* out)");
    return Declare<detail::Locating>("argmax", std::move(kernel), dtype);
  }
  template <class F, class Type = std::nullptr_t>
  KernelLimits& Argmin(F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::Locating, F>,
                  "Argmin takes Index (const T* x, Count n), or "
                  "void (const T* x, Count rows, Count columns, Index* out)");
    return Declare<detail::Locating>("argmin", std::move(kernel), dtype);
  }
  template <class F, class Type = std::nullptr_t>
  KernelLimits& ReduceMax(F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::Reducing, F>,
                  "ReduceMax takes T (const T* x, Count n), or "
                  "void (const T* x, Count rows, Count columns, T* out)");
    return Declare<detail::Reducing>("reduce_max", std::move(kernel), dtype);
  }
  template <class F, class Type = std::nullptr_t>
  KernelLimits& ReduceMin(F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::Reducing, F>,
                  "ReduceMin takes T (const T* x, Count n), or "
                  "void (const T* x, Count rows, Count columns, T* out)");
    return Declare<detail::Reducing>("reduce_min", std::move(kernel), dtype);
  }

  // Ascending. Where indices or values show the order of equal elements, it must be stable.
  template <class F, class Type = std::nullptr_t>
  KernelLimits& Sort(F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::Sorting, F>,
                  "Sort takes void (T* x, Count n), void (const T* x, Count n, T* out), or "
                  "void (T* keys, V* values, Count n)");
    return Declare<detail::Sorting>("sort", std::move(kernel), dtype);
  }
  template <class F, class Type = std::nullptr_t>
  KernelLimits& Argsort(F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::Argsorting, F>,
                  "Argsort takes void (const T* x, Count n, Index* out)");
    return Declare<detail::Argsorting>("sort", std::move(kernel), dtype);
  }
  // The least k come first, in order. `out` gets only those.
  template <class F, class Type = std::nullptr_t>
  KernelLimits& PartialSort(F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::PartlySorting, F>,
                  "PartialSort takes void (T* x, Count n, Count k), "
                  "void (const T* x, Count n, Count k, T* out), or "
                  "void (T* keys, V* values, Count n, Count k)");
    const bool copies = HasForm<detail::PartlySorting, F>(detail::Form::kCopy);
    return Declare<detail::PartlySorting>(copies ? "top_k" : "partial_sort", std::move(kernel),
                                          dtype, true)
        .Descending(false);
  }
  // As std::nth_element, for k below n. `out` gets all n.
  template <class F, class Type = std::nullptr_t>
  KernelLimits& Select(F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::Selecting, F>,
                  "Select takes void (T* x, Count n, Count k), "
                  "void (const T* x, Count n, Count k, T* out), or "
                  "void (T* keys, V* values, Count n, Count k)");
    return Declare<detail::Selecting>("nth_element", std::move(kernel), dtype, true);
  }
  // The same for positions, as numpy.argpartition.
  template <class F, class Type = std::nullptr_t>
  KernelLimits& Argselect(F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::Argselecting, F>,
                  "Argselect takes void (const T* x, Count n, Count k, Index* out)");
    return Declare<detail::Argselecting>("nth_element", std::move(kernel), dtype, true);
  }
  // The greatest k, in order.
  template <class F, class Type = std::nullptr_t>
  KernelLimits& TopK(F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::Choosing, F>,
                  "TopK takes void (const T* x, Count n, Count k, T* values, Index* indices), "
                  "void (const T* x, Count n, Count k, Index* indices), or "
                  "void (T* x, Count n, Count k)");
    const bool in_place = HasForm<detail::Choosing, F>(detail::Form::kInPlace);
    return Declare<detail::Choosing>(in_place ? "partial_sort" : "top_k", std::move(kernel), dtype,
                                     true)
        .Descending();
  }

  // Any operator. The operands are contiguous unless a Layout says otherwise.
  template <class F, class Type = std::nullptr_t>
  KernelLimits& Add(const std::string& op, F kernel, Type dtype = nullptr) {
    static_assert(kFits<detail::Calling, F>, "Add takes void (const tiebreak::Call<T, Index>&)");
    return Declare<detail::Calling>(op, std::move(kernel), dtype);
  }
  // A kernel that is written to the C interface.
  KernelLimits& Add(const tiebreak_kernel& kernel) {
    KernelLimits& added = New(kernel.op != nullptr ? kernel.op : "");
    added.declared_.dtype = kernel.dtype != nullptr ? kernel.dtype : "";
    added.kernel_ = {std::shared_ptr<void>(kernel.context, [](void*) {}), kernel.row,
                     kernel.tensor};
    return added.Takes(kernel.attributes != nullptr ? kernel.attributes : "");
  }

  // The two versions of the C interface. Each is valid until it is asked for again, or the plug-in
  // changes.
  tiebreak_plugin Describe() const {
    kernels_.clear();
    for (const auto& each : limits_) kernels_.push_back(KernelOf(*each, each->kernel_));
    return {profile_.c_str(), kernels_.size(), kernels_.data()};
  }
  tiebreak_declarations Declarations() const {
    declarations_.clear();
    for (const auto& each : limits_) declarations_.push_back(DeclarationOf(*each));
    return {declarations_.size(), declarations_.data(),
            [] { return detail::LastMessage().c_str(); }};
  }

 private:
  template <template <class> class Family, class F>
  static constexpr bool kFits = Family<detail::Signature<F>>::kFits;

  template <template <class> class Family, class F>
  static constexpr bool HasForm([[maybe_unused]] detail::Form form) {
    if constexpr (kFits<Family, F>) return Family<detail::Signature<F>>::kForm == form;
    return false;
  }

  KernelLimits& New(const std::string& op) {
    limits_.push_back(std::make_unique<KernelLimits>());
    limits_.back()->op_ = op;
    return *limits_.back();
  }

  template <template <class> class Family, class F, class Type>
  KernelLimits& Declare(const std::string& op, [[maybe_unused]] F kernel,
                        [[maybe_unused]] const Type& dtype, bool takes_k = false) {
    KernelLimits& added = New(op);
    if (takes_k) added.Takes("k");
    if constexpr (kFits<Family, F>) {
      using Fitting = Family<detail::Signature<F>>;
      if constexpr (std::is_null_pointer_v<Type>) {
        constexpr const char* kName = detail::TypeName<typename Fitting::Element>();
        static_assert(kName != nullptr,
                      "name the type after the kernel, such as \"f16\" or \"bf16\"");
        added.declared_.dtype = kName;
      } else {
        added.declared_.dtype = dtype;
      }
      added.family_ = &detail::kFamilyTag<Family>;
      added.form_ = Fitting::kForm;
      added.kernel_ = added.Checked<Fitting>("the kernel", std::move(kernel));
      Imply(added, detail::TypeName<typename Fitting::Index>());
    }
    return added;
  }

  // The limits that go with a form.
  static void Imply(KernelLimits& kernel, const char* index_type) {
    using detail::Form;
    const Form form = kernel.form_;
    Value& limits = kernel.implied_;
    if (form == Form::kRow) return;
    limits.At("layout") = "contiguous";
    if (form == Form::kCall) {
      limits.At("index_type") = index_type;
    } else if (form == Form::kMatrix) {
      kernel.Takes("axis").Own("rank", 2).Own("axis", 1).Own("layout", "contiguous");
      limits.At("rows") = Range{1, INT64_MAX};
    } else {
      kernel.Own("rank", 1).Own("layout", "contiguous").Own("valid_only", true);
      if (form == Form::kInPlace || form == Form::kPairs) kernel.InPlace();
      if (index_type != nullptr) kernel.Own("index_dtype", index_type);
      // Without indices, only the signs of zeros and the bits of NaNs would show it.
      if (index_type == nullptr && (kernel.op_ == "sort" || kernel.op_ == "top_k"))
        limits.At("stable") = false;
    }
  }

  static const char* OrNull(const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
  }

  static tiebreak_kernel KernelOf(const KernelLimits& kernel, const detail::Bound& bound) {
    return {kernel.op_.c_str(), OrNull(kernel.declared_.dtype),      bound.row,
            bound.tensor,       kernel.declared_.attributes.c_str(), bound.context.get()};
  }

  // Reductions and kernels in C that have no name share their limits between types.
  Value LimitsOf(const KernelLimits& kernel) const {
    const auto joined = [](const std::string& key) { return key == "values" || key == "shapes"; };
    Value limits = kernel.own_;
    limits.Inherit(kernel.shared_, joined);
    const auto shares = [](const KernelLimits& each) {
      return each.name_.empty() && each.form_ <= detail::Form::kMatrix;
    };
    for (size_t i = limits_.size(); shares(kernel) && i-- > 0;) {
      const KernelLimits& other = *limits_[i];
      if (other.op_ == kernel.op_ && shares(other) &&
          other.declared_.dtype != kernel.declared_.dtype)
        limits.Inherit(other.shared_, joined);
    }
    limits.Inherit(kernel.implied_, joined);
    return limits;
  }

  tiebreak_declaration DeclarationOf(KernelLimits& kernel) const {
    kernel.json_ = LimitsOf(kernel).Json();
    kernel.before_kernel_ = KernelOf(kernel, kernel.before_);
    kernel.reference_kernel_ = KernelOf(kernel, kernel.reference_);
    return {KernelOf(kernel, kernel.kernel_),
            OrNull(kernel.name_),
            (kernel.profile_.empty() ? profile_ : kernel.profile_).c_str(),
            kernel.json_.c_str(),
            kernel.before_.context ? &kernel.before_kernel_ : nullptr,
            kernel.reference_.context ? &kernel.reference_kernel_ : nullptr,
            OrNull(kernel.mistake_)};
  }

  std::string profile_ = "strict";
  std::vector<std::unique_ptr<KernelLimits>> limits_;
  mutable std::vector<tiebreak_kernel> kernels_;
  mutable std::vector<tiebreak_declaration> declarations_;
};

}  // namespace api
}  // namespace tiebreak
// NOLINTEND(modernize-*, readability-redundant-typename)

// Write this once in a plug-in or a fuzzer, followed by a body that adds the kernels.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TIEBREAK_PLUGIN(plugin)                                                          \
  static void TiebreakAddKernels(tiebreak::Plugin&);                                     \
  static const tiebreak::Plugin& TiebreakKernels() {                                     \
    static const tiebreak::Plugin kKernels = [] {                                        \
      tiebreak::Plugin kernels;                                                          \
      TiebreakAddKernels(kernels);                                                       \
      return kernels;                                                                    \
    }();                                                                                 \
    return kKernels;                                                                     \
  }                                                                                      \
  extern "C" const tiebreak_plugin* tiebreak_plugin_v1() {                               \
    static const tiebreak_plugin kDescription = TiebreakKernels().Describe();            \
    return &kDescription;                                                                \
  }                                                                                      \
  extern "C" const tiebreak_declarations* tiebreak_plugin_v2() {                         \
    static const tiebreak_declarations kDeclarations = TiebreakKernels().Declarations(); \
    return &kDeclarations;                                                               \
  }                                                                                      \
  static void TiebreakAddKernels(tiebreak::Plugin& plugin)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // TIEBREAK_TIEBREAK_H_
