// The kernels under test, and their declarations.
#pragma once

#include <tiebreak/tiebreak.h>

#include <algorithm>
#include <cmath>

inline size_t argmax_plain(const float* x, size_t n) {
  const float* const nan = std::find_if(x, x + n, [](float value) { return std::isnan(value); });
  return (nan < x + n ? nan : std::max_element(x, x + n)) - x;
}

#ifdef __aarch64__
#include <arm_neon.h>

// FMAX passes a NaN on, so one pass gives the value to look for.
inline size_t argmax_neon(const float* x, size_t n) {
  if (n < 4) return argmax_plain(x, n);
  float32x4_t lanes = vld1q_f32(x + n - 4);
  for (size_t i = 0; i + 4 <= n; i += 4) lanes = vmaxq_f32(lanes, vld1q_f32(x + i));
  const float best = vmaxvq_f32(lanes);
  return std::find_if(x, x + n, [&](float value) { return value == best || std::isnan(value); }) -
         x;
}
#endif

inline void declare(tiebreak::Plugin& plugin) {
  plugin.Argmax(argmax_plain).Name("plain");
#ifdef __aarch64__
  plugin.Argmax(argmax_neon).Name("neon");
#endif
}
