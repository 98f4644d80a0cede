#include "fuzz/triage/lengths.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/files/digest.h"
#include "fuzz/generate/families.h"
#include "fuzz/shrink/elements.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

// Below this, a case is small because of its values, and its size is not worth a remark.
constexpr int64_t kLeastThreshold = 5;
// Each element added may bring a whole window more for the reference to read.
constexpr int64_t kMostCellsAdded = 1'000'000;
constexpr int64_t kLarge = 200'000;

// The longest link of a well-formed case, or the `nth` after that.
class Stretcher {
 public:
  explicit Stretcher(const Case& c, size_t nth = 0)
      : call_(c), structure_(GeneratorOf(c.op).StructureOf(c)) {
    std::vector<Link> links(structure_.links.rbegin(), structure_.links.rend());
    std::ranges::stable_sort(links, std::greater(),
                             [&](const Link& link) { return structure_.ExtentOf(c, link); });
    if (nth >= links.size()) return;
    link_ = links[nth];
    length_ = structure_.ExtentOf(c, link_);
  }

  int64_t length() const { return length_; }
  Numbers Allowed(const Domain& domain) const {
    return AllowedExtents(domain, call_, link_.data_axis);
  }

  std::string Unit() const {
    if (link_.data_axis == Link::kNone) return " indices";
    return SizeOf(call_) == length_ ? " elements" : Cat(" elements on axis ", link_.data_axis);
  }

  // Whether this length is all there is to the size of the case. Where other extents, windows or
  // large indices have a say, a gap in the lengths that fail may close on another case.
  bool Decisive(const FailingLengths& found) const {
    if (structure_.addressing && link_.data_axis != Link::kNone && found.end - found.first > 64)
      return false;
    const auto is_long = [&](const Link& link) { return structure_.ExtentOf(call_, link) > 3; };
    return GeneratorOf(call_.op).LengthDecides(call_) &&
           std::ranges::count_if(structure_.links, is_long) <= 1;
  }

  static constexpr int kWays = 8;
  std::optional<Case> At(int64_t length, int way) const try {
    constexpr int kFirstRedrawn = 5;
    if (way == kWays - 1) {
      std::optional<Case> c =
          Info(call_.op).attrs.Has(Attr::kK) && length > length_ ? At(length, 0) : std::nullopt;
      if (c) *c->attrs.Find<int64_t>(Attr::kK) += length - length_;
      return c;
    }
    if (way >= kFirstRedrawn) {
      // A wrong index shows only if the element that it picks differs from the right one.
      const std::optional<Case> c = structure_.addressing ? At(length, 0) : std::nullopt;
      return c ? std::optional(Redrawn(*c, 1, 100, way)) : c;
    }
    const int64_t n = length_;
    if (length == n || length < 1) return std::nullopt;
    if (length < n) {
      if (way > 2) return std::nullopt;
      return GeneratorOf(call_.op).Remove(
          call_, link_, {std::array{int64_t{0}, length, length / 2}[way], n - length});
    }
    if (const Dims* const window = call_.attrs.Find<Dims>(Attr::kWindow);
        window != nullptr &&
        (length - n) * (SizeOf(call_) / n) > kMostCellsAdded / ElementCount(*window)) {
      return std::nullopt;
    }
    const auto [at, source] = std::to_array<std::pair<int64_t, int64_t>>(
        {{n, 0}, {0, 0}, {n / 2, n / 2}, {n, n - 1}, {0, n - 1}})[way];
    return InsertLinked(call_, structure_, link_, at, source, length - n);
  } catch (const std::runtime_error&) {
    return std::nullopt;  // It is past a limit.
  }

 private:
  const Case& call_;
  Structure structure_;
  Link link_;
  int64_t length_ = 0;
};

// Until the end, its lengths are places among those allowed, counting from 1.
class Survey {
 public:
  Survey(const Case& c, size_t nth, const Domain& domain,
         const std::function<std::optional<bool>(const Case&)>& fails,
         const std::function<bool()>& exhausted)
      : stretcher_(c, nth),
        allowed_(stretcher_.Allowed(domain)),
        fails_(fails),
        exhausted_(exhausted),
        large_(c.ElementTotal() > kLarge),
        window_(large_                      ? 3
                : c.ElementTotal() > 10'000 ? 18
                                            : 66) {}

  LengthSurvey Run() {
    FailingLengths found{allowed_.CountUpTo(stretcher_.length())};
    if (found.first == 0) return {};
    const bool starts_here = stretcher_.length() >= kLeastThreshold && Passes(found.first - 1);
    found.end = EndOfRun(found.first);
    if (found.end > 0) FindRecurrence(found);
    const std::string words = starts_here ? Describe(found) : "";
    // Half a survey could take a recurring fault for an isolated one.
    if (cut_short_) found = {found.first};
    found = InElements(found);
    return {stretcher_.Decisive(found) ? found : FailingLengths{}, words};
  }

 private:
  // Whether the case fails at that length in any way. Nothing, if that cannot be told.
  std::optional<bool> At(int64_t length) {
    if (length < 1 || length > allowed_.size()) return std::nullopt;
    const auto [known, is_new] = seen_.try_emplace(length);
    for (int i = 0; is_new && i < Stretcher::kWays && known->second != true; ++i) {
      if (cut_short_ = cut_short_ || exhausted_(); cut_short_) return known->second = std::nullopt;
      const int way = (best_way_ + i) % Stretcher::kWays;
      const std::optional<Case> c = stretcher_.At(allowed_.Nth(length), way);
      if (const std::optional<bool> failed = c ? fails_(*c) : std::nullopt) known->second = failed;
      if (known->second == true) best_way_ = way;
    }
    return known->second;
  }
  bool Fails(int64_t length) { return At(length) == true; }
  bool Passes(int64_t length) { return At(length) == false; }

  // Every length just after `start`, then those at which a block or a doubling could end.
  std::set<int64_t> LengthsAfter(int64_t start) const {
    std::set<int64_t> lengths;
    for (int64_t step = 1; step <= window_; ++step) lengths.insert(start + step);
    if (large_ || start > kLarge) return lengths;
    for (int64_t block = 64; block <= std::max<int64_t>(2 * start, 512); block *= 2) {
      lengths.insert({start + block, (start / block + 1) * block});
    }
    lengths.insert({2 * start - 1, 2 * start, 2 * start + 1});
    lengths.erase(start);
    return lengths;
  }

  // The first length after `start` that passes, or that fails; 0 if none is found.
  int64_t Next(int64_t start, bool failing) {
    int64_t below = start;
    for (int64_t above : LengthsAfter(start)) {
      if (At(above) != failing) {
        below = above;
        continue;
      }
      while (above - below > 1) {
        const int64_t middle = below + (above - below) / 2;
        (At(middle) == failing ? above : below) = middle;
      }
      return above;
    }
    return 0;
  }
  int64_t EndOfRun(int64_t start) { return Next(start, false); }
  int64_t NextRun(int64_t start, int64_t end) {
    // Steps of whole blocks count from the start of the last run.
    for (const int64_t length : LengthsAfter(start)) {
      if (length <= end || !Fails(length)) continue;
      int64_t first = length;
      while (first > length - window_ && first - 1 > end && Fails(first - 1)) --first;
      return first;
    }
    return Next(end, true);
  }

  // One fault comes back in runs of a like length. A run of another kind is another fault.
  void FindRecurrence(FailingLengths& found) {
    const int64_t second = NextRun(found.first, found.end);
    const int64_t second_end = second > 0 ? EndOfRun(second) : 0;
    // The first run may lack the lengths at which no case can fail.
    const int64_t usual = found.first < kLeastThreshold ? found.end : found.end - found.first;
    if (second_end == 0 || second_end - second > 2 * usual + 2) return;
    const int64_t period = second_end - found.end;
    const bool regular = Fails(second + period) && Fails(second_end + period - 1) &&
                         Passes(second_end + period) && Passes(second + period - 1);
    if (!regular && NextRun(second, second_end) == 0) return;
    found.again = second;
    found.period = regular ? period : 0;
  }

  FailingLengths InElements(const FailingLengths& places) const {
    const auto length = [&](int64_t place) { return place > 0 ? allowed_.Nth(place) : 0; };
    const int64_t step = allowed_.ranges().size() == 1 ? allowed_.ranges().front().step : 0;
    return {length(places.first), length(places.end), length(places.again), places.period * step};
  }

  std::string Describe(const FailingLengths& places) const {
    const std::string unit = stretcher_.Unit();
    const FailingLengths found = InElements(places);
    const int64_t before = allowed_.Nth(places.first - 1);
    if (found.end == 0) {
      const bool goes_on = std::ranges::any_of(seen_, [&](const auto& tried) {
        return tried.first > places.first && tried.second.value_or(false);
      });
      return Cat("passes at ", before, unit, ", fails at ", found.first,
                 goes_on ? "" : "; no longer case was judged");
    }
    const int64_t last = allowed_.Nth(places.end - 1);
    return Cat("fails at ", found.first, last > found.first ? Cat(" to ", last) : "", unit,
               found.period > 0  ? Cat(" and every ", found.period, " after")
               : found.again > 0 ? Cat(" and again from ", found.again)
                                 : "",
               ", but not at ", before, " or ", found.end);
  }

  Stretcher stretcher_;
  Numbers allowed_;
  const std::function<std::optional<bool>(const Case&)>& fails_;
  const std::function<bool()>& exhausted_;
  bool large_;
  int64_t window_;
  std::map<int64_t, std::optional<bool>> seen_;
  int best_way_ = 0;
  bool cut_short_ = false;
};

bool Malformed(const Case& c) { return Judge(c, StrictProfile()).malformed(); }

}  // namespace

std::vector<Case> AtLength(const Case& c, int64_t length) {
  const Stretcher stretcher(c);
  std::vector<Case> cases;
  std::set<uint64_t> digests;
  for (int way = 0; way < Stretcher::kWays; ++way) {
    const std::optional<Case> stretched = stretcher.At(length, way);
    if (stretched && digests.insert(DigestOf(*stretched)).second) cases.push_back(*stretched);
  }
  return cases;
}

int64_t LengthOf(const Case& c) { return Malformed(c) ? 0 : Stretcher(c).length(); }

bool FailingLengths::Has(int64_t length) const {
  // Shrinking may stop a little short of where another start would end.
  if (!HasGaps()) return 2 * length >= first;
  if (length < end) return length >= first;
  return period > 0 && length >= again && (length - again) % period < end + period - again;
}

LengthSurvey SurveyLengths(const Case& shrunk, const Domain& domain,
                           const std::function<std::optional<bool>(const Case&)>& fails,
                           const std::function<bool()>& exhausted) {
  if (Malformed(shrunk)) return {};
  LengthSurvey longest = Survey(shrunk, 0, domain, fails, exhausted).Run();
  if (!longest.words.empty() || Stretcher(shrunk, 1).length() < kLeastThreshold) return longest;
  return Survey(shrunk, 1, domain, fails, exhausted).Run();
}

}  // namespace tiebreak
