// A set of whole numbers, such as the lengths that a kernel takes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tiebreak {

class Numbers {
 public:
  // No member is further from 0, so sums of them cannot overflow.
  static constexpr int64_t kUnbounded = int64_t{1} << 60;

  struct Range {
    int64_t first;
    int64_t last;
    int64_t step = 1;

    int64_t size() const { return (last - first) / step + 1; }
  };

  // Undeclared: it has every number, and counts them from 1.
  Numbers();
  // Throws InputError if a range is empty or lies among the members of another.
  explicit Numbers(std::vector<Range> ranges);

  bool declared() const { return declared_; }
  bool Has(int64_t number) const;
  int64_t size() const { return CountUpTo(kUnbounded); }
  int64_t CountUpTo(int64_t number) const;
  // In rising order, counting from 1. A place past either end gives the member at that end.
  int64_t Nth(int64_t place) const;
  int64_t least() const { return Nth(1); }
  int64_t most() const { return ranges_.back().last; }
  // Both give the nearest member if there is none on that side.
  int64_t RoundDown(int64_t number) const { return Nth(CountUpTo(number)); }
  int64_t RoundUp(int64_t number) const { return Nth(CountUpTo(number - 1) + 1); }

  // The members from `least` on. Throws InputError if there is none.
  Numbers From(int64_t least) const;
  // The positive numbers whose product with `factor` is a member. It is undeclared if none is.
  Numbers Over(int64_t factor) const;
  // The first and last member of each range, but for an end that is open.
  std::vector<int64_t> Ends() const;
  const std::vector<Range>& ranges() const { return ranges_; }

 private:
  std::vector<Range> ranges_;
  bool declared_ = false;
};

// Such as "1, 2, 64 to 4096 by 64".
void Append(std::string& text, const Numbers& numbers);

}  // namespace tiebreak
