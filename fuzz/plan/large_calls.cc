#include "fuzz/plan/large_calls.h"

#include <algorithm>

namespace tiebreak {
namespace {

constexpr int64_t kBatch = Usage::kBatch;
// The modelled seconds of one call: of a batch, which is tried with every single condition; of each
// model; and of the largest batches that a run makes.
constexpr double kBatchSeconds = 0.006;
constexpr double kModelSeconds = 0.025;
constexpr double kLargestSeconds = 0.18;
// The commonest model has this many rows at least, whatever that costs.
constexpr int64_t kFullBatch = 35;

}  // namespace

std::vector<Sizes> Batches(const SizeRange& range) {
  if (range.usage().counted == Counted::kChannels)
    return {range.WithBatch({kBatch, 57, 58, 67}, kBatchSeconds, 2)};
  if (range.usage().counted == Counted::kIndices && range.most().inner > 1)
    return {range.WithBatch({1, 4099, 132, kBatch}, kBatchSeconds, 8195),
            range.WithBatch({kBatch, 8195, 1, 67}, kBatchSeconds, kFullBatch)};
  const auto affordable =
      static_cast<int64_t>(kBatchSeconds / range.usage().SecondsAt({kFullBatch, 1024}));
  std::vector<Sizes> batches{
      range.Fitted({kFullBatch, 1024 * std::clamp<int64_t>(affordable, 4, 33) + 131, 1, 50}),
      range.WithBatch({kBatch, 288, 1, 8}, kBatchSeconds, 1027)};
  if (range.most().inner > 1)
    batches.push_back(range.WithBatch({kBatch, 19, 131 * 131, 3}, kBatchSeconds));
  return batches;
}

std::vector<Sizes> RoundBatches(const SizeRange& range) {
  if (range.usage().counted == Counted::kChannels) return {};
  return {range.Fitted({256, 2048, 1, 32}), range.Fitted({32, 32'768, 1, 64})};
}

std::vector<Sizes> Models(const SizeRange& range) {
  std::vector<Sizes> models;
  for (const Sizes& model : range.usage().models) {
    const bool full = models.empty() && range.usage().counted != Counted::kChannels;
    models.push_back(range.WithBatch(model, kModelSeconds,
                                     model.count == Usage::kBatch ? 1027
                                     : full                       ? kFullBatch
                                                                  : 3));
  }
  return models;
}

std::vector<Sizes> Largest(const SizeRange& range) {
  const Counted counted = range.usage().counted;
  if (counted == Counted::kChannels)
    return {range.WithBatch({kBatch, 112, 112, 64}, kLargestSeconds),
            range.WithBatch({1, 515, 517, kBatch}, kLargestSeconds)};
  const int64_t count = counted == Counted::kNothing ? 1 : 8;
  std::vector<Sizes> models;
  for (const int64_t length : {128'256, 32'000, 4099, 515, (1 << 20) + 259})
    models.push_back({kBatch, length, 1, count});
  if (range.most().inner > 1)
    models.insert(models.end(), {{1, 32'003, kBatch, count}, {kBatch, 259, 1027, count}});
  if (counted == Counted::kIndices) models.push_back({1, 8195, 131, kBatch});
  for (Sizes& model : models) model = range.WithBatch(model, kLargestSeconds);
  return models;
}

}  // namespace tiebreak
