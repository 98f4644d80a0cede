// Times tiebreak::Check on right kernels from the standard library. Prints a line for each.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "tiebreak/check.h"

namespace {

using Declare = std::function<void(tiebreak::Plugin&)>;

constexpr auto kBelow = [](auto a, auto b) { return !std::isnan(a) && (std::isnan(b) || a < b); };

template <class T>
size_t Argmax(const T* x, size_t n) {
  return std::max_element(x, x + n, kBelow) - x;
}

void Argsort(const float* x, size_t n, uint32_t* out) {
  std::generate_n(out, n, [next = 0U]() mutable { return next++; });
  std::stable_sort(out, out + n, [&](uint32_t a, uint32_t b) { return kBelow(x[a], x[b]); });
}

void TopK(const float* x, size_t n, size_t k, uint32_t* out) {
  std::vector<uint32_t> order(n);
  std::ranges::generate(order, [next = 0U]() mutable { return next++; });
  std::partial_sort_copy(order.begin(), order.end(), out, out + k, [&](uint32_t a, uint32_t b) {
    return kBelow(x[b], x[a]) || (!kBelow(x[a], x[b]) && a < b);
  });
}

// The median of three runs.
double Seconds(const Declare& declare, const tiebreak::Options& options = {}) {
  tiebreak::Plugin plugin;
  declare(plugin);
  std::array<double, 3> seconds{};
  for (double& each : seconds) {
    const auto start = std::chrono::steady_clock::now();
    const tiebreak::Result result = tiebreak::Check(plugin, options);
    each = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (result.ok) continue;
    std::fputs(result.text.c_str(), stderr);
    std::exit(1);
  }
  std::ranges::sort(seconds);
  return seconds[1];
}

}  // namespace

int main() {
  const std::vector<std::pair<const char*, Declare>> kernels{
      {"argmax of i8", [](auto& plugin) { plugin.Argmax(Argmax<int8_t>); }},
      {"argmax of i32", [](auto& plugin) { plugin.Argmax(Argmax<int32_t>); }},
      {"argmax of f32", [](auto& plugin) { plugin.Argmax(Argmax<float>); }},
      {"argmax of f64", [](auto& plugin) { plugin.Argmax(Argmax<double>); }},
      {"max of f32",
       [](auto& plugin) {
         plugin.ReduceMax([](const float* x, size_t n) { return x[Argmax(x, n)]; });
       }},
      {"top-k of f32", [](auto& plugin) { plugin.TopK(TopK); }},
      {"partial sort of f32",
       [](auto& plugin) {
         plugin.PartialSort(
             [](float* x, size_t n, size_t k) { std::partial_sort(x, x + k, x + n, kBelow); });
       }},
      {"select of f32",
       [](auto& plugin) {
         plugin.Select(
             [](float* x, size_t n, size_t k) { std::nth_element(x, x + k, x + n, kBelow); });
       }},
      {"sort of f32",
       [](auto& plugin) { plugin.Sort([](float* x, size_t n) { std::sort(x, x + n, kBelow); }); }},
      {"argsort of f32", [](auto& plugin) { plugin.Argsort(Argsort); }},
  };
  for (const auto& [name, declare] : kernels)
    std::printf("default Check, %s: %.2f s\n", name, Seconds(declare));

  constexpr int64_t kCases = 100'000;
  const Declare small = [](auto& plugin) { plugin.Argmax(Argmax<float>).Length(1, 64); };
  std::printf("Check of argmax on rows of up to 64: %.0f cases/s\n",
              kCases / Seconds(small, {.cases = kCases}));
}
