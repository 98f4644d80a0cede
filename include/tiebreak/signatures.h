// The signatures that tiebreak::Plugin takes, and how a kernel of each is called. Nothing here is
// for direct use.
//
// A family, such as Sorting, is a template over the signature. Each specialisation is a form.
#ifndef TIEBREAK_SIGNATURES_H_
#define TIEBREAK_SIGNATURES_H_

#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "tiebreak/call.h"

// NOLINTBEGIN(modernize-*, readability-redundant-typename): this is C++17.
namespace tiebreak {
inline namespace api {
namespace detail {

// Only declared, to strip a function or a call operator down to its signature.
template <class R, class... A>
auto Strip(R (*)(A...)) -> R (*)(A...);
template <class R, class C, class... A>
auto Strip(R (C::*)(A...)) -> R (*)(A...);
template <class R, class C, class... A>
auto Strip(R (C::*)(A...) const) -> R (*)(A...);
template <class F>
auto SignatureOf(F kernel, int) -> decltype(Strip(kernel));
template <class F>
auto SignatureOf(const F&, long) -> decltype(Strip(&F::operator()));
void* SignatureOf(...);

// Such as int(const float*, int); void for a generic lambda, or for what cannot be called.
template <class F>
using Signature = std::remove_pointer_t<decltype(SignatureOf(std::declval<F&>(), 0))>;

template <class T>
using Bare = std::remove_cv_t<T>;
template <class... T>
constexpr bool kIntegers = ((std::is_integral_v<T> && !std::is_same_v<Bare<T>, bool>) && ...);
template <class... T>
constexpr bool kWritable = (!std::is_const_v<T> && ...);
template <class In, class Out>
constexpr bool kCopies = std::is_same_v<Bare<In>, Out>;

template <class V>
constexpr bool kPayload = kWritable<V> && TypeName<V>() != nullptr && !std::is_same_v<V, bool>;
template <class V, size_t kSize = sizeof(std::conditional_t<kPayload<V>, V, char>)>
using PayloadBits = std::conditional_t<
    kSize == 1, uint8_t,
    std::conditional_t<kSize == 2, uint16_t, std::conditional_t<kSize == 4, uint32_t, uint64_t>>>;

// What a signature says about the calls that its kernel can take.
enum class Form : uint8_t {
  kRow,
  kMatrix,
  kCall,
  kInPlace,  // This and those after it work on one row, and are called on nothing else.
  kCopy,
  kIndices,
  kPairs,
  kValuesAndIndices,
};

struct Unfit {
  static constexpr bool kFits = false;
};
template <Form kWhich, bool kCondition, class T, class I = void>
struct Fit {
  static constexpr Form kForm = kWhich;
  static constexpr bool kFits = kCondition && std::is_trivially_copyable_v<T>;
  using Element = Bare<T>;
  using Index = I;
};

template <class T>
bool Holds(int64_t count) {
  return count < 0 ||
         static_cast<uint64_t>(count) <= static_cast<uint64_t>(std::numeric_limits<T>::max());
}

// Calls a kernel on the one row that a call has. Its operand and results lose their const and their
// shapes, and a count that its parameter cannot hold is unsupported.
template <class T, class N, class K = N>
class Row {
 public:
  Row(const tiebreak_call& call, const Declared& declared)
      : call_(call), declared_(declared), length_(call.inputs[0].shape[0]) {
    if (declared.Takes("k")) k_ = *call.numbers(&call, "k", nullptr);
  }

  bool Fits() const { return Holds<N>(length_) && Holds<K>(k_); }
  T* x() const { return static_cast<T*>(const_cast<void*>(call_.inputs[0].data)); }
  N n() const { return static_cast<N>(length_); }
  K k() const { return static_cast<K>(k_); }

  // The results have k elements for a top-k, and otherwise n.
  Bare<T>* Values(bool only_k) const { return Next<Bare<T>>(declared_.dtype, only_k); }
  template <class I>
  I* Indices(bool only_k) const {
    return Next<I>(TypeName<I>(), only_k);
  }
  void Skip() const { call_.allocate(&call_, nullptr, 0, nullptr); }

  // Gives `sort` a payload for each element, and the places that those came from as the indices.
  // A payload is its place times an odd number, so that each of its bits is in use.
  template <class V, class Sort>
  void WithPayloads(const Sort& sort) const {
    constexpr uint64_t kFactor = 0x9e3779b97f4a7c15;
    constexpr uint64_t kInverse = 0xf1de83e19937733d;
    static_assert(kFactor * kInverse == 1);
    auto* const indices = Indices<PayloadBits<V>>(false);
    for (int64_t i = 0; i < length_; ++i)
      indices[i] = static_cast<PayloadBits<V>>(static_cast<uint64_t>(i) * kFactor);
    // The barriers keep the compiler from reordering accesses under the two types.
    __asm__ volatile("" ::: "memory");
    sort(reinterpret_cast<V*>(indices));
    __asm__ volatile("" ::: "memory");
    for (int64_t i = 0; i < length_; ++i)
      indices[i] = static_cast<PayloadBits<V>>(indices[i] * kInverse);
  }

 private:
  template <class U>
  U* Next(const std::string& dtype, bool only_k) const {
    return static_cast<U*>(call_.allocate(&call_, dtype.c_str(), 1, only_k ? &k_ : &length_));
  }

  const tiebreak_call& call_;
  const Declared& declared_;
  int64_t length_;
  int64_t k_ = 0;
};

template <class T, class N, class K = N>
struct OnRow {
  using Buffers = Row<T, N, K>;
};

template <class S>
struct Locating : Unfit {};
template <class I, class T, class N>
struct Locating<I(T*, N)> : Fit<Form::kRow, kIntegers<I, N>, T> {
  using Count = N;
  using Answer = int64_t;
};
template <class R, class T, class M, class N, class I>
struct Locating<R(T*, M, N, I*)> : Fit<Form::kMatrix, kIntegers<M, N, I> && kWritable<I>, T> {
  template <class F>
  static bool Run(F& kernel, const Call<Bare<T>>& call) {
    const auto x = call.Data();
    const int64_t rows = x.shape(0);
    if (!Holds<M>(rows) || !Holds<N>(x.shape(1)) || !Holds<I>(x.shape(1) - 1)) return false;
    I* const found = call.template Scratch<I>({rows}).data();
    kernel(const_cast<T*>(x.data()), static_cast<M>(rows), static_cast<N>(x.shape(1)), found);
    int64_t* const wide = call.IndexResult({rows}).data();
    for (int64_t row = 0; row < rows; ++row) wide[row] = static_cast<int64_t>(found[row]);
    return true;
  }
};

template <class S>
struct Reducing : Unfit {};
template <class R, class T, class N>
struct Reducing<R(T*, N)> : Fit<Form::kRow, kIntegers<N> && kCopies<T, R>, T> {
  using Count = N;
  using Answer = R;
};
template <class R, class T, class M, class N, class U>
struct Reducing<R(T*, M, N, U*)> : Fit<Form::kMatrix, kIntegers<M, N> && kCopies<T, U>, T> {
  template <class F>
  static bool Run(F& kernel, const Call<U>& call) {
    const auto x = call.Data();
    if (!Holds<M>(x.shape(0)) || !Holds<N>(x.shape(1))) return false;
    kernel(const_cast<T*>(x.data()), static_cast<M>(x.shape(0)), static_cast<N>(x.shape(1)),
           call.Result({x.shape(0)}).data());
    return true;
  }
};

template <class S>
struct Sorting : Unfit {};
template <class R, class T, class N>
struct Sorting<R(T*, N)> : Fit<Form::kInPlace, kWritable<T> && kIntegers<N>, T>, OnRow<T, N> {
  template <class F>
  static void Run(F& kernel, const Row<T, N>& row) {
    kernel(row.x(), row.n());
    row.Skip();
  }
};
template <class R, class T, class N, class U>
struct Sorting<R(T*, N, U*)> : Fit<Form::kCopy, kIntegers<N> && kCopies<T, U>, T>, OnRow<T, N> {
  template <class F>
  static void Run(F& kernel, const Row<T, N>& row) {
    kernel(row.x(), row.n(), row.Values(false));
    row.Skip();
  }
};
template <class R, class T, class V, class N>
struct Sorting<R(T*, V*, N)>
    : Fit<Form::kPairs, kWritable<T> && kPayload<V> && kIntegers<N>, T, PayloadBits<V>>,
      OnRow<T, N> {
  template <class F>
  static void Run(F& kernel, const Row<T, N>& row) {
    row.template WithPayloads<V>([&](V* values) { kernel(row.x(), values, row.n()); });
  }
};
// Three pointers would otherwise match both of those.
template <class R, class T, class U, class V>
struct Sorting<R(T*, U*, V*)> : Unfit {};

template <class S>
struct Argsorting : Unfit {};
template <class R, class T, class N, class I>
struct Argsorting<R(T*, N, I*)> : Fit<Form::kIndices, kIntegers<N, I> && kWritable<I>, T, I>,
                                  OnRow<T, N> {
  template <class F>
  static void Run(F& kernel, const Row<T, N>& row) {
    row.Skip();
    kernel(row.x(), row.n(), row.template Indices<I>(false));
  }
};

// A partial sort that copies gives k elements, and a select gives all n.
template <bool kOnlyK, class S>
struct Partitioning : Unfit {};
template <bool kOnlyK, class R, class T, class N, class K>
struct Partitioning<kOnlyK, R(T*, N, K)> : Fit<Form::kInPlace, kWritable<T> && kIntegers<N, K>, T>,
                                           OnRow<T, N, K> {
  template <class F>
  static void Run(F& kernel, const Row<T, N, K>& row) {
    // A select that returns the element is judged on that too.
    if constexpr (!kOnlyK && std::is_same_v<R, T>) {
      const T chosen = kernel(row.x(), row.n(), row.k());
      std::memcpy(row.x() + row.k(), &chosen, sizeof chosen);
    } else {
      kernel(row.x(), row.n(), row.k());
    }
    row.Skip();
  }
};
template <bool kOnlyK, class R, class T, class N, class K, class U>
struct Partitioning<kOnlyK, R(T*, N, K, U*)>
    : Fit<Form::kCopy, kIntegers<N, K> && kCopies<T, U>, T>, OnRow<T, N, K> {
  template <class F>
  static void Run(F& kernel, const Row<T, N, K>& row) {
    kernel(row.x(), row.n(), row.k(), row.Values(kOnlyK));
    row.Skip();
  }
};
template <bool kOnlyK, class R, class T, class V, class N, class K>
struct Partitioning<kOnlyK, R(T*, V*, N, K)>
    : Fit<Form::kPairs, kWritable<T> && kPayload<V> && kIntegers<N, K>, T, PayloadBits<V>>,
      OnRow<T, N, K> {
  template <class F>
  static void Run(F& kernel, const Row<T, N, K>& row) {
    row.template WithPayloads<V>([&](V* values) { kernel(row.x(), values, row.n(), row.k()); });
  }
};
template <bool kOnlyK, class R, class T, class V, class N, class U>
struct Partitioning<kOnlyK, R(T*, V*, N, U*)> : Unfit {};
template <class S>
using PartlySorting = Partitioning<true, S>;
template <class S>
using Selecting = Partitioning<false, S>;

template <class S>
struct Argselecting : Unfit {};
template <class R, class T, class N, class K, class I>
struct Argselecting<R(T*, N, K, I*)>
    : Fit<Form::kIndices, kIntegers<N, K, I> && kWritable<I>, T, I>, OnRow<T, N, K> {
  template <class F>
  static void Run(F& kernel, const Row<T, N, K>& row) {
    row.Skip();
    kernel(row.x(), row.n(), row.k(), row.template Indices<I>(false));
  }
};

template <class S>
struct Choosing : Unfit {};
template <class R, class T, class N, class K>
struct Choosing<R(T*, N, K)> : PartlySorting<R(T*, N, K)> {};
template <class R, class T, class N, class K, class I>
struct Choosing<R(T*, N, K, I*)> : Fit<Form::kIndices, kIntegers<N, K, I> && kWritable<I>, T, I>,
                                   OnRow<T, N, K> {
  template <class F>
  static void Run(F& kernel, const Row<T, N, K>& row) {
    row.Skip();
    kernel(row.x(), row.n(), row.k(), row.template Indices<I>(true));
  }
};
template <class R, class T, class N, class K, class U, class I>
struct Choosing<R(T*, N, K, U*, I*)>
    : Fit<Form::kValuesAndIndices, kIntegers<N, K, I> && kCopies<T, U> && kWritable<I>, T, I>,
      OnRow<T, N, K> {
  template <class F>
  static void Run(F& kernel, const Row<T, N, K>& row) {
    U* const values = row.Values(true);
    kernel(row.x(), row.n(), row.k(), values, row.template Indices<I>(true));
  }
};

template <class S>
struct Calling : Unfit {};
template <class T, class I>
struct Calling<void(Call<T, I>)> : Fit<Form::kCall, kIntegers<I>, T, I> {};
template <class T, class I>
struct Calling<void(Call<T, I>&)> : Calling<void(Call<T, I>)> {};
template <class T, class I>
struct Calling<void(const Call<T, I>&)> : Calling<void(Call<T, I>)> {};

// A function of one element, for Before.
template <class S>
struct Mapping : Unfit {};
template <class U, class T>
struct Mapping<U(T)>
    : Fit<Form::kMatrix, std::is_trivially_copyable_v<U>, std::remove_reference_t<T>> {
  template <class F>
  static bool Run(F& map, const Call<Bare<std::remove_reference_t<T>>>& call) {
    const auto x = call.Data();
    U* mapped = nullptr;
    if constexpr (std::is_same_v<U, Bare<std::remove_reference_t<T>>>) {
      mapped = call.Result(x.shape()).data();
    } else {
      mapped = call.template Result<U>(x.shape()).data();
    }
    for (int64_t i = 0; i < x.size(); ++i) mapped[i] = map(x[i]);
    return true;
  }
};

// Its address stands for the family.
template <template <class> class Family>
inline constexpr char kFamilyTag = 0;

inline std::string& LastMessage() {
  thread_local std::string message;
  return message;
}

// No exception may pass through C. `run` returns false for a call that is too large.
template <class Run>
tiebreak_status Guarded(const Run& run) {
  const auto give = [](tiebreak_status status, const char* message) {
    LastMessage() = message;
    return status;
  };
#ifdef __cpp_exceptions
  try {
    if (run()) return TIEBREAK_ANSWERED;
  } catch (const Mistake& error) {
    return give(TIEBREAK_MISTAKE, error.what());
  } catch (const Unsupported& error) {
    return give(TIEBREAK_UNSUPPORTED, error.what());
  } catch (const std::exception& error) {
    return give(TIEBREAK_REFUSED, error.what());
  } catch (...) {
    return give(TIEBREAK_REFUSED, "it threw an exception");
  }
#else
  if (run()) return TIEBREAK_ANSWERED;
#endif
  return give(TIEBREAK_UNSUPPORTED, "a count that does not fit its parameter");
}

// A kernel as the C interface calls it.
struct Bound {
  std::shared_ptr<void> context;
  decltype(tiebreak_kernel::row) row = nullptr;
  decltype(tiebreak_kernel::tensor) tensor = nullptr;
};

// `declared` must outlive the result.
template <class Fitting, class F>
Bound Bind(F kernel, const Declared& declared) {
  struct Context {
    F kernel;
    const Declared& declared;
  };
  using T = typename Fitting::Element;
  Bound bound{std::shared_ptr<void>(new Context{std::move(kernel), declared})};
  if constexpr (Fitting::kForm == Form::kRow) {
    bound.row = [](void* context, const void* data, size_t count, void* result) {
      return Guarded([&] {
        using Count = typename Fitting::Count;
        if (!Holds<Count>(static_cast<int64_t>(count))) return false;
        const auto answer =
            static_cast<typename Fitting::Answer>(static_cast<Context*>(context)->kernel(
                static_cast<T*>(const_cast<void*>(data)), static_cast<Count>(count)));
        std::memcpy(result, &answer, sizeof answer);
        return true;
      });
    };
  } else {
    bound.tensor = [](void* context, const tiebreak_call* call) {
      Context& own = *static_cast<Context*>(context);
      return Guarded([&] {
        if constexpr (Fitting::kForm == Form::kMatrix) {
          return Fitting::Run(own.kernel, {*call, own.declared});
        } else if constexpr (Fitting::kForm == Form::kCall) {
          Call<T, typename Fitting::Index> typed(*call, own.declared);
          own.kernel(typed);
          return true;
        } else {
          const typename Fitting::Buffers row(*call, own.declared);
          if (row.Fits()) Fitting::Run(own.kernel, row);
          return row.Fits();
        }
      });
    };
  }
  return bound;
}

}  // namespace detail
}  // namespace api
}  // namespace tiebreak
// NOLINTEND(modernize-*, readability-redundant-typename)

#endif  // TIEBREAK_SIGNATURES_H_
