#include "fuzz/triage/nearby.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "core/files/digest.h"
#include "core/hash.h"
#include "fuzz/shrink/elements.h"
#include "fuzz/shrink/layout.h"
#include "fuzz/triage/lengths.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

constexpr int64_t kLargest = 300'000;
constexpr int kSampleCount = 1000;
constexpr int64_t kSampleElements = 400;
constexpr int64_t kElementBudget = 4'000'000;

class Collector {
 public:
  void Add(const Case& c) {
    if (elements_ + c.ElementTotal() > kElementBudget || !digests_.insert(DigestOf(c)).second)
      return;
    try {
      static_cast<void>(Judge(c, StrictProfile()));
    } catch (const InputError&) {
      return;  // It is past a limit.
    }
    elements_ += c.ElementTotal();
    cases_.push_back(c);
  }
  std::vector<Case> Take() { return std::move(cases_); }

 private:
  std::vector<Case> cases_;
  std::set<uint64_t> digests_;
  int64_t elements_ = 0;
};

// Random values, with the one greatest and the one least somewhere in the last quarter.
Case WithLateExtremes(const Case& c, int seed) {
  Case drawn = Redrawn(c, 1, 100, seed);
  for (const size_t operand : OperandsIn(c, Role::kData)) {
    const Tensor values = drawn.inputs[operand].RowMajorCopy();
    const int64_t size = values.size();
    for (const int64_t extreme : {0, 101}) {
      const auto back = static_cast<int64_t>(Hash(seed, size, extreme) % (size / 4 + 1));
      if (size > 0) values.SetFlat(size - 1 - back, Scalar::FromInt(values.dtype(), extreme));
    }
    drawn.inputs[operand] = InLayoutOf(c.inputs[operand], values);
  }
  return drawn;
}

std::vector<Scalar> SpecialValues(DType dtype) {
  std::vector<Scalar> values{Scalar::Lowest(dtype), Scalar::Highest(dtype),
                             Scalar::FromInt(dtype, -1)};
  if (!IsFloat(dtype)) return values;
  const uint64_t nan = Scalar::QuietNaN(dtype).bits;
  for (const uint64_t bits : {nan, nan | SignBit(dtype), SignBit(dtype), uint64_t{1}})
    values.push_back({dtype, bits});
  return values;
}

// Each special value first, last and everywhere among zeros.
void AddSpecialValues(const Case& c, Collector& nearby) {
  for (const size_t operand : OperandsIn(c, Role::kData)) {
    const Tensor& input = c.inputs[operand];
    for (const Scalar special :
         input.size() > 0 ? SpecialValues(input.dtype()) : std::vector<Scalar>()) {
      for (const int64_t position : {int64_t{0}, input.size() - 1, int64_t{-1}}) {
        const Tensor values =
            Tensor::Full(input.shape(), position < 0 ? special : Scalar{input.dtype(), 0});
        if (position >= 0) values.SetFlat(position, special);
        Case changed = c;
        changed.inputs[operand] = InLayoutOf(input, values);
        nearby.Add(changed);
      }
    }
  }
}

void AddTypes(const Case& c, Collector& nearby) {
  const std::optional<std::vector<Scalar>> values = DistinctValues(c);
  if (!values || values->empty()) return;
  for (const DType dtype : kFormat1Types - DTypes{DType::kBool}) {
    if (const auto images = Ranked(*values, dtype, true))
      nearby.Add(Substituted(c, *values, *images));
  }
}

void AddLayouts(const Case& c, Collector& nearby) {
  for (size_t operand = 0; operand < c.inputs.size(); ++operand) {
    for (const int64_t step : {1, 2, -1}) {
      Layout layout = Layout::Of(c.inputs[operand]);
      layout.step = Dims::Filled(layout.step.size(), step);
      layout.placement.misalign = step == 1 ? 1 : 0;
      Case changed = c;
      changed.inputs[operand] = layout.Apply(c.inputs[operand]);
      nearby.Add(changed);
    }
  }
}

std::vector<int64_t> LengthsNear(int64_t length) {
  std::vector<int64_t> lengths(70);
  std::iota(lengths.begin(), lengths.end(), std::max<int64_t>(length - 35, 1));
  std::ranges::stable_sort(lengths, {}, [&](int64_t other) { return std::abs(other - length); });
  for (int64_t power = 2; power <= 8192; power *= 2)
    lengths.insert(lengths.end(), {power, power + 1, power + power / 2 + 5});
  return lengths;
}

}  // namespace

std::vector<Case> NearbyCases(const Case& c) {
  const int64_t length = c.ElementTotal() <= kLargest ? LengthOf(c) : 0;
  if (length == 0) return {};
  Collector nearby;
  for (int seed = 0; seed < 8; ++seed)
    nearby.Add(Redrawn(c, seed % 2 == 0 ? 1 : -100, seed < 6 ? 100 : 2, seed));
  AddSpecialValues(c, nearby);
  AddTypes(c, nearby);
  AddLayouts(c, nearby);
  for (const int64_t other : LengthsNear(length)) {
    const std::vector<Case> stretched = AtLength(c, other);
    for (size_t i = 0; i < std::min<size_t>(stretched.size(), 2); ++i) nearby.Add(stretched[i]);
    for (int seed = 0; seed < (other > 100 ? 3 : 1) && !stretched.empty(); ++seed)
      nearby.Add(WithLateExtremes(stretched.front(), seed));
  }
  return nearby.Take();
}

std::vector<Case> SampleCases(Op op, const Abilities& abilities, const Profile& profile) {
  const Scope scope(abilities, profile, {op}, kSampleElements);
  Collector sample;
  for (int i = 0; i < kSampleCount && !scope.ops.empty(); ++i)
    sample.Add(Decode(Recipe::Of(std::bit_cast<std::array<uint8_t, 8>>(Hash(i))), scope).call);
  return sample.Take();
}

}  // namespace tiebreak
