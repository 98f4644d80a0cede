// A stream of choices. A fuzzer's bytes make the first ones, and a generator makes the rest.
#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <span>
#include <utility>

#include "core/dims.h"
#include "core/enum_set.h"
#include "core/hash.h"

namespace tiebreak {

// A step that visits each of `size` places once, and far from the last one.
inline int64_t CoprimeStep(int64_t size) {
  auto step = static_cast<int64_t>(static_cast<double>(size) * 0.618) | 1;
  while (std::gcd(step, size) > 1) ++step;
  return step;
}

template <class T>
struct Weight {
  T value;
  int weight;
};

class Draw {
 public:
  explicit Draw(uint64_t seed, std::span<const uint8_t> bytes = {}) : state_(seed), bytes_(bytes) {}

  // For bulk choices, which would use up the bytes at once.
  Draw Fork() { return Draw(Generate()); }

  uint64_t Bits() { return Take(8); }
  // In [0, count); 0 if there is no such number.
  int64_t Below(int64_t count) {
    if (count <= 1) return 0;
    const auto limit = static_cast<uint64_t>(count);
    return static_cast<int64_t>(Take((BitWidth(count) + 8) / 8) % limit);
  }
  int64_t Between(int64_t least, int64_t most) { return least + Below(most - least + 1); }
  bool OneIn(int64_t count) { return Below(count) == 0; }
  // In [0, 1).
  double Fraction() { return static_cast<double>(Bits() >> 11) * 0x1p-53; }

  template <class T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(std::ssize(choices))];
  }
  template <class E>
  E Pick(EnumSet<E> choices) {
    return choices.Nth(static_cast<uint64_t>(Below(choices.size())));
  }
  // Each value is as likely as its weight says.
  template <class T = int>
  T Weighted(std::initializer_list<Weight<T>> choices) {
    int64_t total = 0;
    for (const Weight<T>& choice : choices) total += choice.weight;
    const Weight<T>* choice = choices.begin();
    for (int64_t ticket = Below(total); (ticket -= choice->weight) >= 0;) ++choice;
    return choice->value;
  }
  Dims Shuffled(Dims values) {
    for (int i = values.size() - 1; i > 0; --i) std::swap(values[i], values[Below(i + 1)]);
    return values;
  }

 private:
  uint64_t Generate() { return Mix(state_ += 0x9e3779b97f4a7c15); }
  uint64_t Take(int count) {
    if (std::ssize(bytes_) < count) return Generate();
    uint64_t value = 0;
    for (; count > 0; --count) {
      // Fuzzers write runs of one byte, which would otherwise make one choice over and over.
      value = value << 8 | static_cast<uint8_t>(bytes_.front() * 167 + ++taken_ * 59);
      bytes_ = bytes_.subspan(1);
    }
    return value;
  }

  uint64_t state_;
  std::span<const uint8_t> bytes_;
  int taken_ = 0;
};

}  // namespace tiebreak
