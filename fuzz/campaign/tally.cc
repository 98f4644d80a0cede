#include "fuzz/campaign/tally.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace tiebreak {
namespace {

template <size_t kSize>
void Add(const std::array<int64_t, kSize>& from, std::array<int64_t, kSize>& to) {
  std::ranges::transform(from, to, to.begin(), std::plus());
}

}  // namespace

int64_t OpTally::Compared() const { return std::reduce(compared.begin(), compared.end()); }
int64_t OpTally::Unsupported() const { return std::reduce(unsupported.begin(), unsupported.end()); }

void Tally::Record(const Case& c, const Verdict& verdict) {
  OpTally& op = (*this)[c.op];
  const auto dtype = static_cast<size_t>(ValueType(c));
  if (verdict.state == Verdict::State::kUndefined) {
    ++op.undefined;
  } else if (verdict.state == Verdict::State::kUnsupported) {
    ++op.unsupported[dtype];
    auto& example = op.unsupported_example;
    if (example[0] == '\0') verdict.outcome.message.copy(example.data(), example.size() - 1);
  } else {
    ++cases;
    ++op.compared[dtype];
    if (verdict.open_rule) ++op.legal_differences[static_cast<size_t>(*verdict.open_rule)];
    if (!verdict.outcome.answered()) return;
    const Dims& shape = DataShape(c);
    op.largest_rank = std::max<int64_t>(op.largest_rank, shape.size());
    for (const int64_t extent : shape) op.longest_axis = std::max(op.longest_axis, extent);
  }
}

Tally& Tally::operator+=(const Tally& other) {
  for (const Op op : Ops::All()) {
    const OpTally& from = other[op];
    OpTally& to = (*this)[op];
    Add(from.compared, to.compared);
    Add(from.unsupported, to.unsupported);
    Add(from.legal_differences, to.legal_differences);
    if (to.unsupported_example[0] == '\0') to.unsupported_example = from.unsupported_example;
    to.undefined += from.undefined;
    to.avoided += from.avoided;
    to.largest_rank = std::max(to.largest_rank, from.largest_rank);
    to.longest_axis = std::max(to.longest_axis, from.longest_axis);
  }
  cases += other.cases;
  swept += other.swept;
  law_checks += other.law_checks;
  return *this;
}

}  // namespace tiebreak
