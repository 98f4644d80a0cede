// What is declared of one kernel; docs/python.md says what each limit means. A mistake is reported
// when the kernel is tested.
#ifndef TIEBREAK_KERNEL_LIMITS_H_
#define TIEBREAK_KERNEL_LIMITS_H_

#include <cstdint>
#include <string>
#include <utility>

#include "tiebreak/signatures.h"
#include "tiebreak/value.h"

// NOLINTBEGIN(modernize-*, readability-redundant-typename): this is C++17.
namespace tiebreak {
inline namespace api {

class KernelLimits {
 public:
  KernelLimits() = default;
  KernelLimits(const KernelLimits&) = delete;
  KernelLimits& operator=(const KernelLimits&) = delete;

  // Findings and known-findings files call the kernel by this.
  KernelLimits& Name(std::string name) {
    name_ = std::move(name);
    return *this;
  }
  // In place of the plug-in's.
  KernelLimits& Profile(std::string name) {
    profile_ = std::move(name);
    return *this;
  }

  // Each takes a number, a Range, a list of those, or the ends and the step of a range.
  KernelLimits& Length(Value numbers) { return Share("length", std::move(numbers)); }
  KernelLimits& Length(int64_t first, int64_t last, int64_t step = 1) {
    return Length(Range{first, last, step});
  }
  KernelLimits& Rows(Value numbers) { return Share("rows", std::move(numbers)); }
  KernelLimits& Rows(int64_t first, int64_t last, int64_t step = 1) {
    return Rows(Range{first, last, step});
  }
  // These take all but the last of those.
  KernelLimits& Rank(Value numbers) { return Share("rank", std::move(numbers)); }
  KernelLimits& IndexRank(Value numbers) { return Share("index_rank", std::move(numbers)); }
  KernelLimits& Axis(Value numbers) { return Attribute("axis", std::move(numbers)); }
  // A shape of the first operand that is always tried. Call it once for each.
  KernelLimits& Shape(Value extents) {
    shared_.At("shapes").Append(std::move(extents));
    return *this;
  }
  KernelLimits& MaxElements(int64_t count) { return Share("max_elements", count); }
  // "per-graph" or "per-shape".
  KernelLimits& Compiles(const std::string& when) { return Share("compiles", when); }

  // Of every operand, or after that of the one named.
  KernelLimits& Layout(const std::string& name) { return Share("layout", layout_ = name); }
  KernelLimits& Layout(const std::string& operand, const std::string& name) {
    shared_.At("layout").At("*") = layout_;
    shared_.At("layout").At(operand) = name;
    return *this;
  }
  // Each buffer starts at a multiple of `bytes`, or without that on a page.
  KernelLimits& Aligned() { return Share("aligned", true); }
  KernelLimits& Aligned(size_t bytes) { return Own("aligned", bytes); }
  // That many bytes after each buffer may be read, though not used or written.
  KernelLimits& MayReadPast(size_t bytes) { return Own("may_read_past", bytes); }
  // For a kernel that takes a Call.
  KernelLimits& InPlace() {
    declared_.in_place = true;
    return Own("in_place", true);
  }

  // Kinds of value to leave out, such as "nan inf".
  KernelLimits& Without(const std::string& kinds) {
    ForEachWord(kinds, [&](const std::string& kind) { shared_.At("values").Append(kind); });
    return *this;
  }
  KernelLimits& ValueRange(Value low, Value high) {
    return Share("value_range", {std::move(low), std::move(high)});
  }
  KernelLimits& ValidOnly() { return Share("valid_only", true); }
  // Whether calls have an optional operand: true, false or {true, false}.
  KernelLimits& Operand(const std::string& name, Value present) {
    return Own(name, std::move(present));
  }
  // For a last operand that may have a type of its own, such as a bias.
  KernelLimits& LastOperandType(const std::string& dtype) { return Own("last_type", dtype); }

  // An attribute's one value, or a list of its values: 8, {1, 2, 8}, "last", false or 0.5.
  KernelLimits& Attribute(const std::string& name, Value values) {
    if (form_ == detail::Form::kCall) Takes(name);
    return Share(name, std::move(values));
  }
  KernelLimits& Attribute(const std::string& name, int64_t first, int64_t last, int64_t step = 1) {
    return Attribute(name, Range{first, last, step});
  }
  KernelLimits& Flag(const std::string& name, bool only) { return Attribute(name, only); }
  // For a kernel that takes a Call: attributes that it reads, whatever their values.
  KernelLimits& Takes(const std::string& attributes) {
    declared_.attributes.append(1, ' ').append(attributes);
    return *this;
  }

  // For any kind of sort or top-k: whether the greatest come first.
  KernelLimits& Descending(bool descending = true) {
    return Own(op_ == "top_k" ? "largest" : "descending", descending);
  }
  // For a sort or a top-k: whether the lower index comes first among equal elements.
  KernelLimits& Stable(bool stable = true) { return Own("stable", stable); }

  // The kernel computes the operator of what `change` makes of the operands. That is a function of
  // one element of the first, or takes a Call and gives the new operands as its results.
  template <class F>
  KernelLimits& Before(F change) {
    using Whole = detail::Calling<detail::Signature<F>>;
    using Fitting = std::conditional_t<Whole::kFits, Whole, detail::Mapping<detail::Signature<F>>>;
    static_assert(Fitting::kFits, "Before takes U (T element), or void (const tiebreak::Call<T>&)");
    if constexpr (Fitting::kFits) before_ = Checked<Fitting>("Before", std::move(change));
    return *this;
  }

  // The kernel must give what `reference` does, which has the same signature.
  template <class F>
  KernelLimits& Reference(F reference) {
    using namespace detail;
    return ReferenceAmong<Locating, Reducing, Sorting, Argsorting, PartlySorting, Selecting,
                          Argselecting, Choosing, Calling>(reference);
  }

 private:
  friend class Plugin;

  template <class Use>
  static void ForEachWord(const std::string& text, const Use& use) {
    for (size_t end = 0, start = 0;
         (start = text.find_first_not_of(" ,\t\n", end)) < text.size();) {
      end = text.find_first_of(" ,\t\n", start);
      use(text.substr(start, end - start));
    }
  }

  KernelLimits& Share(const std::string& key, Value value) {
    shared_.At(key) = std::move(value);
    return *this;
  }
  KernelLimits& Own(const std::string& key, Value value) {
    own_.At(key) = std::move(value);
    return *this;
  }

  template <class Fitting, class F>
  detail::Bound Checked(const std::string& what, F function) {
    using T = typename Fitting::Element;
    constexpr const char* kNamed = detail::TypeName<T>();
    const std::string& dtype = declared_.dtype;
    // An integer type or a struct may hold the bits of any other.
    const bool bits =
        kNamed == nullptr || (std::is_integral_v<T> && dtype[0] != 'i' && dtype[0] != 'u');
    if (bits ? sizeof(T) != detail::TypeSize(dtype) : dtype != kNamed)
      mistake_ = what + " does not take elements of " + dtype;
    return detail::Bind<Fitting>(std::move(function), declared_);
  }

  template <template <class> class... Families, class F>
  KernelLimits& ReferenceAmong(F& reference) {
    static_assert((Families<detail::Signature<F>>::kFits || ...),
                  "Reference takes a function with the signature of the kernel");
    if (!(ReferenceIn<Families>(reference) || ...))
      mistake_ = "Reference takes a function with the signature of the kernel";
    return *this;
  }
  template <template <class> class Family, class F>
  bool ReferenceIn([[maybe_unused]] F& reference) {
    using Fitting = Family<detail::Signature<F>>;
    if constexpr (Fitting::kFits) {
      if (family_ != &detail::kFamilyTag<Family> || form_ != Fitting::kForm) return false;
      reference_ = Checked<Fitting>("Reference", std::move(reference));
    }
    return Fitting::kFits;
  }

  std::string op_;
  std::string name_;
  std::string profile_;
  std::string mistake_;
  std::string layout_ = "contiguous";
  detail::Declared declared_;
  const char* family_ = nullptr;
  detail::Form form_ = detail::Form::kRow;
  detail::Bound kernel_;
  detail::Bound before_;
  detail::Bound reference_;
  Value own_;
  Value shared_;   // See Plugin::LimitsOf.
  Value implied_;  // By the signature, unless the others say otherwise.

  // What the C interface points into.
  std::string json_;
  tiebreak_kernel before_kernel_{};
  tiebreak_kernel reference_kernel_{};
};

}  // namespace api
}  // namespace tiebreak
// NOLINTEND(modernize-*, readability-redundant-typename)

#endif  // TIEBREAK_KERNEL_LIMITS_H_
