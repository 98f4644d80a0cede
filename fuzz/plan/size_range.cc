#include "fuzz/plan/size_range.h"

#include <algorithm>

#include "fuzz/generate/families.h"
#include "properties/judged_domain.h"

namespace tiebreak {
namespace {

constexpr int64_t kAny = int64_t{1} << 34;
constexpr int kProbes = 4;
constexpr int64_t kWidestLoop = 256;  // In elements: four vectors of 64 bytes.
// Past a threshold come this many more positions: several vectors, and then a tail.
constexpr int64_t kExcess = kWidestLoop + 3;

// The sizes of a few plain calls that ask for `sizes`.
std::vector<Sizes> Probe(const Scope& scope, Op op, const Sizes& sizes) {
  Pins pins{.plain = 1};
  pins.SetSizes(sizes);
  std::vector<Sizes> measured;
  for (int i = 0; i < kProbes; ++i) {
    const Case c = Decode(Recipe::Random(op, Draw(i)).With(pins), scope).call;
    if (!Judge(c, *scope.profile).malformed()) measured.push_back(GeneratorOf(op).Measure(c));
  }
  return measured;
}

std::string_view NameOf(Sizes::Extent extent, Counted counted) {
  constexpr std::array<std::string_view, 4> kOfMaps{"batch", "height", "width", "channels"};
  constexpr std::array<std::string_view, 4> kOfRows{"rows", "length", "inner extent", "indices"};
  if (extent == Sizes::kCounted && counted == Counted::kChosen) return "k";
  return (counted == Counted::kChannels ? kOfMaps : kOfRows)[extent];
}

}  // namespace

SizeRange::SizeRange(const Scope& scope, Op op)
    : usage_(&UsageOf(op)),
      max_elements_(
          static_cast<double>(std::max(scope.max_elements, scope.abilities[op].LeastElements()))),
      of_row_kernels_(scope.abilities[op].OfRowKernels()) {
  const Domain& domain = scope.abilities[op];
  const Rules& rules = (*scope.profile)[op];
  unique_ = OpsUnder(Rule::kDuplicates).Has(op) && usage_->counted == Counted::kIndices &&
            (rules.Allow(Rule::kDuplicates, Choice::kUndefined) ||
             (RulesOutside(domain, rules) | RulesOfInvalidCalls(rules)).Has(Rule::kDuplicates));
  unique_ |= ReadsEachOnce(domain, op);
  for (const Sizes& wanted : {Sizes{3, 5, 1, 3}, Sizes{3, 5, 3, 3}}) {
    for (const Sizes& sizes : Probe(scope, op, wanted)) {
      for (const size_t i : Sizes::kExtents) most_[i] = sizes[i] > 1 ? kAny : most_[i];
      has_both_ |= sizes.outer > 1 && sizes.inner > 1;
    }
  }
  const std::vector<Sizes> smallest = Probe(scope, op, {1, 2, 1, 1});
  if (!smallest.empty())
    least_ =
        std::ranges::min(smallest, {}, [&](const Sizes& each) { return usage_->ElementsAt(each); });
  if (const AttrLimit* const k = domain.Find(Attr::kK)) counts_ = k->numbers.Over(1);
  if (domain.Find(Attr::kShape) != nullptr)
    most_ = {least_.outer, least_.length, least_.inner, most_.count};
  if (domain.LimitsExtents() && !ChoosesAxes(op) && (most_.inner > 1 || most_.outer == 1)) {
    most_by_last_axis_ = {domain.length.most(), domain.rows.most()};
  } else {
    lengths_ = domain.length.Over(1);
    rows_ = domain.rows.Over(1);
  }
  most_ = {std::min(most_.outer, rows_.most()),
           std::min({most_.length, lengths_.most(), usage_->longest}),
           std::min(most_.inner, rows_.most()), counts_.declared() ? counts_.most() : most_.count};
}

// An extent that the domain lacks goes into the other that counts rows.
Sizes SizeRange::Folded(Sizes sizes) const {
  if (most_.inner == 1 && most_.outer > 1) sizes.outer *= std::exchange(sizes.inner, 1);
  if (most_.inner > 1 && (most_.outer == 1 || (!has_both_ && sizes.inner > 1)))
    sizes.inner *= std::exchange(sizes.outer, 1);
  return sizes;
}

Sizes SizeRange::Fitted(Sizes sizes) const {
  sizes = Folded(sizes);
  if (rows_.most() == 1) sizes.outer = sizes.inner = 1;
  sizes.length = lengths_.RoundDown(
      std::clamp(sizes.length, std::min(least_.length, most_.length), most_.length));
  sizes.count = std::min(sizes.count, most_.count);
  const auto others = [&] { return sizes.outer >= sizes.inner ? Sizes::kOuter : Sizes::kInner; };
  for (int step = 0; !Fits(sizes) && step < 200; ++step) {
    const auto longest = std::ranges::max(Sizes::kExtents, {}, [&](size_t i) { return sizes[i]; });
    const bool stuck = longest == Sizes::kLength && sizes.length == lengths_.least();
    int64_t& extent = sizes[stuck ? (sizes[others()] > 1 ? others() : Sizes::kCounted) : longest];
    extent = (extent + 1) / 2;
    sizes.length = lengths_.RoundDown(sizes.length);
  }
  if (const int64_t rows = sizes.outer * sizes.inner; !rows_.Has(rows)) {
    const bool outer = most_.inner == 1 || (most_.outer > 1 && others() == Sizes::kOuter);
    sizes.outer = sizes.inner = 1;
    (outer ? sizes.outer : sizes.inner) = rows_.RoundDown(rows);
    const auto longest = static_cast<int64_t>(max_elements_) / rows_.RoundDown(rows);
    sizes.length = lengths_.RoundDown(std::min(sizes.length, longest));
  }
  while (!Fits(sizes) && sizes.count > 1) sizes.count /= 2;
  if (unique_ || usage_->counted == Counted::kChosen)
    sizes.count = std::min(sizes.count, sizes.length);
  sizes.count = counts_.RoundDown(sizes.count);
  return sizes;
}

Sizes SizeRange::WithBatch(const Sizes& model, double seconds, int64_t least_batch) const {
  const auto at = [&](int64_t batch) {
    Sizes sizes = model;
    for (const size_t i : Sizes::kExtents) sizes[i] = sizes[i] == Usage::kBatch ? batch : sizes[i];
    sizes.length = lengths_.RoundDown(std::min(sizes.length, most_.length));
    sizes.count = counts_.RoundDown(sizes.count);
    return sizes;
  };
  int64_t batch = least_batch;
  for (int64_t power = 2; power <= (1 << 24); power *= 2) {
    const Sizes next = at(power + 3);
    // A table may take longer than that by itself.
    if (Fits(next) && usage_->SecondsAt(next) <= std::max(seconds, 1.2 * usage_->SecondsAt(at(1))))
      batch = std::max(batch, power + 3);
  }
  return Fitted(at(batch));
}

std::optional<Sizes> SizeRange::Past(Sizes::Extent extent, int64_t threshold) const {
  if (most_by_last_axis_ && (extent != Sizes::kCounted || maps())) {
    const bool rows = extent == Sizes::kOuter;
    const int64_t most = rows ? most_by_last_axis_->rows : most_by_last_axis_->length;
    if ((!rows && extent != last()) || most <= threshold + kExcess) return std::nullopt;
    Sizes sizes = least_;
    sizes[extent] = threshold + kExcess;
    return sizes;
  }
  if (most_[extent] <= threshold) return std::nullopt;
  Sizes sizes = least_;
  if (extent == Sizes::kOuter || extent == Sizes::kInner) {
    if (!maps()) sizes.outer = sizes.inner = 1;
    sizes[extent] = rows_.RoundUp(threshold + kExcess);
  } else if (extent == Sizes::kLength) {
    sizes.length = lengths_.RoundUp(threshold + kExcess);
    if (!maps())
      sizes.count = counts_.RoundDown(
          std::min<int64_t>(usage_->counted == Counted::kChosen ? 8 : kExcess, most_.count));
  } else {
    sizes.count = counts_.RoundUp(threshold + kExcess);
    const bool as_long = unique_ || usage_->counted == Counted::kChosen;
    if (!maps())
      sizes.length =
          lengths_.RoundUp(std::min(as_long ? sizes.count + kExcess : kExcess, most_.length));
    if (as_long && sizes.length < sizes.count) return std::nullopt;
  }
  // A few rows show more than one does, where they are cheap.
  Sizes several = sizes;
  several.outer = rows_.RoundUp(3);
  const bool cheap = (has_both_ || sizes.inner == 1) && extent != Sizes::kOuter &&
                     threshold <= 1 << 16 && !rows_.declared();
  return cheap && most_.outer > 1 && Fits(several) ? several : sizes;
}

Condition SizeRange::AtLeast(const Sizes& sizes) const {
  const auto pin = [sizes](Pins& pins) { pins.SetSizes(sizes); };
  if (most_by_last_axis_) {
    const int64_t width = sizes.inner > 1 ? sizes.inner : sizes.length;
    const int64_t rows =
        sizes.outer * sizes.length * sizes.inner * (maps() ? sizes.count : 1) / width;
    const int64_t least =
        std::min(width, most_by_last_axis_->length) * std::min(rows, most_by_last_axis_->rows) / 4;
    return {Cat(least, " elements"), Cat(kSizesKey), pin,
            [least](Facts& facts) { return ElementCount(DataShape(facts.call())) >= least; }};
  }
  Sizes wanted = sizes;
  std::vector<std::string> words;
  for (const Sizes::Extent i : Sizes::kExtents) {
    // A k is asked for, but other attributes may hold it down.
    if (most_[i] == 1 || (i == Sizes::kCounted && usage_->counted == Counted::kChosen))
      wanted[i] = 1;
    if (wanted[i] > 1) words.push_back(Cat(NameOf(i, usage_->counted), " ", wanted[i]));
  }
  const auto holds = [wanted](Facts& facts) {
    const Sizes& given = facts.sizes();
    // Groups and windows may move the length a little, and whole tensors multiply it.
    const bool near =
        std::abs(given.length - wanted.length) <= std::min<int64_t>(wanted.length / 8, 32);
    return (near || given.length % wanted.length == 0) && given.outer >= wanted.outer &&
           given.inner >= wanted.inner && given.count >= wanted.count &&
           (wanted.outer % 16 != 0 || given.outer % wanted.outer == 0);
  };
  return {Join(words, " by "), Cat(kSizesKey), pin, holds};
}

Condition SizeRange::Beyond(Sizes::Extent extent, int power, const Sizes& sizes) const {
  const int64_t threshold = int64_t{1} << power;
  const auto pin = [=](Pins& pins) {
    pins.SetSizes(sizes);
    pins.cycled = 0;
    pins.values = Pins::Of(extent == Sizes::kLength ? ValuePattern::kLate : ValuePattern::kLogits);
    if (extent == Sizes::kLength) pins.indices = Pins::Of(IndexPattern::kLate);
  };
  const bool by_last_axis = most_by_last_axis_ && extent != Sizes::kCounted;
  const auto holds = [=](Facts& facts) {
    if (by_last_axis)
      return NumberOf(facts.call(), extent == Sizes::kOuter ? "rows" : "length") > threshold;
    return facts.sizes()[extent] > threshold &&
           (extent != Sizes::kLength || facts.farthest() >= threshold);
  };
  return {Cat(NameOf(extent, usage_->counted), " past 2^", power), Cat(kSizesKey), pin, holds};
}

std::optional<Condition> SizeRange::BeyondInVectors(int power, Sizes sizes) const {
  const int64_t tail = sizes.length % kWidestLoop;
  sizes.length -= tail;
  if (tail == 0 || !lengths_.Has(sizes.length) || !Fits(sizes)) return std::nullopt;
  Condition condition = Beyond(Sizes::kLength, power, sizes);
  condition.name += " in whole vectors";
  condition.holds = [beyond = condition.holds](Facts& facts) {
    return facts.sizes().length % kWidestLoop == 0 && beyond(facts);
  };
  return condition;
}

}  // namespace tiebreak
