// OpenBLAS's searches for the greatest and the least element, with any positive increment.
#include <cblas.h>
#include <tiebreak/check.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <iostream>
#include <string>
#include <type_traits>

// These have only a Fortran interface.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
float smax_(const int*, const float*, const int*);
float smin_(const int*, const float*, const int*);
double dmax_(const int*, const double*, const int*);
double dmin_(const int*, const double*, const int*);
}
// NOLINTEND(readability-identifier-naming)

namespace {

template <class T, T (*Routine)(const int*, const T*, const int*)>
T ByValue(int n, const T* x, int increment) {
  return Routine(&n, x, &increment);
}

// Complex numbers whose |re| + |im| is exactly |x|. Those between them would win.
template <class T>
const T* AsComplex(const tiebreak::Call<T>& call, int n, int increment, bool greatest) {
  const auto x = call.Data();
  const auto parts = call.template Scratch<T>({(n - 1) * increment + 1, 2});
  std::fill_n(parts.data(), parts.size(), greatest ? INFINITY : 0);
  for (int i = 0; i < n; ++i) {
    const T value = x.data()[i * x.stride(0)];
    const T real = i % 3 == 0 || !std::isfinite(value) ? 0 : value / (i % 3);
    parts(i * increment, 0) = -real;
    parts(i * increment, 1) = value - real;
  }
  return parts.data();
}

// `Element` is void for complex numbers.
template <class T, class Answer, class Element>
void Check(const std::string& name, Answer (*routine)(int, const Element*, int)) {
  const bool greatest = name.ends_with("max");
  const auto search = [=](const tiebreak::Call<T>& call) {
    const auto x = call.Data();
    const int n = x.size();
    int increment = n == 1 ? 1 : x.stride(0);
    const T* data = x.data();
    if constexpr (std::is_void_v<Element>) {
      increment = std::min(increment, 3);
      data = AsComplex(call, n, increment, greatest);
    }
    if constexpr (std::is_integral_v<Answer>) {
      call.IndexResult({})() = routine(n, data, increment);
    } else {
      call.Result({})() = routine(n, data, increment);
    }
  };
  const std::string op = std::is_integral_v<Answer> ? "arg" : "reduce_";
  tiebreak::Plugin plugin;
  auto& limits = plugin.Add(op + (greatest ? "max" : "min"), search);
  limits.Profile("blas.json").Rank(1).Length(1, 20'000).Layout("non-overlapping");
  if (name[name.size() - 4] == 'a') limits.Before([](T x) { return std::abs(x); });
  const tiebreak::Result result = tiebreak::Check(plugin, {.known = "known.json", .name = name});
  std::cout << result.text << std::flush;
  CHECK(result.ok);
}

}  // namespace

#define ROUTINE(name) #name, cblas_##name

TEST_CASE("The index of a magnitude") {
  Check<float>(ROUTINE(isamax));
  Check<float>(ROUTINE(isamin));
  Check<double>(ROUTINE(idamax));
  Check<double>(ROUTINE(idamin));
  Check<float>(ROUTINE(icamax));
  Check<float>(ROUTINE(icamin));
  Check<double>(ROUTINE(izamax));
  Check<double>(ROUTINE(izamin));
}

TEST_CASE("The index of a value") {
  Check<float>(ROUTINE(ismax));
  Check<float>(ROUTINE(ismin));
  Check<double>(ROUTINE(idmax));
  Check<double>(ROUTINE(idmin));
}

TEST_CASE("A magnitude") {
  Check<float>(ROUTINE(samax));
  Check<float>(ROUTINE(samin));
  Check<double>(ROUTINE(damax));
  Check<double>(ROUTINE(damin));
  Check<float>(ROUTINE(scamax));
  Check<float>(ROUTINE(scamin));
  Check<double>(ROUTINE(dzamax));
  Check<double>(ROUTINE(dzamin));
}

TEST_CASE("A value") {
  Check<float>("smax", ByValue<float, smax_>);
  Check<float>("smin", ByValue<float, smin_>);
  Check<double>("dmax", ByValue<double, dmax_>);
  Check<double>("dmin", ByValue<double, dmin_>);
}
