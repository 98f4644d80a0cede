// Hashes of numbers, the same on every machine.
#pragma once

#include <cstdint>

namespace tiebreak {

// The finaliser of SplitMix64.
constexpr uint64_t Mix(uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

template <class... Parts>
constexpr uint64_t Hash(Parts... parts) {
  uint64_t hash = 0;
  ((hash = Mix(hash + 0x9e3779b97f4a7c15 + static_cast<uint64_t>(parts))), ...);
  return hash;
}

}  // namespace tiebreak
