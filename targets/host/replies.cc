#include "targets/host/replies.h"

#include <algorithm>
#include <array>

namespace tiebreak {
namespace {

// In the order of `Status`.
constexpr auto kStatusNames = std::to_array<std::string_view>(
    {"answered", "refused", "unsupported", "skipped", "error", "memory", "asserted", "crashed"});

}  // namespace

size_t Reserve(size_t bytes, size_t& free) {
  constexpr size_t kAlignment = 64;
  return std::exchange(free, free + (bytes / kAlignment + 1) * kAlignment);
}

Json WriteReply(const Outcome& outcome, SharedFile& file, size_t free) {
  Json reply{{"status", kStatusNames.at(static_cast<size_t>(outcome.status))},
             {"message", outcome.message.substr(0, 1000)},
             {"results", Json::array()}};
  for (const Tensor& result : outcome.results) {
    Json& described = reply["results"].emplace_back();
    if (!result.present()) continue;
    const Tensor dense = result.Reshaped(result.shape());
    const size_t start = Reserve(dense.Footprint().size(), free);
    dense.CopyTo(file.Map(free) + start);
    described = Json::array({Name(dense.dtype()), ToJson(dense.shape()), start});
  }
  return reply;
}

Outcome ReadReply(const Json& reply, SharedFile& file) {
  const auto status = static_cast<Status>(Choose(AsText(reply["status"]), kStatusNames, "status"));
  if (status != Status::kAnswered) {
    return {status,
            {},
            AsText(reply["message"]),
            reply.value("exception", ""),
            reply.value("traceback", "")};
  }
  const auto type_of = [](const Json& result) { return Parse<DType>(AsText(result[0]), "type"); };
  size_t end = 0;
  for (const Json& result : reply["results"]) {
    if (!result.is_null())
      end = std::max(end, AsInt(result[2]) + ByteCount(type_of(result), AsDims(result[1])));
  }
  std::byte* const base = file.Map(end);
  Tensors results;
  for (const Json& result : reply["results"]) {
    const Dims shape = result.is_null() ? Dims{} : AsDims(result[1]);
    results.push_back(result.is_null() ? Tensor::Absent()
                                       : Tensor(type_of(result), shape, RowMajorStrides(shape),
                                                base + AsInt(result[2])));
  }
  return Outcome::Answer(std::move(results));
}

}  // namespace tiebreak
