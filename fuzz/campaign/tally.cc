#include "fuzz/campaign/tally.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>

namespace tiebreak {
namespace {

template <size_t kSize>
void Add(const std::array<int64_t, kSize>& from, std::array<int64_t, kSize>& to) {
  std::ranges::transform(from, to, to.begin(), std::plus());
}

void KeepExample(const Verdict& verdict, std::span<char> example) {
  if (example[0] == '\0') verdict.outcome.message.copy(example.data(), example.size() - 1);
}

}  // namespace

int64_t OpTally::Compared() const { return std::reduce(compared.begin(), compared.end()); }
int64_t OpTally::Unsupported() const { return std::reduce(unsupported.begin(), unsupported.end()); }

int64_t OpTally::Refused() const {
  int64_t count = 0;
  for (const Refusals& each : refusals) count += each.count;
  return count;
}

std::vector<std::string_view> OpTally::Omitted(Op op) const {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < Info(op).results.size(); ++i) {
    if (omitted[i]) names.push_back(Info(op).results[i].name);
  }
  return names;
}

std::vector<Extents> OpTally::Largest() const {
  std::vector<Extents> largest;
  for (const Extents& extents : longest) {
    if (extents.length == 1 && extents.rows == 1) continue;
    std::erase_if(largest, [&](const Extents& fewer) { return fewer.length <= extents.length; });
    largest.push_back(extents);
  }
  return largest;
}

void OpTally::AddLongest(Extents extents) {
  Extents& kept = longest.at(BitWidth(extents.rows));
  if (std::pair(extents.length, extents.rows) > std::pair(kept.length, kept.rows)) kept = extents;
}

void OpTally::AddRefusals(std::string_view exception, int64_t count) {
  exception = exception.substr(0, refusals.front().exception.size() - 1);
  Refusals* slot = refusals.data();
  while (slot != &refusals.back() && slot->count > 0 && slot->exception.data() != exception) ++slot;
  if (slot->count > 0 && slot->exception.data() != exception) exception = "others";
  slot->exception = {};
  std::ranges::copy(exception, slot->exception.begin());
  slot->count += count;
}

void Tally::Record(const Case& c, const Verdict& verdict) {
  OpTally& op = (*this)[c.op];
  const auto dtype = static_cast<size_t>(ValueType(c));
  if (verdict.open_rule) ++op.legal_differences[static_cast<size_t>(*verdict.open_rule)];
  if (verdict.state == Verdict::State::kUndefined) {
    ++op.undefined;
  } else if (verdict.outcome.status == Status::kSkipped) {
    ++op.skipped;
    KeepExample(verdict, op.skipped_example);
  } else if (verdict.state == Verdict::State::kUnsupported) {
    ++op.unsupported[dtype];
    KeepExample(verdict, op.unsupported_example);
  } else if (verdict.passed() && !verdict.outcome.answered()) {
    ++refused;
    op.AddRefusals(verdict.outcome.exception.empty() ? "refused" : verdict.outcome.exception, 1);
  } else if (verdict.compared()) {
    ++cases;
    ++op.compared[dtype];
    for (size_t i = 0; i < std::min(verdict.outcome.results.size(), op.omitted.size()); ++i) {
      if (!verdict.outcome.results[i].present()) op.omitted.set(i);
    }
    const Dims& shape = DataShape(c);
    op.largest_rank = std::max<int64_t>(op.largest_rank, shape.size());
    for (const int64_t extent : shape) op.longest_axis = std::max(op.longest_axis, extent);
    if (const std::optional<Extents> extents = WorkedExtents(c)) {
      op.lengths.Add({extents->length, extents->length});
      op.rows.Add({extents->rows, extents->rows});
      if (extents->rows > 0 && c.x().size() > 0) op.AddLongest(*extents);
    }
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
    for (const Refusals& each : from.refusals) {
      if (each.count > 0) to.AddRefusals(each.exception.data(), each.count);
    }
    to.undefined += from.undefined;
    to.avoided += from.avoided;
    to.spared += from.spared;
    if (to.skipped == 0) to.skipped_example = from.skipped_example;
    to.skipped += from.skipped;
    to.largest_rank = std::max(to.largest_rank, from.largest_rank);
    to.longest_axis = std::max(to.longest_axis, from.longest_axis);
    to.lengths.Add(from.lengths);
    to.rows.Add(from.rows);
    for (const Extents& extents : from.longest) to.AddLongest(extents);
    to.omitted |= from.omitted;
    for (size_t i = 0; i < to.laws.size(); ++i) to.laws[i] += from.laws[i];
    to.steered += from.steered;
    to.seconds += from.seconds;
  }
  cases += other.cases;
  refused += other.refused;
  swept += other.swept;
  calls += other.calls;
  law_checks += other.law_checks;
  founding_checks += other.founding_checks;
  return *this;
}

}  // namespace tiebreak
