// A set of enumerators in one word.
#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "core/error.h"
#include "core/text.h"

namespace tiebreak {

template <class E>
class EnumSet {
 public:
  class Iterator {
   public:
    explicit constexpr Iterator(uint64_t rest) : rest_(rest) {}
    constexpr E operator*() const { return static_cast<E>(std::countr_zero(rest_)); }
    constexpr void operator++() { rest_ &= rest_ - 1; }
    bool operator==(const Iterator&) const = default;

   private:
    uint64_t rest_;
  };

  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<E> members) {
    for (const E member : members) Add(member);
  }
  static EnumSet All() { return EnumSet((uint64_t{1} << NamesOf(E{}).size()) - 1); }
  // From the first enumerator to `last`.
  static constexpr EnumSet UpTo(E last) { return EnumSet(2 * Bit(last) - 1); }

  constexpr void Add(E member) { bits_ |= Bit(member); }
  constexpr void AddIf(bool condition, E member) { bits_ |= condition ? Bit(member) : 0; }
  constexpr bool Has(E member) const { return (bits_ & Bit(member)) != 0; }
  constexpr bool HasAll(EnumSet other) const { return (other.bits_ & ~bits_) == 0; }
  constexpr bool HasAny(EnumSet other) const { return (other.bits_ & bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr int size() const { return std::popcount(bits_); }
  constexpr uint64_t bits() const { return bits_; }

  // The member at `position`, counting round and round. The set must not be empty.
  constexpr E Nth(uint64_t position) const {
    Iterator member = begin();
    for (position %= static_cast<uint64_t>(size()); position > 0; --position) ++member;
    return *member;
  }

  // How many members come before `member`.
  constexpr int PlaceOf(E member) const { return std::popcount(bits_ & (Bit(member) - 1)); }

  constexpr Iterator begin() const { return Iterator(bits_); }
  constexpr Iterator end() const { return Iterator(0); }
  constexpr EnumSet operator|(EnumSet other) const { return EnumSet(bits_ | other.bits_); }
  constexpr EnumSet operator&(EnumSet other) const { return EnumSet(bits_ & other.bits_); }
  constexpr EnumSet operator-(EnumSet other) const { return EnumSet(bits_ & ~other.bits_); }
  bool operator==(const EnumSet&) const = default;

 private:
  explicit constexpr EnumSet(uint64_t bits) : bits_(bits) {}
  static constexpr uint64_t Bit(E member) { return uint64_t{1} << static_cast<unsigned>(member); }

  uint64_t bits_ = 0;
};

template <NamedEnum E>
std::vector<std::string_view> NamesIn(EnumSet<E> set) {
  std::vector<std::string_view> names;
  for (const E member : set) names.push_back(Name(member));
  return names;
}

// The member that `text` names. Anything else is an error that lists the members.
template <NamedEnum E>
E ParseAmong(EnumSet<E> set, std::string_view text, std::string_view what) {
  return set.Nth(Choose(text, NamesIn(set), what));
}

}  // namespace tiebreak
