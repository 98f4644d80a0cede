#include "fuzz/shrink/shrinker.h"

#include "core/files/attrs_json.h"
#include "core/hash.h"

namespace tiebreak {
namespace {

uint64_t DigestOf(const Case& c) {
  const std::hash<std::string_view> hash;
  uint64_t digest = hash(CompactJson(ToJson(c.attrs, Info(c.op).attrs)));
  for (const Tensor& input : c.inputs) {
    for (const int64_t number : input.shape()) digest = Hash(digest, number);
    for (const int64_t number : input.strides()) digest = Hash(digest, number);
    const std::span<std::byte> bytes = input.Footprint();
    digest = Hash(digest, input.dtype(), input.placement().misalign, input.placement().at_page_end,
                  hash({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }
  return digest;
}

}  // namespace

bool Shrinker::Try(const Case& candidate, Traits may_gain) {
  if (stopped()) return false;
  // An edit may come to nothing, as under a stride of 0, or undo another.
  if (visited_.empty()) visited_.insert(DigestOf(best_));
  const uint64_t digest = DigestOf(candidate);
  if (visited_.contains(digest)) return false;
  const std::optional<Traits> traits = fails_(candidate);
  if (!traits || !(traits_ | may_gain).HasAll(*traits)) return false;
  visited_.insert(digest);
  best_ = candidate;
  traits_ = *traits;
  ++steps_;
  return true;
}

bool Shrinker::Run() {
  const auto passes = {ShrinkLayouts, ShrinkAttrs, ShrinkExtents,
                       ShrinkIndices, ShrinkTypes, ShrinkValues};
  // No case comes twice, so this ends: when each pass in turn has found none.
  for (size_t turn = 0, idle = 0; idle < passes.size() && !stopped(); ++turn) {
    const int64_t before = steps_;
    passes.begin()[turn % passes.size()](*this);
    idle = steps_ == before ? idle + 1 : large() ? 1 : 0;
  }
  return !stopped_;
}

}  // namespace tiebreak
