#include "fuzz/triage/variants.h"

#include <algorithm>
#include <set>

#include "fuzz/generate/families.h"
#include "fuzz/shrink/elements.h"

namespace tiebreak {
namespace {

// Each element added may bring a whole window more for the reference to read.
constexpr int64_t kMostCellsAdded = 1'000'000;
// Ways up to here only move elements.
constexpr int kMovingWays = 5;

}  // namespace

Stretcher::Stretcher(const Case& c, size_t nth)
    : call_(c), structure_(GeneratorOf(c.op).StructureOf(c)) {
  std::vector<Link> links(structure_.links.rbegin(), structure_.links.rend());
  std::ranges::stable_sort(links, std::greater(),
                           [&](const Link& link) { return structure_.ExtentOf(c, link); });
  if (nth >= links.size()) return;
  link_ = links[nth];
  length_ = structure_.ExtentOf(c, link_);
}

bool Stretcher::Decisive() const {
  const auto is_long = [&](const Link& link) { return structure_.ExtentOf(call_, link) > 3; };
  return GeneratorOf(call_.op).LengthDecides(call_) && !structure_.addressing &&
         WorkedAxes(call_).value_or(Dims{}).Has(link_.data_axis) &&
         WorkedExtents(call_)->length == length_ &&
         std::ranges::count_if(structure_.links, is_long) <= 1;
}

std::optional<Case> Stretcher::At(int64_t length, int way) const try {
  const int64_t n = length_;
  if (way == kWays - 1) {
    std::optional<Case> c =
        Info(call_.op).attrs.Has(Attr::kK) && length > n ? At(length, 0) : std::nullopt;
    if (c) *c->attrs.Find<int64_t>(Attr::kK) += length - n;
    return c;
  }
  if (way >= kMovingWays) {
    // A wrong index shows only if the element that it picks differs from the right one.
    const std::optional<Case> c = structure_.addressing ? At(length, 0) : std::nullopt;
    return c ? std::optional(Redrawn(*c, 1, 100, way)) : c;
  }
  if (length == n || length < 1 || n < 1) return std::nullopt;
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

std::vector<Case> AtSameBytes(const Case& c, DType dtype) {
  const int from = SizeOf(ValueType(c));
  const int to = SizeOf(dtype);
  const std::vector<Case> retyped = from == to ? std::vector<Case>() : InOtherType(c, dtype);
  if (retyped.empty()) return {};
  const Stretcher stretcher(retyped.front());
  const int64_t n = stretcher.length();
  std::vector<Case> cases;
  for (const int64_t length : std::set{(n - 1) * from / to + 1, n * from / to}) {
    for (int way = 0; way < kMovingWays && std::min(n, length) > 2; ++way) {
      if (std::optional<Case> stretched = stretcher.At(length, way)) cases.push_back(*stretched);
    }
  }
  return cases;
}

}  // namespace tiebreak
