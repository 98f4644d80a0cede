#include "targets/domain/numbers.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace tiebreak {
namespace {

// Bounds the search for the first member that a factor divides.
constexpr int64_t kMostTried = int64_t{1} << 20;

bool Open(const Numbers::Range& range) { return range.last > Numbers::kUnbounded - range.step; }

bool Holds(const Numbers::Range& range, int64_t number) {
  return number >= range.first && number <= range.last && (number - range.first) % range.step == 0;
}

}  // namespace

Numbers::Numbers() : ranges_{{1, kUnbounded}} {}

Numbers::Numbers(std::vector<Range> ranges) : declared_(true) {
  RequireInput(!ranges.empty(), "it allows nothing");
  std::ranges::sort(ranges, {}, &Range::first);
  for (Range range : ranges) {
    RequireInput(range.step > 0 && range.first <= range.last, "the range is empty");
    RequireInput(range.first > -kUnbounded && range.first < kUnbounded && range.step < kUnbounded,
                 "a number is past the limit of 2^60");
    range.last = std::min(range.last, kUnbounded);
    range.last -= (range.last - range.first) % range.step;
    if (!ranges_.empty() && range.size() == 1 && Holds(ranges_.back(), range.first)) continue;
    RequireInput(ranges_.empty() || ranges_.back().last < range.first, "its ranges overlap at ",
                 range.first);
    ranges_.push_back(range);
  }
}

bool Numbers::Has(int64_t number) const {
  return !declared_ ||
         std::ranges::any_of(ranges_, [&](const Range& range) { return Holds(range, number); });
}

int64_t Numbers::CountUpTo(int64_t number) const {
  int64_t count = 0;
  for (const auto [first, last, step] : ranges_) {
    if (number >= first) count += Range{first, std::min(last, number), step}.size();
  }
  return count;
}

int64_t Numbers::Nth(int64_t place) const {
  place = std::max<int64_t>(place, 1);
  for (const Range& range : ranges_) {
    if (place <= range.size()) return range.first + (place - 1) * range.step;
    place -= range.size();
  }
  return most();
}

Numbers Numbers::From(int64_t least) const {
  std::vector<Range> kept;
  for (const auto [first, last, step] : ranges_) {
    if (last >= least) kept.push_back({std::max(first, RoundUp(least)), last, step});
  }
  return Numbers(kept);
}

Numbers Numbers::Over(int64_t factor) const {
  if (!declared_ || factor < 1) return {};
  std::vector<Range> quotients;
  for (const auto [first, last, step] : ranges_) {
    int64_t member = first;
    const auto fits = [&] { return member > 0 && member % factor == 0; };
    for (int64_t i = 0; i < std::min(factor, kMostTried) && member <= last && !fits(); ++i)
      member += step;
    if (member <= last && fits())
      quotients.push_back({member / factor, last / factor, step / std::gcd(step, factor)});
  }
  return quotients.empty() ? Numbers() : Numbers(quotients);
}

std::vector<int64_t> Numbers::Ends() const {
  std::vector<int64_t> ends;
  for (const Range& range : ranges_) {
    ends.push_back(range.first);
    if (range.size() > 1 && !Open(range)) ends.push_back(range.last);
  }
  return ends;
}

void Append(std::string& text, const Numbers& numbers) {
  std::vector<std::string> parts;
  for (const Numbers::Range& range : numbers.ranges()) {
    std::string& part = parts.emplace_back(Cat(range.first));
    if (range.size() == 1) continue;
    part += Open(range) ? " and up" : Cat(" to ", range.last);
    if (range.step > 1) part += Cat(" by ", range.step);
  }
  text += Join(parts);
}

}  // namespace tiebreak
